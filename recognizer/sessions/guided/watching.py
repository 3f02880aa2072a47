"""Who performs, whether the camera sees them whole, and how they move."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from recognizer.sessions.guided.movement import Movement, MovementMeter, Surface, surface_of
from sensors.frame import Frame

if TYPE_CHECKING:
    from recognizer.scene.scene import Person, Scene

NEAREST_M = 0.8
FARTHEST_M = 4.5
EDGE_M = 0.04
LOST_S = 0.5
"""The finder may miss someone for a moment."""
WARNING_S = 1.0
"""A warning stays long enough to be read."""


class Framing(Enum):
    """Each value is what to tell the performer."""

    GOOD = ""
    NOBODY = "Nobody is in view. Step in front of the camera"
    OUTSIDE = "Step into a zone"
    ALONE = "This needs two people in view"
    TOO_NEAR = "Too near. Step back"
    TOO_FAR = "Too far. Come closer"
    CUT_ABOVE = "Partly out of view. Step back, or tilt the camera up"
    CUT_ASIDE = "Partly out of view. Move to the middle"


@dataclass(frozen=True)
class Sample:
    movement: Movement
    framing: Framing
    place: tuple[float, float] | None
    """The performer's x and z in the room frame; None while they are out of view."""
    among_others: bool = False


class Watcher:
    """Follows the nearest watched person, or the nearest two."""

    def __init__(self, *, pair: bool) -> None:
        self._count = 2 if pair else 1
        self._meter = MovementMeter()
        self._tracks: list[int] = []
        self._last = Sample(Movement(0.0, moving=False, away=False), Framing.GOOD, None)
        self._warning = Framing.GOOD, -math.inf

    def look(self, time_s: float, frame: Frame, scene: Scene, *, resting: bool) -> Sample:
        """Unless `resting`, a take is under way, and a passer-by does not become its performer."""
        watched = {person.track: person for person in scene.people if person.watched}
        if resting or not self._tracks:
            self._tracks = list(watched)[: self._count]
        # Two who touch may be seen as one.
        performers = [watched[track] for track in self._tracks if track in watched]
        if not performers or (resting and len(performers) < self._count):
            unseen = Movement(time_s, moving=False, away=self._last.movement.away)
            if time_s - self._last.movement.time_s <= LOST_S:
                return Sample(unseen, self._last.framing, self._last.place, self._last.among_others)
            self._tracks = []
            absent = Framing.OUTSIDE if scene.people and not watched else Framing.NOBODY
            return Sample(unseen, Framing.ALONE if performers else absent, None)

        x, _, z = performers[0].centre
        surface = surface_of(frame, scene.paint(frame), self._tracks, z)
        if (framing := _framing(frame, surface, performers[0])) is not Framing.GOOD:
            self._warning = framing, time_s + WARNING_S
        self._last = Sample(
            self._meter.measure(time_s, frame, surface, resting=resting),
            self._warning[0] if time_s < self._warning[1] else Framing.GOOD,
            (round(x, 2), round(z, 2)),
            among_others=len(scene.people) > len(performers),
        )
        return self._last


def _framing(frame: Frame, surface: Surface, person: Person) -> Framing:
    """Legs may be cut off: a desk would hide them too."""
    distance_m, edge_px = math.hypot(*person.centre[::2]), EDGE_M * surface.pixels_per_m
    if distance_m < NEAREST_M:
        return Framing.TOO_NEAR
    if distance_m > FARTHEST_M:
        return Framing.TOO_FAR
    if ((surface.columns < edge_px) | (surface.columns >= frame.calibration.width - edge_px)).any():
        return Framing.CUT_ASIDE
    return Framing.CUT_ABOVE if (surface.rows < edge_px).any() else Framing.GOOD
