"""Frames in, events out. Live use, replay and evaluation all run this."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from models.clouds import Clouds
from models.model_file import Model
from models.network import best_device
from recognizer.scene.scene import Scene
from recognizer.scene.zones import Zone
from recognizer.stream.bodies import Body, BodyWatcher, Observation
from recognizer.stream.events import DEFAULT_SENSITIVITY, Event, Trigger, threshold_at
from sensors.frame import Frame


@dataclass(frozen=True)
class Step:
    time_s: float
    scene: Scene
    scores: dict[int, NDArray[np.float32]]
    """For each watched track, the probability of each of the model's labels."""
    events: tuple[Event, ...]
    actors: dict[Event, tuple[int, ...]] = field(default_factory=dict)
    """For each event, the tracks of all who took part: an event itself names only the first."""


@dataclass
class _Lookback:
    memory: torch.Tensor
    since_s: float
    trigger: Trigger


class Pipeline:
    def __init__(
        self,
        model: Model,
        *,
        zones: Sequence[Zone] = (),
        sensitivity: float = DEFAULT_SENSITIVITY,
        device: torch.device | None = None,
    ) -> None:
        # One step is too little work to share: more threads only spin, and take cores from the window.
        torch.set_num_threads(1)
        self.model = model
        self.sensitivity = sensitivity
        self._device = device or best_device()
        self.device_name = "GPU" if self._device.type == "cuda" else "CPU"
        self._network = copy.deepcopy(model.network).to(self._device).eval()
        self._watcher = BodyWatcher(model.design.subject, model.step_hz, zones)
        self.finder = self._watcher.finder
        self.wants = self._watcher.wants
        self._lookbacks: dict[Body, _Lookback] = {}

    def push(self, frame: Frame) -> Step | None:
        """The decision after this frame, or None if it falls between the model's steps."""
        seen = self._watcher.push(frame)
        if seen is None:
            return None
        self._lookbacks = {
            body: self._lookbacks.get(body)
            or _Lookback(self._network.empty_memory(1), seen.time_s, Trigger(self.model.extra_steps))
            for body in seen.bodies
        }
        if not seen.bodies:
            return Step(seen.time_s, seen.scene, {}, ())

        scores, elapsed_s = self._score(seen)
        threshold = threshold_at(self.sensitivity, self.model.threshold)
        at = round(seen.time_s, 3)
        events = []
        actors: dict[Event, tuple[int, ...]] = {}
        for row, (body, lookback) in enumerate(self._lookbacks.items()):
            for step, step_scores in enumerate(scores[row]):
                if (index := lookback.trigger.update(step_scores, threshold)) is not None:
                    start = round(max(at - max(float(elapsed_s[row, step]), 0), lookback.since_s), 3)
                    label, confidence = self.model.labels[index], round(float(step_scores[index]), 3)
                    events.append(Event(label, start, at, at, confidence, body.tracks[0], body.zone))
                    actors[events[-1]] = actors.get(events[-1], ()) + body.tracks
                    lookback.since_s = at
        newest: dict[int, NDArray[np.float32]] = {}
        for body, last in zip(seen.bodies, scores[:, -1], strict=True):
            newest |= {track: np.maximum(last, newest.get(track, 0)) for track in body.tracks}
        return Step(seen.time_s, seen.scene, newest, tuple(events), actors)

    @torch.inference_mode()
    def _score(self, seen: Observation) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Everyone in one batch: scores (bodies, steps, labels) and seconds since the gesture began."""
        steps = [[body.previous] * (1 + seen.missed_steps) + [body.parts] for body in seen.bodies]
        parts = [
            Clouds.of([[step[part] for step in body] for body in steps]) for part in range(len(steps[0][0]))
        ]
        encoded = [tensor.to(self._device) for tensor in self.model.design.encode(parts)]
        lookbacks = self._lookbacks.values()
        decision = self._network(encoded, torch.cat([lookback.memory for lookback in lookbacks]))
        for lookback, memory in zip(lookbacks, decision.memory.split(1), strict=True):
            lookback.memory = memory
        return decision.logits.softmax(-1).cpu().numpy()[..., 1:], decision.elapsed_s.cpu().numpy()


def run(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[Step]:
    for frame in frames:
        if step := pipeline.push(frame):
            yield step
