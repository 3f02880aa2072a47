"""Upright patches: the depth around a point, resampled in metres so that camera and distance drop out.

A patch lies on the vertical plane through its anchor that faces the camera. Each cell holds its *relief*:
how far behind that plane the surface seen through the cell lies.
"""

import math

import numpy as np
from numpy.typing import NDArray

from models.relief import REACH_M, Grid
from recognizer.scene.kernel import Floats, Singles, kernel
from recognizer.scene.sight import Sight, depths_towards, pixels_towards

Spots = Singles
"""(2, spots): places on a patch, in metres to the right of its anchor and below it."""


@kernel
def patch_frames(anchors: Floats, down: Floats) -> tuple[Floats, Floats]:
    """Each patch's axes (n, 3, 3): right, down and ahead, as rows; and its anchor along them (n, 3)."""
    axes, origins = np.empty((len(anchors), 3, 3)), np.zeros((len(anchors), 3))
    for n in range(len(anchors)):
        x, y, z = anchors[n, 0], anchors[n, 1], anchors[n, 2]
        drop = x * down[0] + y * down[1] + z * down[2]
        x, y, z = x - drop * down[0], y - drop * down[1], z - drop * down[2]
        distance = max(math.sqrt(x * x + y * y + z * z), 1e-3)
        ahead = x / distance, y / distance, z / distance
        for k in range(3):
            right = down[k - 2] * ahead[(k + 2) % 3] - down[k - 1] * ahead[(k + 1) % 3]
            axes[n, 0, k], axes[n, 1, k], axes[n, 2, k] = right, down[k], ahead[k]
        origins[n, 1], origins[n, 2] = drop, distance
    return axes, origins


@kernel
def lattice(left_m: float, top_m: float, rows: int, columns: int, pitch_m: float) -> Spots:
    """The middles of a grid's cells, row after row."""
    spots = np.empty((2, rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            spots[0, row, column] = left_m + (column + 0.5) * pitch_m
            spots[1, row, column] = top_m + (row + 0.5) * pitch_m
    return spots.reshape(2, rows * columns)


@kernel
def _cells(grid: Grid) -> Spots:
    left_m, top_m = -grid.columns / 2 * grid.pitch_m, -grid.rows_above * grid.pitch_m
    return lattice(left_m, top_m, grid.rows, grid.columns, grid.pitch_m)


@kernel
def on_patches(axes: Floats, origins: Floats, spots: Spots) -> Singles:
    """(3, patches * spots): those spots of every patch, in the camera's frame."""
    places = np.empty((3, len(axes), spots.shape[1]), np.float32)
    for k in range(3):
        for n in range(len(axes)):
            anchor = np.float32(origins[n, 1] * axes[n, 1, k] + origins[n, 2] * axes[n, 2, k])
            right, down = np.float32(axes[n, 0, k]), np.float32(axes[n, 1, k])
            for at in range(spots.shape[1]):
                places[k, n, at] = anchor + spots[0, at] * right + spots[1, at] * down
    return places.reshape(3, len(axes) * spots.shape[1])


@kernel
def relief_at(sight: Sight, anchors: Floats, down: Floats, spots: Spots) -> Singles:
    """(anchors, spots): the relief around each camera-frame anchor."""
    axes, origins = patch_frames(anchors, down)
    places, shape = on_patches(axes, origins, spots), (len(anchors), spots.shape[1])
    relief, zs = depths_towards(sight, places).reshape(shape), places[2].reshape(shape)
    reach = np.float32(REACH_M)
    for n in range(len(anchors)):
        distance = np.float32(origins[n, 2])
        for at in range(spots.shape[1]):
            depth = relief[n, at]
            behind = min(max(distance * (depth / zs[n, at]) - distance, -reach), reach)
            relief[n, at] = behind if depth > 0 else (reach if depth == 0 else -reach)
    return relief


@kernel
def cut(sight: Sight, anchors: Floats, down: Floats, grid: Grid) -> Singles:
    """(anchors, rows, columns): the relief of every cell."""
    return relief_at(sight, anchors, down, _cells(grid)).reshape(len(anchors), grid.rows, grid.columns)


def patch_pixels(sight: Sight, axes: Floats, origin: Floats, grid: Grid) -> NDArray[np.int32]:
    """(rows, columns): the pixel that each cell reads, or -1."""
    places = on_patches(axes[None], origin[None], _cells(grid))
    return pixels_towards(sight, places).reshape(grid.rows, grid.columns)


@kernel
def cell_centre(grid: Grid, row: int, column: int) -> tuple[float, float]:
    """Metres to the right of the anchor, and below it."""
    return (column + 0.5 - grid.columns / 2) * grid.pitch_m, (row + 0.5 - grid.rows_above) * grid.pitch_m


@kernel
def cell_at(grid: Grid, aside: float, below: float) -> tuple[int, int]:
    """The inverse of `cell_centre`; (-1, -1) off the patch."""
    row, column = below / grid.pitch_m + grid.rows_above, aside / grid.pitch_m + grid.columns / 2
    if 0 <= row < grid.rows and 0 <= column < grid.columns:
        return int(row), int(column)
    return -1, -1
