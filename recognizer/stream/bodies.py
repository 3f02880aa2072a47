"""The first half of the pipeline: frames at any rate become each person's cloud at a fixed rate.

Training data is prepared by this same code, so a network learns from what it will see live.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recognizer.scene.finder import PeopleFinder
from recognizer.scene.scene import Scene
from recognizer.scene.zones import Zone
from recognizer.stream.anchor import POINT_PITCH_M, Anchor
from sensors.frame import Frame

EARLY_STEPS = 0.25
"""A frame this early still serves a step: timestamps jitter."""
MAX_GAP_S = 0.7
"""A person or a stream that is gone for longer starts afresh."""


@dataclass(eq=False)
class Body:
    """A watched person. The same object stands for them for as long as they stay in view."""

    track: int
    zone: str | None
    anchor: Anchor
    cloud: NDArray[np.float32]
    """The newest step's points, in the body frame of `Clouds`."""
    previous: NDArray[np.float32]
    seen_s: float


@dataclass(frozen=True)
class Observation:
    time_s: float
    scene: Scene
    bodies: tuple[Body, ...]
    missed_steps: int
    """Steps since the last observation that had no frame. They repeat each body's previous cloud."""


class BodyWatcher:
    def __init__(self, step_hz: float, zones: Sequence[Zone] = ()) -> None:
        self.finder = PeopleFinder(zones)
        self._step_hz = step_hz
        self._first_us: int | None = None
        self._step = -1
        self._bodies: dict[int, Body] = {}

    def push(self, frame: Frame) -> Observation | None:
        """What this frame shows, or None if it falls between steps."""
        if self._first_us is None:
            self._first_us = frame.timestamp_us
        time_s = (frame.timestamp_us - self._first_us) / 1e6
        step = math.floor(time_s * self._step_hz + EARLY_STEPS)
        if step <= self._step:
            return None
        missed_steps, self._step = step - self._step - 1, step

        self._bodies = {
            track: body for track, body in self._bodies.items() if time_s - body.seen_s <= MAX_GAP_S
        }
        for body in self._bodies.values():
            body.previous = body.cloud
        if not self._bodies:
            missed_steps = 0

        scene = self.finder.update(frame)
        for person in scene.people:
            if not person.watched:
                self._bodies.pop(person.track, None)
            elif len(points := scene.points(person, frame, POINT_PITCH_M)):
                self._see(person.track, person.zone, points, time_s)
        return Observation(time_s, scene, tuple(self._bodies.values()), missed_steps)

    def _see(self, track: int, zone: str | None, points: NDArray[np.float32], time_s: float) -> None:
        if body := self._bodies.get(track):
            body.cloud = body.anchor.follow(points, time_s - body.seen_s)
            body.zone, body.seen_s = zone, time_s
        else:
            anchor = Anchor(points)
            cloud = anchor.follow(points, 0)
            self._bodies[track] = Body(track, zone, anchor, cloud, cloud, time_s)
