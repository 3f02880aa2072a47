"""The first half of the pipeline: frames at any rate become each subject's clouds at a fixed rate.

Training data is prepared by this same code, so a network learns from what it will see live.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from models.clouds import Subject
from recognizer.scene.finder import PeopleFinder
from recognizer.scene.scene import Person, Scene
from recognizer.scene.zones import Zone
from recognizer.stream.anchor import POINT_PITCH_M, Anchor
from recognizer.stream.hand import HAND_PITCH_M, HAND_RADIUS_M, find_hand
from recognizer.stream.pairs import Pairing
from sensors.frame import Frame

EARLY_STEPS = 0.25
"""A frame this early still serves a step: timestamps jitter."""
MAX_GAP_S = 0.7
"""A person or a stream that is gone for longer starts afresh."""

type Parts = tuple[NDArray[np.float32], ...]
"""One step's clouds, as `Subject` lists them."""


@dataclass(eq=False)
class Body:
    """A watched person or pair. The same object stands for them for as long as they stay in view."""

    tracks: tuple[int, ...]
    zone: str | None = None
    parts: Parts = ()
    previous: Parts = ()
    seen_s: float = -math.inf
    anchor: Anchor = field(default_factory=Anchor)
    hand: NDArray[np.float32] = field(default_factory=lambda: np.zeros(3, np.float32))


@dataclass(frozen=True)
class Observation:
    time_s: float
    scene: Scene
    bodies: tuple[Body, ...]
    missed_steps: int
    """Steps since the last observation that had no frame. They repeat each body's previous clouds."""


class BodyWatcher:
    def __init__(self, subject: Subject, step_hz: float, zones: Sequence[Zone] = ()) -> None:
        self.finder = PeopleFinder(zones)
        self._subject = subject
        self._pairing = Pairing()
        self._step_hz = step_hz
        self._first_us: int | None = None
        self._step = -1
        self._bodies: dict[tuple[int, ...], Body] = {}

    def wants(self, timestamp_us: int) -> bool:
        """Whether a frame of this time would make a step, if it came next."""
        return self._first_us is None or self._step_at((timestamp_us - self._first_us) / 1e6) > self._step

    def _step_at(self, time_s: float) -> int:
        return math.floor(time_s * self._step_hz + EARLY_STEPS)

    def push(self, frame: Frame) -> Observation | None:
        """What this frame shows, or None if it falls between steps."""
        if self._first_us is None:
            self._first_us = frame.timestamp_us
        time_s = (frame.timestamp_us - self._first_us) / 1e6
        step = self._step_at(time_s)
        if step <= self._step:
            return None
        missed_steps, self._step = step - self._step - 1, step

        scene = self.finder.update(frame)
        watched = {person.track: person for person in scene.people if person.watched}
        groups = self._groups(list(watched.values()), time_s)
        # Someone who is briefly hidden is waited for; someone seen elsewhere, or in a new pair, is not.
        in_view = {person.track for person in scene.people}
        self._bodies = {
            tracks: body
            for tracks, body in self._bodies.items()
            if time_s - body.seen_s <= MAX_GAP_S and (tracks in groups or in_view.isdisjoint(tracks))
        }
        for body in self._bodies.values():
            body.previous = body.parts
        missed_steps *= bool(self._bodies)

        points = {track: scene.points(person, frame, POINT_PITCH_M) for track, person in watched.items()}
        for tracks in groups:
            if seen := [track for track in tracks if len(points.get(track, ()))]:
                body = self._bodies.get(tracks) or self._bodies.setdefault(tracks, Body(tracks))
                body.parts = (body.anchor.follow([points[track] for track in seen], time_s - body.seen_s),)
                if self._subject is Subject.PERSON_AND_HAND:
                    body.parts += (_hand_cloud(body, watched[seen[0]], scene, frame),)
                body.previous = body.previous or body.parts
                body.zone, body.seen_s = watched[seen[0]].zone, time_s
        return Observation(time_s, scene, tuple(self._bodies.values()), missed_steps)

    def _groups(self, people: Sequence[Person], time_s: float) -> list[tuple[int, ...]]:
        if self._subject is Subject.PAIR:
            return self._pairing.groups(people, time_s)
        return [(person.track,) for person in people]


def _hand_cloud(body: Body, person: Person, scene: Scene, frame: Frame) -> NDArray[np.float32]:
    body.hand = find_hand(body.parts[0], body.hand)
    centre = body.anchor.position + body.anchor.turn @ body.hand
    points = scene.points(person, frame, HAND_PITCH_M, ball=(centre, HAND_RADIUS_M))
    return np.asarray((points - centre) @ body.anchor.turn, np.float32)
