"""Places in a frame that may be somebody's neck."""

import numpy as np
import torch
from numpy.typing import NDArray

from models.people_net import Scout
from models.relief import GLANCE, REACH_M
from recognizer.scene.kernel import helper, kernel
from recognizer.scene.patch import cut, facing, patch_frames, relief_towards
from recognizer.scene.sight import Floats, Sight, depth_towards

RANGE_M = (0.35, 6.5)
SEED_STEP = 1 / 64  # in rays: 8 cm at 5 m
SEED_SPACING_M = 0.125
BULGE_RADIUS_M = 0.24
MIN_BULGE_M = 0.12
LENIENT_LOGIT = -1.5
LATER_LOGIT = -0.5  # a look costs half an update, and a partial search soon gets another chance
LEAD_SPACING_M = 0.25


def find_leads(scout: Scout, sight: Sight, down: Floats, turn: int = 0, turns: int = 1) -> Floats:
    """Likely necks (n, 3) in the camera's frame, best first. `turns` calls cover a view."""
    anchors = seeds(sight, down, turn, turns)
    logits, shifts = (out.numpy() for out in scout(torch.from_numpy(cut(sight, anchors, down, GLANCE))))
    likely = np.flatnonzero(logits > (LENIENT_LOGIT if turns == 1 else LATER_LOGIT))
    likely = likely[np.argsort(-logits[likely])]
    necks = shifted(anchors[likely], patch_frames(anchors[likely], down)[0], shifts[likely])
    return necks[_spaced(necks)]


def shifted(anchors: Floats, axes: Floats, shifts: NDArray[np.float32]) -> Floats:
    """Camera-frame anchors (n, 3), each moved along its patch's axes."""
    moved: Floats = anchors + (shifts[:, None] @ axes)[:, 0]
    return moved


@kernel
def seeds(sight: Sight, down: Floats, turn: int, turns: int) -> Floats:
    """(n, 3) camera-frame points, about evenly spaced in metres, on whatever bulges towards the camera."""
    step_px = SEED_STEP * sight.focal
    rows, columns = int(sight.pixel.shape[0] / step_px), int(sight.pixel.shape[1] / step_px)
    found = np.empty((rows * columns, 3))
    count = 0
    for row in range(rows):
        for column in range(columns):
            x = ((column + 0.5) * step_px - sight.cx) / sight.focal
            y = ((row + 0.5) * step_px - sight.cy) / sight.focal
            z = depth_towards(sight, x, y, 1.0)
            if not RANGE_M[0] < z < RANGE_M[1]:
                continue
            stride = max(int(SEED_SPACING_M / (SEED_STEP * z)), 1)
            if row % stride or column % stride or (2 * (row // stride) + column // stride) % turns != turn:
                continue
            if _bulges(sight, x * z, y * z, z, down):
                found[count] = x * z, y * z, z
                count += 1
    return found[:count]


@helper
def _bulges(sight: Sight, x: float, y: float, z: float, down: Floats) -> bool:
    """Whether opposite neighbours lie, on average, behind a point. Those on a plane never do."""
    right_x, right_y, right_z, _, _, _, distance = facing(x, y, z, down)
    for aside, below in ((1.0, 0.0), (0.0, 1.0), (0.7, 0.7), (0.7, -0.7)):
        bulge = 0.0
        for radius in (-BULGE_RADIUS_M, BULGE_RADIUS_M):
            relief = relief_towards(
                sight,
                x + radius * (aside * right_x + below * down[0]),
                y + radius * (aside * right_y + below * down[1]),
                z + radius * (aside * right_z + below * down[2]),
                distance,
            )
            if relief > -REACH_M:
                bulge += min(max(relief, -0.3), 0.3)
        if bulge > MIN_BULGE_M:
            return True
    return False


@kernel
def _spaced(points: Floats) -> NDArray[np.intp]:
    """The points that have no kept point before them within LEAD_SPACING_M."""
    kept = np.empty(len(points), np.intp)
    count = 0
    for n in range(len(points)):
        for k in kept[:count]:
            x, y, z = points[n, 0] - points[k, 0], points[n, 1] - points[k, 1], points[n, 2] - points[k, 2]
            if x * x + y * y + z * z < LEAD_SPACING_M**2:
                break
        else:
            kept[count] = n
            count += 1
    return kept[:count]
