"""A trained model and its file: safetensors weights, with all else as JSON in the metadata.

Importing this does not load torch.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open
from zlib_ng.zlib_ng import crc32

import resources
from models import limits
from models.errors import ModelError
from models.whole_file import write_whole

if TYPE_CHECKING:
    from torch import Tensor

    from models.network import Design, Network

FORMAT_VERSION = 1
SUFFIX = ".kinesic"
SHIPPED = resources.FOLDER / "models"
_MALFORMED = (
    *(SafetensorError, LookupError, TypeError, ValueError, AttributeError),
    *(ArithmeticError, AssertionError, RuntimeError),  # torch's ways to refuse a layer's sizes
)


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
        from models.architectures import ARCHITECTURES

        return next(name for name, kind in ARCHITECTURES.items() if type(self.design) is kind)


def shipped_models() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def save_model(model: Model, path: Path) -> None:
    """Write the file whole, or leave what was there."""
    import safetensors.torch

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
    write_whole(path, safetensors.torch.save(weights, metadata))


def load_model(name_or_path: str | Path) -> Model:
    """A shipped model by its name, or any model by its path. The network is on the CPU, ready to use."""
    path = locate_model(name_or_path)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if int(metadata["kinesic_format"]) > FORMAT_VERSION:
                raise ModelError(f"{path} was made by a newer Kinesic. Upgrade Kinesic to use it.")
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata["crc32"] != _checksum(metadata["description"], weights):
            raise ValueError("the checksum fails")
        stored = json.loads(metadata["description"])
    except _MALFORMED as error:
        raise ModelError(
            f"{path} is damaged or is not a Kinesic model. Copy it again, or train a new one."
        ) from error
    try:
        return _model(path, stored, weights)
    except _MALFORMED as error:
        raise ModelError(
            f"{path} does not fit the network that it names: it is damaged, or from another version of "
            "Kinesic. Copy it again, or teach or train it anew."
        ) from error


def locate_model(name_or_path: str | Path) -> Path:
    if name_or_path in shipped_models():
        return SHIPPED / f"{name_or_path}{SUFFIX}"
    path = Path(name_or_path)
    if not path.is_file():
        names = ", ".join(shipped_models())
        raise ModelError(f"There is no model {path}. Give a model file's path, or one of: {names}.")
    if path.stat().st_size > limits.MAX_BYTES:
        raise ModelError(
            f"{path} is over {limits.MAX_BYTES >> 30} GiB, too large for a model. Check the path."
        )
    path.open("rb").close()  # safetensors would report a lack of permission as a missing file
    return path


def _model(path: Path, stored: dict[str, Any], weights: dict[str, Tensor]) -> Model:
    from models.architectures import ARCHITECTURES
    from models.rebuilding import rebuilt

    architecture, labels, card = stored["architecture"], tuple(stored["labels"]), stored["card"]
    step_hz, threshold, extra_steps = stored["step_hz"], stored["threshold"], stored.get("extra_steps", ())
    if architecture not in ARCHITECTURES:
        raise ModelError(f"{path} needs the network {architecture!r}. Upgrade Kinesic to use it.")
    if excess := next(limits.excesses(len(labels), step_hz, stored["design"]), None):
        raise ModelError(f"{path} is past Kinesic's limits: {excess}. Train a smaller model.")
    named = labels and all(isinstance(label, str) for label in labels) and len(set(labels)) == len(labels)
    if not (named and 0 < threshold < 1 and len(extra_steps) in (0, len(labels)) and isinstance(card, dict)):
        raise ValueError("the description makes no sense")
    design = ARCHITECTURES[architecture](**stored["design"])
    network = rebuilt(design, len(labels), weights)
    return Model(design, network, labels, step_hz, threshold, card, tuple(extra_steps))


def _checksum(description: str, weights: dict[str, Tensor]) -> str:
    """safetensors checks only its header: a flipped bit in a weight would pass unseen."""
    checksum = crc32(description.encode())
    for name in sorted(weights):
        checksum = crc32(weights[name].numpy().tobytes(), checksum)
    return f"{checksum:08x}"
