"""Frames in, events out. Live use, replay and evaluation all run this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds
from models.live import LiveModel, live_model
from models.model_file import Model
from recognizer.scene.scene import Scene
from recognizer.scene.zones import Zone
from recognizer.stream.bodies import Body, BodyWatcher, Parts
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
    memory: NDArray[Any]
    since_s: float
    trigger: Trigger


class Pipeline:
    def __init__(
        self,
        model: Model | LiveModel,
        *,
        zones: Sequence[Zone] = (),
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> None:
        self.model = model if isinstance(model, LiveModel) else live_model(model)
        self.sensitivity = sensitivity
        self.device_name = self.model.device_name
        self._watcher = BodyWatcher(self.model.subject, self.model.step_hz, zones)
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
            or _Lookback(self.model.empty_memory, seen.time_s, Trigger(self.model.extra_steps))
            for body in seen.bodies
        }
        if not seen.bodies:
            return Step(seen.time_s, seen.scene, {}, ())

        threshold = threshold_at(self.sensitivity, self.model.threshold)
        at = round(seen.time_s, 3)
        events = []
        actors: dict[Event, tuple[int, ...]] = {}
        for missed in [True] * seen.missed_steps + [False]:
            scores, elapsed_s = self._score(
                [(b.previous, b.previous if missed else b.parts) for b in seen.bodies]
            )
            for row, (body, lookback) in enumerate(self._lookbacks.items()):
                if (index := lookback.trigger.update(scores[row], threshold)) is not None:
                    start = round(max(at - max(float(elapsed_s[row]), 0), lookback.since_s), 3)
                    label, confidence = self.model.labels[index], round(float(scores[row, index]), 3)
                    events.append(Event(label, start, at, at, confidence, body.tracks[0], body.zone))
                    actors[events[-1]] = actors.get(events[-1], ()) + body.tracks
                    lookback.since_s = at
        newest: dict[int, NDArray[np.float32]] = {}
        for body, last in zip(seen.bodies, scores, strict=True):
            for track in body.tracks:
                newest[track] = np.maximum(last, newest[track]) if track in newest else last.copy()
        return Step(seen.time_s, seen.scene, newest, tuple(events), actors)

    def _score(self, moves: Sequence[tuple[Parts, Parts]]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """From each body's old and new clouds: scores (bodies, labels), and seconds into the gesture."""
        parts = [
            Clouds.of([(old[part], new[part]) for old, new in moves]) for part in range(len(moves[0][0]))
        ]
        lookbacks = self._lookbacks.values()
        memory = np.concatenate([lookback.memory for lookback in lookbacks])
        scores, elapsed_s, memory = self.model.step(memory, *self.model.encode(parts))
        for row, lookback in enumerate(lookbacks):
            lookback.memory = memory[row : row + 1]
        return scores, elapsed_s


def run(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[Step]:
    for frame in frames:
        if step := pipeline.push(frame):
            yield step
