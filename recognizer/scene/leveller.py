"""A level that holds still, and follows the camera when it is moved."""

import math

import numpy as np
from numpy.typing import NDArray

from recognizer.scene.level import Level
from recognizer.scene.planes import Clue, Estimate, estimate_level
from recognizer.scene.sight import Sight

CHECK_EVERY_S = 0.5
RECHECK_S = 0.15  # while in doubt
CHECKS_TO_AGREE = 4
MOVED_DEGREES = 1.5
MOVED_DEGREES_BY_WEAKER_CLUE = 6.0
MOVED_M = 0.05
STANDING_HEIGHT_M = 1.25
BODY_BAND_M = 0.12
BODY_FOLLOW_S = 20.0  # slow, so that a bow or a lunge does not tip the room
MAX_BODY_PITCH = math.radians(40)


class Leveller:
    def __init__(self) -> None:
        self._held = Estimate(Level(np.eye(3), None), Clue.NOTHING)
        self._doubts: list[Estimate] = []
        self._checked_s = -math.inf
        self._body_seen_s = 0.0

    @property
    def level(self) -> Level:
        return self._held.level

    @property
    def needs_bodies(self) -> bool:
        """Whether the room itself has shown nothing to level by."""
        return self._held.clue <= Clue.BODIES

    def look(self, sight: Sight, gravity: tuple[float, float, float] | None, time_s: float) -> None:
        """Take the first frame's level at once; later, only one that several checks agree on."""
        if time_s - self._checked_s < (RECHECK_S if self._doubts else CHECK_EVERY_S):
            return
        first = self._checked_s == -math.inf
        self._checked_s = time_s
        found = estimate_level(sight, gravity, self.level)
        if found.clue == Clue.NOTHING or not self._contradicts(found):
            self._doubts = []
            return
        self._doubts = [d for d in self._doubts if d.level.degrees_from(found.level) < MOVED_DEGREES]
        self._doubts.append(found)
        if first or len(self._doubts) >= CHECKS_TO_AGREE:
            self._held, self._doubts = found, []

    def follow_body(self, points: NDArray[np.float32], time_s: float) -> None:
        """Take the pitch from a body, (points, 3) in the room frame, if it is standing."""
        lean = _lean(points)
        if lean is None:
            return
        share = min(time_s - self._body_seen_s, 1) / BODY_FOLLOW_S if self._held.clue == Clue.BODIES else 1
        pitch = math.asin(self.level.down[2]) + share * lean
        if abs(pitch) < MAX_BODY_PITCH:
            down = np.array([0, math.cos(pitch), math.sin(pitch)])
            self._held, self._body_seen_s = Estimate(Level.from_down(down), Clue.BODIES), time_s

    def _contradicts(self, found: Estimate) -> bool:
        degrees = found.level.degrees_from(self.level)
        if found.clue != self._held.clue:
            return found.clue > self._held.clue or degrees > MOVED_DEGREES_BY_WEAKER_CLUE
        return (
            degrees > MOVED_DEGREES or abs((found.level.floor_y or 0) - (self.level.floor_y or 0)) > MOVED_M
        )


def _lean(points: NDArray[np.float32]) -> float | None:
    """Radians by which a standing body's feet lie beyond its head; None for any other pose."""
    if len(points) == 0 or np.ptp(points[:, 1]) < STANDING_HEIGHT_M:
        return None
    band = ((points[:, 1] - points[:, 1].min()) / BODY_BAND_M).astype(np.intp)
    sizes = np.bincount(band)
    middles = (np.cumsum(sizes) - (sizes + 1) // 2)[sizes > 0.2 * sizes.max()]
    y = (np.flatnonzero(sizes > 0.2 * sizes.max()) + 0.5) * BODY_BAND_M
    z = points[np.lexsort((points[:, 2], band))[middles], 2]
    if np.ptp(y) < STANDING_HEIGHT_M - 2 * BODY_BAND_M:
        return None
    upper, lower = np.triu_indices(len(y), 1)
    slope = np.median((z[lower] - z[upper]) / (y[lower] - y[upper]))
    straight = np.std(z - slope * y) < 0.07
    return math.atan(slope) if straight else None
