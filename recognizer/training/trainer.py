"""The optimisation loop, and the checkpoint that lets it resume."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader

from models.network import Network, best_device
from recognizer.training.batches import Batches
from recognizer.training.recipe import Recipe
from recognizer.training.targets import Targets, loss_of

WARM_UP_SHARE = 0.04
COOL_DOWN_SHARE = 0.4
AVERAGED_SHARE = 0.03
"""The model that is kept is a running average over about this share of all updates."""


class Trainer:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self.updates_done = 0
        self._recipe = recipe
        self._device = best_device()
        self._network = network.to(self._device).train()
        decay = max(1 - 1 / (AVERAGED_SHARE * recipe.updates), 0)
        self._average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
        matrices = [weight for weight in network.parameters() if weight.ndim > 1]
        others = [weight for weight in network.parameters() if weight.ndim <= 1]
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)

    @property
    def averaged(self) -> Network:
        """The network to validate and to keep."""
        network = self._average.module.eval()
        assert isinstance(network, Network)
        return network

    def run(self, batches: Batches, until: int) -> Iterator[torch.Tensor]:
        """Train up to that update, yielding each one's loss."""
        on_gpu = self._device.type == "cuda"
        loader = DataLoader(
            batches,
            batch_size=None,
            sampler=range(self.updates_done, until),
            num_workers=min((os.cpu_count() or 1) - 1, 12) if on_gpu else 0,
            pin_memory=on_gpu,
        )
        # Without native support bfloat16 is emulated, and many times slower than float32.
        half = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
        for encoded, targets in loader:
            encoded = [part.to(self._device, non_blocking=True) for part in encoded]
            targets = Targets(*(part.to(self._device, non_blocking=True) for part in targets))
            with torch.autocast(self._device.type, torch.bfloat16, enabled=half):
                memory = self._network.empty_memory(self._recipe.reels)
                loss = loss_of(self._network(encoded, memory, self._recipe.every), targets)
            self._optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 2.0)
            for group in self._optimiser.param_groups:
                group["lr"] = self._learning_rate()
            self._optimiser.step()
            self._average.update_parameters(self._network)
            self.updates_done += 1
            yield loss.detach()

    def _learning_rate(self) -> float:
        share = (self.updates_done + 0.5) / self._recipe.updates
        return self._recipe.learning_rate * min(share / WARM_UP_SHARE, 1, (1 - share) / COOL_DOWN_SHARE)

    def save(self, path: Path, notes: dict[str, str]) -> None:
        tensors = {f"network.{name}": value for name, value in self._network.state_dict().items()}
        tensors |= {f"average.{name}": value for name, value in self._average.state_dict().items()}
        for index, state in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
        partial = path.with_suffix(".partial")
        safetensors.torch.save_file(tensors, partial, notes | {"updates_done": str(self.updates_done)})
        partial.replace(path)

    def resume(self, path: Path) -> dict[str, str]:
        """Continue from what `save` wrote. Returns its notes."""
        with safetensors.safe_open(path, "pt") as file:
            notes: dict[str, str] = file.metadata()
        tensors = safetensors.torch.load(path.read_bytes())

        def under(prefix: str) -> dict[str, torch.Tensor]:
            return {
                name.removeprefix(prefix): one for name, one in tensors.items() if name.startswith(prefix)
            }

        self._network.load_state_dict(under("network."))
        self._average.load_state_dict(under("average."))
        states = {index: under(f"optimiser.{index}.") for index, _ in enumerate(self._network.parameters())}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": states})
        self.updates_done = int(notes.pop("updates_done"))
        return notes
