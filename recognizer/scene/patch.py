"""Upright patches: the depth around a point, resampled in metres so that camera and distance drop out.

A patch lies on the vertical plane through its anchor that faces the camera. Each cell holds its *relief*:
how far behind that plane the surface seen through the cell lies.
"""

import math

import numpy as np
from numpy.typing import NDArray

from models.relief import REACH_M, Grid
from recognizer.scene.kernel import helper, kernel
from recognizer.scene.sight import Floats, Sight, depth_towards, pixel_towards


@helper
def facing(
    x: float, y: float, z: float, down: Floats
) -> tuple[float, float, float, float, float, float, float]:
    """The unit vectors right and ahead of the patch at a camera-frame point, then its level distance."""
    drop = x * down[0] + y * down[1] + z * down[2]
    x, y, z = x - drop * down[0], y - drop * down[1], z - drop * down[2]
    distance = max(math.sqrt(x * x + y * y + z * z), 1e-3)
    x, y, z = x / distance, y / distance, z / distance
    return down[1] * z - down[2] * y, down[2] * x - down[0] * z, down[0] * y - down[1] * x, x, y, z, distance


@kernel
def patch_frames(anchors: Floats, down: Floats) -> tuple[Floats, Floats]:
    """Each patch's axes (n, 3, 3): right, down and ahead, as rows; and its anchor along them (n, 3)."""
    axes, origins = np.empty((len(anchors), 3, 3)), np.zeros((len(anchors), 3))
    for n in range(len(anchors)):
        x, y, z = anchors[n, 0], anchors[n, 1], anchors[n, 2]
        found = facing(x, y, z, down)
        for k in range(3):
            axes[n, 0, k], axes[n, 1, k], axes[n, 2, k] = found[k], down[k], found[3 + k]
        origins[n, 1], origins[n, 2] = x * down[0] + y * down[1] + z * down[2], found[6]
    return axes, origins


@helper
def relief_towards(sight: Sight, x: float, y: float, z: float, distance: float) -> float:
    """The relief at the camera-frame point (x, y, z) of a patch that stands `distance` away."""
    depth = depth_towards(sight, x, y, z)
    if depth <= 0:
        return REACH_M if depth == 0 else -REACH_M
    return min(max(distance * (depth / z - 1), -REACH_M), REACH_M)


@kernel
def cut(sight: Sight, anchors: Floats, down: Floats, grid: Grid) -> NDArray[np.float32]:
    """(anchors, rows, columns): the relief around each camera-frame anchor."""
    relief = np.empty((len(anchors), grid.rows, grid.columns), np.float32)
    for n in range(len(anchors)):
        right_x, right_y, right_z, _, _, _, distance = facing(
            anchors[n, 0], anchors[n, 1], anchors[n, 2], down
        )
        for row in range(grid.rows):
            for column in range(grid.columns):
                aside, below = cell_centre(grid, row, column)
                x = anchors[n, 0] + below * down[0] + aside * right_x
                y = anchors[n, 1] + below * down[1] + aside * right_y
                z = anchors[n, 2] + below * down[2] + aside * right_z
                relief[n, row, column] = relief_towards(sight, x, y, z, distance)
    return relief


@helper
def on_patch(axes: Floats, origin: Floats, aside: float, below: float) -> tuple[float, float, float]:
    """A place on a patch, in the camera's frame. `origin` is the anchor along `axes`."""
    right, down, ahead = origin[0] + aside, origin[1] + below, origin[2]
    return (
        right * axes[0, 0] + down * axes[1, 0] + ahead * axes[2, 0],
        right * axes[0, 1] + down * axes[1, 1] + ahead * axes[2, 1],
        right * axes[0, 2] + down * axes[1, 2] + ahead * axes[2, 2],
    )


@kernel
def patch_pixels(sight: Sight, axes: Floats, origin: Floats, grid: Grid) -> NDArray[np.int32]:
    """(rows, columns): the pixel that each cell reads, or -1."""
    pixels = np.empty((grid.rows, grid.columns), np.int32)
    for row in range(grid.rows):
        for column in range(grid.columns):
            aside, below = cell_centre(grid, row, column)
            x, y, z = on_patch(axes, origin, aside, below)
            pixels[row, column] = pixel_towards(sight, x, y, z)
    return pixels


@helper
def cell_centre(grid: Grid, row: int, column: int) -> tuple[float, float]:
    """Metres to the right of the anchor, and below it."""
    return (column + 0.5 - grid.columns / 2) * grid.pitch_m, (row + 0.5 - grid.rows_above) * grid.pitch_m


@helper
def cell_at(grid: Grid, aside: float, below: float) -> tuple[int, int]:
    """The inverse of `cell_centre`; (-1, -1) off the patch."""
    row, column = below / grid.pitch_m + grid.rows_above, aside / grid.pitch_m + grid.columns / 2
    if 0 <= row < grid.rows and 0 <= column < grid.columns:
        return int(row), int(column)
    return -1, -1
