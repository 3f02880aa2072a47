"""How much the performer moves, from the depth images alone."""

import math
import statistics
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.frame import Frame

LOOK_BACK_S = 0.13
MOVED_M = 0.03
"""In LOOK_BACK_S: faster than anyone sways."""
AWAY_M = 0.06
DEPTH_NOISE_M = 0.02
PITCH_M = 0.015
MOVING_M2 = 0.003
AWAY_M2 = 0.005
"""A third of a hand, and half of one."""
NOISE_FACTOR = 2.5
_NOISE_STEPS = 150
_GRID = np.linspace(-1, 1, 5)


class Movement(NamedTuple):
    time_s: float
    moving: bool
    away: bool
    """From the pose of rest."""


class Surface(NamedTuple):
    """Pixels of the performers, about PITCH_M apart."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    pixels_per_m: float
    area_m2: float
    """That each stands for."""


def surface_of(
    frame: Frame, tracks_image: NDArray[np.uint16], tracks: Collection[int], z_m: float
) -> Surface:
    pixels_per_m = frame.calibration.fx / max(z_m, 0.3)
    stride = max(round(PITCH_M * pixels_per_m), 1)
    rows, columns = np.nonzero(np.isin(tracks_image[::stride, ::stride], list(tracks)))
    return Surface(rows * stride, columns * stride, pixels_per_m, (stride / pixels_per_m) ** 2)


def new_area_m2(frame: Frame, surface: Surface, earlier: Frame, reach_m: float) -> float:
    """How much of the surface has no reading of the earlier frame within reach.

    The whole earlier image counts, so an outline that takes in some desk now and then is no movement.
    """
    height, width = frame.depth_mm.shape
    rows, columns = surface.rows, surface.columns
    depth_mm = frame.depth_mm[rows, columns].astype(np.int32)
    offsets = np.unique(np.round(_GRID * reach_m * surface.pixels_per_m).astype(np.intp))
    reach_mm = 1000 * (reach_m + DEPTH_NOISE_M)
    # Most of a body has stayed where it was, and needs no search.
    left = np.abs(earlier.depth_mm[rows, columns] - depth_mm) > reach_mm
    around = earlier.depth_mm[
        (rows[left, None, None] + offsets[:, None]).clip(0, height - 1),
        (columns[left, None, None] + offsets).clip(0, width - 1),
    ]
    found = (np.abs(around - depth_mm[left, None, None]) <= reach_mm).any(axis=(1, 2))
    return int(np.count_nonzero(~found)) * surface.area_m2


class MovementMeter:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Frame]] = deque()
        self._areas_m2: deque[float] = deque([0.0], maxlen=_NOISE_STEPS)
        self._rest: tuple[Frame, Surface] | None = None
        self._moved_s = -math.inf

    def measure(self, time_s: float, frame: Frame, surface: Surface, *, resting: bool) -> Movement:
        """While `resting`, any pose that is held becomes the pose of rest."""
        self._recent.append((time_s, frame))
        while len(self._recent) > 1 and self._recent[1][0] <= time_s - LOOK_BACK_S:
            self._recent.popleft()
        area_m2 = new_area_m2(frame, surface, self._recent[0][1], MOVED_M)
        self._areas_m2.append(area_m2)
        # What flickers even in the calmest moments is the camera's noise.
        noise_m2 = NOISE_FACTOR * statistics.quantiles(self._areas_m2, n=5, method="inclusive")[0]
        moving = area_m2 > MOVING_M2 + noise_m2
        if moving:
            self._moved_s = time_s
        if self._rest is None or (resting and time_s - self._moved_s > 2 * LOOK_BACK_S):
            self._rest = frame, surface
        # Arms that lie on the chest add next to nothing: they show by where they no longer hang.
        away_m2 = new_area_m2(frame, surface, self._rest[0], AWAY_M) + new_area_m2(*self._rest, frame, AWAY_M)
        return Movement(time_s, moving, away_m2 > AWAY_M2 + noise_m2)
