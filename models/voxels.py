"""Occupancy grids of the region of interest (ROI) around a body: dense, or only where something is."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds


class Roi(NamedTuple):
    """A cube in the frame of `Clouds`."""

    corner_m: tuple[float, float, float]
    side_m: float
    voxels: int
    """Along one side; a multiple of 6."""


BODY_ROI = Roi((-1.2, -0.75, -1.35), 2.4, 48)
"""With room for arms stretched up, sideways or at the camera."""
HAND_ROI = Roi((-0.135, -0.135, -0.135), 0.27, 24)

STRIDE = 3
KERNEL = STRIDE + 1
PATCH_VALUES = 2 * KERNEL**3 + 3
"""A patch holds occupancy and its change for KERNEL^3 voxels, then its place in the ROI."""
FULL = 32
"""The value of a fully occupied voxel."""
_POINTS_WHEN_FULL = 4.0


class Patches(NamedTuple):
    """The windows of a strided 3D convolution that hold any point. Over 98% of a body's grid is empty.

    Patches are grouped 2x2x2 into blocks, the windows of the next convolution.
    """

    values: NDArray[np.int8]
    """(patches, PATCH_VALUES)"""
    slots: NDArray[np.int64]
    """(patches,): 8 times the patch's block, plus its corner within the block."""
    block_offsets: NDArray[np.int64]
    """(sequences * steps + 1,): where each step's blocks begin."""
    blocks: NDArray[np.int64]
    """0 to the number of blocks. Reading that number off a GPU would make the program wait for it."""


def dense_grids(clouds: Clouds, roi: Roi) -> NDArray[np.uint8]:
    """(sequences, steps, side, side, side): 1 in each voxel that holds a point."""
    side = roi.voxels
    grids = np.zeros((len(clouds.offsets) - 1, side, side, side), np.uint8)
    _mark(clouds.points, clouds.offsets, roi, grids)
    return grids.reshape(clouds.sequences, -1, side, side, side)[:, 1:]


def sparse_patches(clouds: Clouds, roi: Roi) -> Patches:
    """The occupied patches of each step's grid.

    A point is shared among its eight nearest voxels, so that movements smaller than a voxel show.
    """
    values, slots, block_offsets = _patches(clouds.points, clouds.offsets, clouds.steps, roi)
    return Patches(values, slots, block_offsets, np.arange(block_offsets[-1]))


@numba.njit(inline="always")
def _in_voxels(points: NDArray[np.float32], index: int, roi: Roi) -> tuple[float, float, float, bool]:
    side = roi.voxels
    scale = side / roi.side_m
    x = (points[index, 0] - roi.corner_m[0]) * scale
    y = (points[index, 1] - roi.corner_m[1]) * scale
    z = (points[index, 2] - roi.corner_m[2]) * scale
    return x, y, z, 0 <= x < side and 0 <= y < side and 0 <= z < side


@numba.njit(cache=True, nogil=True)
def _mark(
    points: NDArray[np.float32], offsets: NDArray[np.int64], roi: Roi, grids: NDArray[np.uint8]
) -> None:
    for cloud in range(len(grids)):
        for index in range(offsets[cloud], offsets[cloud + 1]):
            x, y, z, inside = _in_voxels(points, index, roi)
            if inside:
                grids[cloud, int(x), int(y), int(z)] = 1


@numba.njit(cache=True, nogil=True)
def _occupied_cells(
    points: NDArray[np.float32], offsets: NDArray[np.int64], roi: Roi
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Each cloud's occupied cells of STRIDE^3 voxels, as flat indices, and where each cloud's begin."""
    across = roi.voxels // STRIDE
    last_seen = np.full(across**3, -1, np.int32)
    cells = np.empty(len(points), np.int32)
    starts = np.zeros(len(offsets), np.int64)
    count = 0
    for cloud in range(len(offsets) - 1):
        for index in range(offsets[cloud], offsets[cloud + 1]):
            x, y, z, inside = _in_voxels(points, index, roi)
            if inside:
                cell = (int(x) // STRIDE * across + int(y) // STRIDE) * across + int(z) // STRIDE
                if last_seen[cell] != cloud:
                    last_seen[cell] = cloud
                    cells[count] = cell
                    count += 1
        starts[cloud + 1] = count
    return cells, starts


@numba.njit(inline="always")
def _spread(points: NDArray[np.float32], roi: Roi, grid: NDArray[np.uint8]) -> None:
    for index in range(len(points)):
        x, y, z, inside = _in_voxels(points, index, roi)
        if inside:
            i, j, k = np.uint32(x), np.uint32(y), np.uint32(z)
            for di in range(2):
                for dj in range(2):
                    share = (x - i if di else 1 - x + i) * (y - j if dj else 1 - y + j)
                    share *= FULL / _POINTS_WHEN_FULL
                    far = share * (z - k)
                    row = grid[i + di, j + dj]
                    row[k] = min(row[k] + int(share - far + 0.5), FULL)
                    row[k + 1] = min(row[k + 1] + int(far + 0.5), FULL)


@numba.njit(cache=True, nogil=True)
def _patches(
    points: NDArray[np.float32], offsets: NDArray[np.int64], steps: int, roi: Roi
) -> tuple[NDArray[np.int8], NDArray[np.int64], NDArray[np.int64]]:
    cells, starts = _occupied_cells(points, offsets, roi)
    across = roi.voxels // STRIDE
    place_step = 254 // across
    values = np.empty((starts[-1], PATCH_VALUES), np.int8)
    slots = np.empty(starts[-1], np.int64)
    block_offsets = [0]
    block_at = np.full((across // 2, across // 2, across // 2), -1, np.int64)
    grid = np.zeros((roi.voxels + 1, roi.voxels + 1, roi.voxels + 1), np.uint8)
    previous = np.zeros_like(grid)
    patches = blocks = 0
    for cloud in range(len(offsets) - 1):
        grid, previous = previous, grid
        grid[:] = 0
        _spread(points[offsets[cloud] : offsets[cloud + 1]], roi, grid)
        if cloud % (steps + 1) == 0:
            continue
        for cell in cells[starts[cloud] : starts[cloud + 1]]:
            a, b, c = cell // across**2, cell // across % across, cell % across
            if block_at[a // 2, b // 2, c // 2] < block_offsets[-1]:
                block_at[a // 2, b // 2, c // 2] = blocks
                blocks += 1
            slots[patches] = 8 * block_at[a // 2, b // 2, c // 2] + a % 2 * 4 + b % 2 * 2 + c % 2
            patch = values[patches]
            for i in range(KERNEL):
                for j in range(KERNEL):
                    now = grid[a * STRIDE + i, b * STRIDE + j, c * STRIDE :]
                    before = previous[a * STRIDE + i, b * STRIDE + j, c * STRIDE :]
                    for k in range(KERNEL):
                        patch[(i * KERNEL + j) * KERNEL + k] = now[k]
                        patch[((KERNEL + i) * KERNEL + j) * KERNEL + k] = now[k] - before[k]
            patch[-3] = a * place_step - 112
            patch[-2] = b * place_step - 112
            patch[-1] = c * place_step - 112
            patches += 1
        block_offsets.append(blocks)
    return values[:patches], slots[:patches], np.array(block_offsets)
