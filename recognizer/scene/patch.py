"""Upright patches: the depth around a point, resampled in metres so that camera and distance drop out.

A patch lies on the vertical plane through its anchor that faces the camera. Each cell holds its *relief*:
how far behind that plane the surface seen through the cell lies.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from recognizer.scene.sight import Floats, Sight, depth_towards

REACH_M = 1.1
"""Relief is clipped to this. No reading counts as far behind, and out of view as hidden from the front."""


class Grid(NamedTuple):
    rows: int
    columns: int
    rows_above: int
    """How many rows lie above the anchor."""
    pitch_m: float


BODY = Grid(64, 56, 24, 0.044)
"""Around the neck: room for a tall person with their arms in any direction."""


@njit(cache=True, nogil=True, inline="always")
def facing(
    x: float, y: float, z: float, down: Floats
) -> tuple[float, float, float, float, float, float, float]:
    """The unit vectors right and ahead of the patch at a camera-frame point, then its level distance."""
    drop = x * down[0] + y * down[1] + z * down[2]
    x, y, z = x - drop * down[0], y - drop * down[1], z - drop * down[2]
    distance = max(math.sqrt(x * x + y * y + z * z), 1e-3)
    x, y, z = x / distance, y / distance, z / distance
    return down[1] * z - down[2] * y, down[2] * x - down[0] * z, down[0] * y - down[1] * x, x, y, z, distance


@njit(cache=True, nogil=True)
def patch_axes(anchor: Floats, down: Floats) -> Floats:
    """(3, 3): the patch's right, down and ahead, as rows in the camera's frame."""
    axes = np.empty((3, 3))
    found = facing(anchor[0], anchor[1], anchor[2], down)
    axes[0], axes[1], axes[2] = found[:3], down, found[3:6]
    return axes


@njit(cache=True, nogil=True, inline="always")
def relief_towards(sight: Sight, x: float, y: float, z: float, distance: float) -> float:
    """The relief at the camera-frame point (x, y, z) of a patch that stands `distance` away."""
    depth = depth_towards(sight, x, y, z)
    if depth <= 0:
        return REACH_M if depth == 0 else -REACH_M
    return min(max(distance * (depth / z - 1), -REACH_M), REACH_M)


@njit(cache=True, nogil=True, fastmath=True)
def cut(sight: Sight, anchors: Floats, down: Floats, grid: Grid) -> NDArray[np.float32]:
    """(anchors, rows, columns): the relief around each camera-frame anchor."""
    relief = np.empty((len(anchors), grid.rows, grid.columns), np.float32)
    for n in range(len(anchors)):
        right_x, right_y, right_z, _, _, _, distance = facing(
            anchors[n, 0], anchors[n, 1], anchors[n, 2], down
        )
        for row in range(grid.rows):
            below = (row + 0.5 - grid.rows_above) * grid.pitch_m
            x = anchors[n, 0] + below * down[0]
            y = anchors[n, 1] + below * down[1]
            z = anchors[n, 2] + below * down[2]
            for column in range(grid.columns):
                aside = (column + 0.5 - grid.columns / 2) * grid.pitch_m
                relief[n, row, column] = relief_towards(
                    sight, x + aside * right_x, y + aside * right_y, z + aside * right_z, distance
                )
    return relief
