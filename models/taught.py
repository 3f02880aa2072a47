"""A taught model: a few stored examples of each gesture, on top of a trained network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from models.clouds import Clouds, Subject
from models.impressions import Listener
from models.network import Design, Network
from models.probes import PROBE_COUNT, Singles
from models.reach import reach_changes
from models.spotting import SIDES, Spots, Spotter
from models.warping import Templates

THRESHOLD = 0.5
_TINY = 1e-30


@dataclass(frozen=True)
class TaughtDesign:
    base_architecture: str
    base_fields: dict[str, Any]
    base_labels: int
    kept_threshold: float | None
    """The base's threshold, if its gestures stay. They are then the model's first labels."""
    places: list[int]
    """Each taught gesture's place among the model's labels."""
    templates: int
    frames: int
    step_hz: float
    movement_width: int = PROBE_COUNT
    impression_frames: int = 0
    """The first files have none, nor a metric, a mirror or everyday movement: they match movements alone."""
    pose_width: int = 0
    """Where it is not 0 in those, they hold a regression that no longer exists, and are refused."""

    @property
    def base(self) -> Design:
        from models.architectures import ARCHITECTURES  # which lists this design too

        return ARCHITECTURES[self.base_architecture](**self.base_fields)

    @property
    def subject(self) -> Subject:
        return self.base.subject

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        if isinstance(base := self.base, TaughtDesign):
            return base.encode(parts)
        changes = torch.from_numpy(reach_changes(parts[0], base.subject)).flatten(0, 1)
        return [changes, *base.encode([_with_mirror_images(clouds) for clouds in parts])]

    def build(self, labels: int) -> TaughtNetwork:
        return TaughtNetwork(self, labels)


class TaughtNetwork(Network):
    """A step's features are its changes of reach, then the trained network's of the body and of its mirror
    image. Where the base is a taught model too, both use the same. The warping runs on the CPU."""

    def __init__(self, design: TaughtDesign, labels: int) -> None:
        super().__init__()
        self._design, self._labels = design, labels
        self.base = design.base.build(design.base_labels)
        self._listener: Listener = (
            self.base._listener if isinstance(self.base, TaughtNetwork) else Listener(self.base)
        )
        sides = 1 if isinstance(self.base, TaughtNetwork) else SIDES
        self._base_shape = (sides, *self.base.empty_memory(1).shape[1:])
        gestures, width = len(design.places), sum(self._listener.widths)
        vetoes = 0 if design.kept_threshold is None else design.base_labels
        self.register_buffer("frames", torch.zeros(design.frames, design.movement_width))
        self.register_buffer("bounds", torch.zeros(design.templates + 1, dtype=torch.int64))
        self.register_buffer("gesture_bounds", torch.zeros(gestures + 1, dtype=torch.int64))
        self.register_buffer("veto_bounds", torch.zeros(vetoes + 1, dtype=torch.int64))
        self.register_buffer("votes", torch.zeros(design.templates, 1 + gestures))
        self.register_buffer("needed", torch.zeros(gestures))
        stored = design.movement_width != PROBE_COUNT
        self.register_buffer("impressions", torch.zeros(design.impression_frames, width), stored)
        self.register_buffer(
            "metric", torch.zeros(PROBE_COUNT, design.movement_width).fill_diagonal_(1), stored
        )
        self.register_buffer("usual", torch.ones(2, width), stored)
        self.register_buffer("everyday_counts", torch.zeros(gestures, dtype=torch.int64), stored)
        self.register_buffer("either_hand", torch.zeros(gestures, dtype=torch.bool), stored)

    def store(self, spotter: Spotter) -> None:
        arrays = spotter._asdict() | {
            "frames": spotter.movements.frames,
            "bounds": spotter.movements.bounds,
            "impressions": spotter.impressions.frames,
            "everyday_counts": np.diff(spotter.everyday_bounds),
        }
        for name, buffer in self.named_buffers(recurse=False):
            buffer.copy_(torch.from_numpy(arrays[name]))

    def empty_memory(self, sequences: int) -> Tensor:
        base = self.base.empty_memory(self._base_shape[0]).flatten()
        own = torch.from_numpy(self._read_spotter().no_memory()).to(base.device)
        return torch.cat([base, own]).repeat(sequences, 1)

    def features(self, *encoded: Tensor) -> Tensor:
        return torch.cat([encoded[0], *self._listener.features(encoded[1:]).chunk(SIDES)], dim=1)

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        outputs, _, memory = self._decide(features, memory)
        return outputs[:, every - 1 :: every], memory

    def _decide(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Outputs, (sequences, sides, steps, width) impressions, and memory."""
        design, base_size = self._design, math.prod(self._base_shape)
        outputs, impressions, base_memory = self._ask_base(features, memory[:, :base_size])
        changes, own = _array(features[..., :PROBE_COUNT]), _array(memory[:, base_size:]).copy()
        spots = Spots(
            *map(
                np.stack,
                zip(*map(self._spotter.spot, changes, _array(impressions), own, strict=True), strict=True),
            )
        )
        scores, elapsed_s = np.zeros((*spots.elapsed_s.shape, self._labels), np.float32), spots.elapsed_s
        scores[..., design.places] = spots.scores
        if design.kept_threshold is not None:
            kept = _rescaled(_array(outputs[..., :-1].softmax(-1))[..., 1:], design.kept_threshold)
            kept *= spots.allowed
            elapsed_s = np.where(kept.max(-1) > scores.max(-1), _array(outputs[..., -1]), elapsed_s)
            scores[..., : design.base_labels] = np.maximum(scores[..., : design.base_labels], kept)
        none = 1 - scores.sum(-1, keepdims=True)
        logits = np.log(np.concatenate([none, scores], axis=-1).clip(min=_TINY))
        outputs = torch.from_numpy(np.concatenate([logits, elapsed_s[..., None]], axis=-1))
        memory = torch.cat([base_memory, torch.from_numpy(own).to(memory.device)], dim=1)
        return outputs.to(memory.device), impressions, memory

    def _ask_base(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if isinstance(self.base, TaughtNetwork):
            return self.base._decide(features, memory)
        sequences, steps, _ = features.shape
        sides = features[..., PROBE_COUNT:].reshape(sequences, steps, SIDES, -1).transpose(1, 2).flatten(0, 1)
        outputs, impressions, memory = self._listener.decide(sides, memory.reshape(-1, *self._base_shape[1:]))
        return outputs[::SIDES], impressions.unflatten(0, (sequences, SIDES)), memory.reshape(sequences, -1)

    @cached_property
    def _spotter(self) -> Spotter:
        return self._read_spotter()

    def _read_spotter(self) -> Spotter:
        held = {name: _array(buffer) for name, buffer in self.named_buffers(recurse=False)}
        bounds, counts = held.pop("bounds"), held.pop("everyday_counts")
        everyday_bounds = held["veto_bounds"][0] - counts.sum() + np.cumsum([0, *counts])
        return Spotter(
            Templates(held.pop("frames"), bounds),
            Templates(held.pop("impressions"), bounds[: everyday_bounds[0] + 1]),
            everyday_bounds=everyday_bounds,
            step_hz=float(self._design.step_hz),
            **held,
        )


def _with_mirror_images(clouds: Clouds) -> Clouds:
    """All sequences as they are, then all in a mirror."""
    points = np.concatenate([clouds.points] * SIDES)
    points[len(clouds.points) :, 0] *= -1
    offsets = np.concatenate([clouds.offsets, clouds.offsets[1:] + len(clouds.points)])
    return Clouds(points, offsets, SIDES * clouds.sequences)


def _array(tensor: Tensor) -> Any:
    return np.ascontiguousarray(tensor.numpy(force=True))


def _rescaled(scores: Singles, threshold: float) -> Singles:
    """So that what reached the base's threshold reaches this model's."""
    odds = scores * np.float32((1 - threshold) / threshold * THRESHOLD / (1 - THRESHOLD))
    return odds / (odds + 1 - scores)
