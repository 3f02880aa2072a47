"""A trained model and its file: safetensors weights, with all else as JSON in the metadata."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

import resources
from models.architectures import ARCHITECTURES
from models.errors import ModelError
from models.network import Design, Network

FORMAT_VERSION = 1
SUFFIX = ".kinesic"
MAX_BYTES = 2**30
SHIPPED = resources.FOLDER / "models"


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    network: Network
    labels: tuple[str, ...]
    """The gestures, without "no gesture"."""
    step_hz: float
    threshold: float
    """The score that makes an event at the default sensitivity."""
    card: dict[str, Any] = field(default_factory=dict)
    """What it was trained on, and how it scored."""
    extra_steps: tuple[int, ...] = ()
    """For each label, how many steps longer than usual it must lead to make an event. Empty for none."""

    @property
    def architecture(self) -> str:
        return next(name for name, kind in ARCHITECTURES.items() if type(self.design) is kind)


def shipped_models() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def save_model(model: Model, path: Path) -> None:
    """Write the file whole, or leave what was there."""
    weights = {name: tensor.cpu().contiguous() for name, tensor in model.network.state_dict().items()}
    description = json.dumps(
        {
            "architecture": model.architecture,
            "design": vars(model.design),
            "labels": model.labels,
            "step_hz": model.step_hz,
            "threshold": model.threshold,
            "extra_steps": model.extra_steps,
            "card": model.card,
        }
    )
    metadata = {
        "kinesic_format": str(FORMAT_VERSION),
        "description": description,
        "crc32": _checksum(description, weights),
    }
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(safetensors.torch.save(weights, metadata))
    partial.replace(path)


def load_model(name_or_path: str | Path) -> Model:
    """A shipped model by its name, or any model by its path. The network is on the CPU, ready to use."""
    path = _locate(name_or_path)
    damaged = ModelError(f"{path} is damaged or is not a Kinesic model. Copy it again, or train a new one.")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if int(metadata["kinesic_format"]) > FORMAT_VERSION:
                raise ModelError(f"{path} was made by a newer Kinesic. Upgrade Kinesic to use it.")
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata["crc32"] != _checksum(metadata["description"], weights):
            raise damaged
        stored = json.loads(metadata["description"])
        architecture, labels = stored["architecture"], tuple(stored["labels"])
        if architecture not in ARCHITECTURES:
            raise ModelError(f"{path} needs the network {architecture!r}. Upgrade Kinesic to use it.")
        design = ARCHITECTURES[architecture](**stored["design"])
        network = design.build(len(labels)).eval()
        network.load_state_dict(weights)
        step_hz, threshold, card = stored["step_hz"], stored["threshold"], stored["card"]
        return Model(design, network, labels, step_hz, threshold, card, tuple(stored.get("extra_steps", ())))
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise damaged from error


def _locate(name_or_path: str | Path) -> Path:
    if name_or_path in shipped_models():
        return SHIPPED / f"{name_or_path}{SUFFIX}"
    path = Path(name_or_path)
    if not path.is_file():
        names = ", ".join(shipped_models())
        raise ModelError(f"There is no model {path}. Give a model file's path, or one of: {names}.")
    if path.stat().st_size > MAX_BYTES:
        raise ModelError(f"{path} is over {MAX_BYTES // 2**30} GiB, too large for a model. Check the path.")
    return path


def _checksum(description: str, weights: dict[str, Tensor]) -> str:
    """safetensors checks only its header: a flipped bit in a weight would pass unseen."""
    checksum = zlib.crc32(description.encode())
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].numpy().tobytes(), checksum)
    return f"{checksum:08x}"
