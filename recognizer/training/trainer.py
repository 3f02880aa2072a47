"""The optimisation loop, and the checkpoint that lets it resume."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn

from models.network import Network, best_device
from models.whole_file import replacing
from recognizer.parallel import worker_count
from recognizer.training import cluster
from recognizer.training.batches import Batch, Batches
from recognizer.training.feeding import feed, keep_few_kernels, keep_large_blocks
from recognizer.training.precision import half_precision, without_emulation
from recognizer.training.recipe import Recipe
from recognizer.training.schedule import Plateau, Schedule
from recognizer.training.targets import loss_of

AVERAGED_SHARE = 0.03
"""The model that is kept is a running average over about this share of all updates."""
MAX_GRADIENT = 2.0


class Trainer:
    """Under torchrun each process learns from batches of its own, and the gradients are averaged."""

    def __init__(self, network: Network, recipe: Recipe) -> None:
        keep_large_blocks()
        keep_few_kernels()
        torch.set_num_threads(min(torch.get_num_threads(), worker_count()))
        self.updates_done = 0
        self.plateau = Plateau()
        self._recipe = recipe
        self._seed = torch.initial_seed()
        self._device = best_device()
        self._network = network.to(self._device).train()
        self._learner: nn.Module = DistributedDataParallel(network) if cluster.size() > 1 else network
        # Moving a copy, even to where it is, packs an LSTM's weights again as cuDNN wants them.
        self.averaged = copy.deepcopy(network).to(self._device).eval().requires_grad_(False)
        """The network to validate and to keep. Under the papers' schedules it has the latest weights."""
        self._best: dict[str, Tensor] = {}
        self._optimisers = _optimisers(network, recipe)

    def run(self, batches: Batches, until: int) -> Iterator[Tensor]:
        """Train up to that update, yielding each one's loss. Reading a loss makes a GPU wait."""
        recipe, size = self._recipe, cluster.size()
        numbers = range(self.updates_done * size + cluster.rank(), until * size, size)
        weights = list(self._network.parameters())
        averaging = recipe.schedule is Schedule.COOLING
        follow = get_ema_multi_avg_fn(max(1 - 1 / (AVERAGED_SHARE * recipe.updates), 0) if averaging else 0.0)
        for number, batch in zip(numbers, feed(batches, numbers, self._device), strict=True):
            self._seed_dropout(number)
            loss = self._loss(self._learner, batch)
            self._network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(weights, MAX_GRADIENT)
            share = recipe.schedule.rate_share((self.updates_done + 0.5) / recipe.updates)
            for optimiser in self._optimisers.values():
                for group in optimiser.param_groups:
                    group["lr"] = recipe.learning_rate * share * self.plateau.rate_share
                with without_emulation(self._device):
                    optimiser.step()
            follow(_floats(self.averaged), _floats(self._network), None)
            self.updates_done += 1
            yield loss.detach()

    def end_epoch(self, held_out: Batches, count: int) -> float:
        """Move along the plateau schedule, by the loss on the first `count` of these batches. Returns it."""
        numbers = range(cluster.rank(), max(count, cluster.size()), cluster.size())
        with torch.no_grad():
            losses = [self._loss(self.averaged, batch) for batch in feed(held_out, numbers, self._device)]
        loss = cluster.mean(torch.stack(losses).mean())
        if self.plateau.end_epoch(loss):
            self._best = copy.deepcopy(self.averaged.state_dict())
        return loss

    def return_to_best_epoch(self) -> None:
        self.averaged.load_state_dict(self._best or self.averaged.state_dict())

    def _loss(self, network: nn.Module, batch: Batch) -> Tensor:
        encoded, targets = batch
        with half_precision(self._device):
            memory = self._network.empty_memory(self._recipe.reels)
            return loss_of(network(encoded, memory, self._recipe.every), targets)

    def _seed_dropout(self, number: int) -> None:
        """From the batch's number, so that a resumed run drops what it would have dropped."""
        seed = (self._seed * 1_000_003 + number) % 2**63
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        else:
            torch.default_generator.manual_seed(seed)

    def save(self, path: Path, notes: dict[str, str]) -> None:
        parts = {
            "network": self._network.state_dict(),
            "average": self.averaged.state_dict(),
            "best": self._best,
        }
        for kind, optimiser in self._optimisers.items():
            parts |= {f"{kind}.{index}": one for index, one in optimiser.state_dict()["state"].items()}
        tensors = {
            f"{part}.{name}": value.cpu() for part, state in parts.items() for name, value in state.items()
        }
        state = json.dumps({"updates_done": self.updates_done, "plateau": vars(self.plateau)})
        with replacing(path) as draft:
            safetensors.torch.save_file(tensors, draft, notes | {"trainer": state})

    def resume(self, path: Path) -> dict[str, str]:
        """Continue from what `save` wrote. Returns its notes."""
        with safetensors.safe_open(path, "pt") as file:
            notes: dict[str, str] = file.metadata()
        tensors = safetensors.torch.load(path.read_bytes())  # not mapped: Windows could not replace the file

        def under(prefix: str) -> dict[str, Tensor]:
            return {
                name.removeprefix(prefix): one for name, one in tensors.items() if name.startswith(prefix)
            }

        self._network.load_state_dict(under("network."))
        self.averaged.load_state_dict(under("average."))
        self._best = under("best.")
        for kind, optimiser in self._optimisers.items():
            count = sum(len(group["params"]) for group in optimiser.param_groups)
            states = {index: under(f"{kind}.{index}.") for index in range(count)}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
        state = json.loads(notes.pop("trainer"))
        self.updates_done, self.plateau = state["updates_done"], Plateau(**state["plateau"])
        return notes


def _optimisers(network: nn.Module, recipe: Recipe) -> dict[str, torch.optim.Optimizer]:
    hidden, matrices, others = [], [], []
    for name, weight in network.named_parameters():
        if recipe.muon and weight.ndim == 2 and min(weight.shape) >= 32 and "head" not in name.split("."):
            hidden.append(weight)
        elif weight.ndim > 1:
            matrices.append(weight)
        else:
            others.append(weight)
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
    adam = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
    if not hidden:
        return {"adam": adam}
    muon = torch.optim.Muon(hidden, weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw")
    return {"adam": adam, "muon": muon}


def _floats(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in (*network.parameters(), *network.buffers()) if tensor.is_floating_point()]
