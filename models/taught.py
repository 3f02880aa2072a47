"""A taught model: a few stored examples of each gesture, on top of a trained network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject
from models.network import Design, Network
from models.reach import PROBE_COUNT, Singles, reach_changes
from models.spotting import Spots, Spotter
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
    pose_width: int
    """Of the base's features, or 0 where movement alone tells the gestures apart."""
    templates: int
    frames: int
    step_hz: float

    @property
    def base(self) -> Design:
        from models.architectures import ARCHITECTURES  # which lists this design too

        return ARCHITECTURES[self.base_architecture](**self.base_fields)

    @property
    def subject(self) -> Subject:
        return self.base.subject

    @property
    def keeps(self) -> bool:
        return self.kept_threshold is not None

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        changes = torch.from_numpy(reach_changes(parts[0], self.subject)).flatten(0, 1)
        return [changes, *(self.base.encode(parts) if self.keeps or self.pose_width else ())]

    def build(self, labels: int) -> "TaughtNetwork":
        return TaughtNetwork(self, labels)


class TaughtNetwork(Network):
    """A step's features are its changes of reach, then the base's features. The warping runs on the CPU."""

    frames: Tensor
    bounds: Tensor
    gesture_bounds: Tensor
    veto_bounds: Tensor
    votes: Tensor
    needed: Tensor

    def __init__(self, design: TaughtDesign, labels: int) -> None:
        super().__init__()
        self._design, self._labels = design, labels
        gestures, vetoes = len(design.places), design.base_labels if design.keeps else 0
        self.base = design.base.build(design.base_labels)
        self.pose = nn.Linear(design.pose_width, 1 + gestures) if design.pose_width else None
        self.register_buffer("frames", torch.zeros(design.frames, PROBE_COUNT))
        self.register_buffer("bounds", torch.zeros(design.templates + 1, dtype=torch.int64))
        self.register_buffer("gesture_bounds", torch.zeros(gestures + 1, dtype=torch.int64))
        self.register_buffer("veto_bounds", torch.zeros(vetoes + 1, dtype=torch.int64))
        self.register_buffer("votes", torch.zeros(design.templates, 1 + gestures))
        self.register_buffer("needed", torch.zeros(gestures))
        self._base_shape = self.base.empty_memory(1).shape[1:] if design.keeps else (0,)

    def store(self, spotter: Spotter) -> None:
        for buffer, array in zip(self._stored(), (*spotter.templates, *spotter[1:-1]), strict=True):
            buffer.copy_(torch.from_numpy(array))

    def empty_memory(self, sequences: int) -> Tensor:
        own = torch.from_numpy(self._spotter().no_memory()).to(self.frames.device).repeat(sequences, 1)
        return (
            torch.cat([self.base.empty_memory(sequences).flatten(1), own], 1) if self._design.keeps else own
        )

    def features(self, *encoded: Tensor) -> Tensor:
        return torch.cat([encoded[0], self.base.features(*encoded[1:])], dim=1) if encoded[1:] else encoded[0]

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        design, spotter, base_size = self._design, self._spotter(), math.prod(self._base_shape)
        changes, seen = features[..., :PROBE_COUNT], features[..., PROBE_COUNT:]
        poses = self.pose(seen) if self.pose else seen.new_zeros(*seen.shape[:2], 1 + len(design.places))
        own = _array(memory[:, base_size:]).copy()
        spots = Spots(
            *map(np.stack, zip(*map(spotter.spot, _array(changes), _array(poses), own), strict=True))
        )
        scores = np.zeros((*spots.elapsed_s.shape, self._labels), np.float32)
        scores[..., design.places] = spots.scores
        elapsed_s, base_memory = spots.elapsed_s, memory[:, :base_size]
        if design.kept_threshold is not None:
            outputs, base_memory = self.base.decide(seen, base_memory.unflatten(1, self._base_shape), 1)
            kept = _rescaled(_array(outputs[..., :-1].softmax(-1))[..., 1:], design.kept_threshold)
            kept *= spots.allowed
            elapsed_s = np.where(kept.max(-1) > scores.max(-1), _array(outputs[..., -1]), elapsed_s)
            scores[..., : design.base_labels] = np.maximum(scores[..., : design.base_labels], kept)
        none = 1 - scores.sum(-1, keepdims=True)
        logits = np.log(np.concatenate([none, scores], axis=-1).clip(min=_TINY))
        outputs = torch.from_numpy(np.concatenate([logits, elapsed_s[..., None]], axis=-1))
        memory = torch.cat([base_memory.flatten(1), torch.from_numpy(own).to(memory.device)], dim=1)
        return outputs[:, every - 1 :: every].to(memory.device), memory

    def _stored(self) -> tuple[Tensor, ...]:
        return self.frames, self.bounds, self.gesture_bounds, self.veto_bounds, self.votes, self.needed

    def _spotter(self) -> Spotter:
        frames, bounds, gesture_bounds, veto_bounds, votes, needed = map(_array, self._stored())
        templates = Templates(frames, bounds)
        return Spotter(templates, gesture_bounds, veto_bounds, votes, needed, float(self._design.step_hz))


def _array(tensor: Tensor) -> Any:
    return np.ascontiguousarray(tensor.numpy(force=True))


def _rescaled(scores: Singles, threshold: float) -> Singles:
    """So that what reached the base's threshold reaches this model's."""
    odds = scores * np.float32((1 - threshold) / threshold * THRESHOLD / (1 - THRESHOLD))
    return odds / (odds + 1 - scores)
