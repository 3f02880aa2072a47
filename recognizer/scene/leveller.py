"""A level that holds still, and follows the camera when it is moved."""

import math

import numpy as np

from recognizer.scene.kernel import Singles, kernel
from recognizer.scene.level import Level
from recognizer.scene.planes import Clue, Estimate, estimate_level
from recognizer.scene.ranks import median, nth_smallest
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

    def follow_body(self, points: Singles, time_s: float) -> None:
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


@kernel
def _lean(points: Singles) -> float | None:
    """Radians by which a standing body's feet lie beyond its head; None for any other pose."""
    y, z = _band_middles(points)
    if len(y) == 0 or y[-1] - y[0] < STANDING_HEIGHT_M - 2 * BODY_BAND_M:
        return None
    slopes, count = np.empty(len(y) ** 2, np.float32), 0
    for lower in range(len(y)):
        for upper in range(lower):
            slopes[count] = (z[lower] - z[upper]) / (y[lower] - y[upper])
            count += 1
    slope = (nth_smallest(slopes[:count], (count - 1) // 2) + median(slopes[:count])) / 2
    return math.atan(slope) if np.std(z - slope * y) < 0.07 else None


@kernel
def _band_middles(points: Singles) -> tuple[Singles, Singles]:
    """The height and median depth of each well-filled band of a body; none if it is too short to stand."""
    top, bottom = np.inf, -np.inf
    for n in range(len(points)):
        top, bottom = min(top, points[n, 1]), max(bottom, points[n, 1])
    bands = int((bottom - top) / BODY_BAND_M) + 1 if bottom - top >= STANDING_HEIGHT_M else 0
    depths, sizes, most = np.empty((bands, len(points)), np.float32), np.zeros(bands, np.intp), 0
    for n in range(len(points) if bands else 0):
        band = min(int((points[n, 1] - top) / BODY_BAND_M), bands - 1)
        depths[band, sizes[band]] = points[n, 2]
        sizes[band] += 1
        most = max(most, sizes[band])
    y, z, count = np.empty(bands, np.float32), np.empty(bands, np.float32), 0
    for band in range(bands):
        if sizes[band] > 0.2 * most:
            y[count], z[count] = (band + 0.5) * BODY_BAND_M, median(depths[band, : sizes[band]])
            count += 1
    return y[:count], z[:count]
