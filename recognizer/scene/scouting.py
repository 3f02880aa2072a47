"""Places in a frame that may be somebody's neck."""

import numpy as np
from numpy.typing import NDArray

from models.graph import Runner
from models.relief import GLANCE, REACH_M
from recognizer.scene.kernel import Floats, Singles, kernel
from recognizer.scene.patch import cut, patch_frames, relief_at
from recognizer.scene.sight import Sight, depths_at, even_rays, noise_m, pixels_towards

TURNS = 7
FORGET_AFTER_TURNS = 4 * TURNS
RANGE_M = (0.35, 6.5)
SEED_STEP = 1 / 64  # in rays: 8 cm at 5 m
SEED_SPACING_M = 0.125
BULGE_RADIUS_M = 0.24
BULGE_SPOTS = np.float32(BULGE_RADIUS_M) * np.array(
    [[1, -1, 0, 0, 0.7, -0.7, 0.7, -0.7], [0, 0, 1, -1, 0.7, -0.7, -0.7, 0.7]], np.float32
)
MIN_BULGE_M = 0.12
DULL_LOGIT = -3.0
LENIENT_LOGIT = -1.5
LATER_LOGIT = -0.5  # a look costs half an update, and a partial search soon gets another chance
LEAD_SPACING_M = 0.25


class Scouting:
    """Covers the view in TURNS calls. What was plainly no neck is skipped for a while, unless it moves."""

    def __init__(self, sight: Sight) -> None:
        self._lens = sight.pixel
        self._rays = even_rays(sight, SEED_STEP * sight.focal)
        self._pixels = pixels_towards(sight, self._rays.reshape(3, -1))
        self._dull_m = np.zeros(len(self._pixels), np.float32)
        """The depth at which each ray last met something dull."""
        self._turn = 0

    def fits(self, sight: Sight) -> bool:
        return sight.pixel is self._lens

    def leads(self, scout: Runner, sight: Sight, down: Floats, whole_view: bool) -> Floats:
        """Likely necks (n, 3) in the camera's frame, best first."""
        anchors, rays = self.seeds(sight, down, whole_view)
        if len(anchors) == 0:
            return anchors
        logits, shifts = scout(cut(sight, anchors, down, GLANCE))
        self._dull_m[rays[logits > DULL_LOGIT]] = 0
        return _necks(anchors, down, logits, shifts, LENIENT_LOGIT if whole_view else LATER_LOGIT)

    def seeds(self, sight: Sight, down: Floats, whole_view: bool) -> tuple[Floats, NDArray[np.intp]]:
        """(n, 3) camera-frame points, about evenly spaced, on whatever bulges; and their rays' numbers."""
        self._turn += 1
        forgotten = (
            slice(None) if whole_view else slice(self._turn % FORGET_AFTER_TURNS, None, FORGET_AFTER_TURNS)
        )
        self._dull_m[forgotten] = 0
        turns = 1 if whole_view else TURNS
        return _seeds(sight, down, self._rays, self._pixels, self._dull_m, self._turn % turns, turns)


@kernel
def shifted(anchors: Floats, axes: Floats, shifts: Singles) -> Floats:
    """Camera-frame anchors (n, 3), each moved along its patch's axes."""
    moved = anchors.copy()
    for n in range(len(anchors)):
        for axis in range(3):
            for k in range(3):
                moved[n, k] += shifts[n, axis] * axes[n, axis, k]
    return moved


@kernel
def _seeds(
    sight: Sight,
    down: Floats,
    rays: Singles,
    pixels: NDArray[np.int32],
    dull_m: Singles,
    turn: int,
    turns: int,
) -> tuple[Floats, NDArray[np.intp]]:
    """Every ray that has its turn is noted as dull, until the scout says otherwise."""
    depths_m, numbers, count = depths_at(sight, pixels), np.empty(len(pixels), np.intp), 0
    for at in range(len(pixels)):
        z = depths_m[at]
        numbers[np.uint32(count)] = at
        count += (z > RANGE_M[0]) & (z < RANGE_M[1]) & (abs(z - dull_m[at]) > noise_m(z))

    anchors, moved, count = np.empty((count, 3)), count, 0
    for at in numbers[:moved]:
        (row, column), z = divmod(at, rays.shape[2]), depths_m[at]
        stride = max(int(SEED_SPACING_M / (SEED_STEP * z)), 1)
        if row % stride or column % stride:
            dull_m[at] = z
        elif (2 * (row // stride) + column // stride) % turns == turn:
            for k in range(3):
                anchors[count, k] = rays[k, row, column] * z
            dull_m[at], numbers[count] = z, at
            count += 1
    bulging = _bulging(relief_at(sight, anchors[:count], down, BULGE_SPOTS.copy()))
    return anchors[bulging], numbers[bulging]


@kernel
def _bulging(relief: Singles) -> NDArray[np.intp]:
    """The points whose opposite neighbours lie, on average, behind them. Those on a plane never do."""
    bulges = np.zeros(len(relief), np.bool_)
    for n in range(len(relief)):
        for first in range(0, relief.shape[1], 2):
            bulge = 0.0
            for spot in range(first, first + 2):
                if relief[n, spot] > np.float32(-REACH_M):
                    bulge += min(max(relief[n, spot], -0.3), 0.3)
            bulges[n] |= bulge > MIN_BULGE_M
    return np.flatnonzero(bulges)


@kernel
def _necks(anchors: Floats, down: Floats, logits: Singles, shifts: Singles, least_logit: float) -> Floats:
    """The likeliest neck, then always the likeliest that lies LEAD_SPACING_M from those before it."""
    necks, left = shifted(anchors, patch_frames(anchors, down)[0], shifts), logits.copy()
    kept, count = np.empty_like(necks), 0
    for _ in range(len(necks)):
        best = left.argmax()
        if not left[best] > least_logit:
            break
        x, y, z = necks[best, 0], necks[best, 1], necks[best, 2]
        kept[count, 0], kept[count, 1], kept[count, 2], left[best] = x, y, z, -np.inf
        count += 1
        for n in range(len(necks)):
            if (necks[n, 0] - x) ** 2 + (necks[n, 1] - y) ** 2 + (necks[n, 2] - z) ** 2 < LEAD_SPACING_M**2:
                left[n] = -np.inf
    return kept[:count]
