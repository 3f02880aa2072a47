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
PADDING_ROWS = 512
_POINTS_WHEN_FULL = 4.0
_PER_PATCH = 1 / STRIDE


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

    def padded(self) -> Patches:
        """The same grids in one of a few sizes. The added patches lie in blocks that no step has."""
        size = (len(self.values) // PADDING_ROWS + 1) * PADDING_ROWS
        added = size - len(self.values)
        slots = np.concatenate([self.slots, np.arange(8 * size - added, 8 * size)])
        values = np.concatenate([self.values, np.zeros((added, PATCH_VALUES), np.int8)])
        return Patches(values, slots, self.block_offsets, np.arange(size))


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


@numba.njit(cache=True, nogil=True)
def _mark(
    points: NDArray[np.float32], offsets: NDArray[np.int64], roi: Roi, grids: NDArray[np.uint8]
) -> None:
    side, scale = roi.voxels, roi.voxels / roi.side_m
    for cloud in range(len(grids)):
        for index in range(offsets[cloud], offsets[cloud + 1]):
            x = (points[index, 0] - roi.corner_m[0]) * scale
            y = (points[index, 1] - roi.corner_m[1]) * scale
            z = (points[index, 2] - roi.corner_m[2]) * scale
            if 0 <= x < side and 0 <= y < side and 0 <= z < side:
                grids[cloud, int(x), int(y), int(z)] = 1


@numba.njit(cache=True, nogil=True)
def _shares(points: NDArray[np.float32], roi: Roi) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Each point's voxel and patch as flat indices (2, points), and its share of eight voxels (8, points).

    A point outside the ROI adds nothing, and its patch is one past the last. Every loop vectorises.
    """
    side, across = float(roi.voxels), float(roi.voxels // STRIDE)
    scale, (x0, y0, z0) = side / roi.side_m, roi.corner_m
    places, room = np.empty((2, len(points)), np.uint32), np.empty((4, len(points)), np.float32)
    xs, ys, zs, weights = room[0], room[1], room[2], room[3]
    for n in range(len(points)):
        xs[n], ys[n], zs[n] = points[n, 0], points[n, 1], points[n, 2]
    for n in range(len(points)):
        # In doubles, since whole millimetres often lie right on a voxel's face.
        x, y, z = (xs[n] - x0) * scale, (ys[n] - y0) * scale, (zs[n] - z0) * scale
        inside = (x >= 0) & (x < side) & (y >= 0) & (y < side) & (z >= 0) & (z < side)
        i, j, k = np.floor(x), np.floor(y), np.floor(z)
        a, b, c = (
            np.floor((i + 0.5) * _PER_PATCH),
            np.floor((j + 0.5) * _PER_PATCH),
            np.floor((k + 0.5) * _PER_PATCH),
        )
        places[0, n] = np.int32((i * (side + 1) + j) * (side + 1) + k if inside else 0.0)
        places[1, n] = np.int32((a * across + b) * across + c if inside else across * across * across)
        xs[n], ys[n], zs[n], weights[n] = x - i, y - j, z - k, FULL / _POINTS_WHEN_FULL if inside else 0
    shares = np.empty((8, len(points)), np.uint8)
    for corner in range(8):
        flip_x, flip_y, flip_z = (
            np.float32(corner < 4),
            np.float32(corner % 4 < 2),
            np.float32(corner % 2 < 1),
        )
        for n in range(len(points)):
            share = weights[n] * abs(flip_x - xs[n]) * abs(flip_y - ys[n]) * abs(flip_z - zs[n])
            shares[corner, n] = np.int32(share + np.float32(0.5))
    return places, shares


@numba.njit(cache=True, nogil=True)
def _spread(points: NDArray[np.float32], roi: Roi, grid: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Fill a flat grid of (voxels + 1)^3. Returns each point's patch."""
    places, shares = _shares(points, roi)
    line, voxels = roi.voxels + 1, places[0]
    grid[:] = 0
    for corner in range(8):
        beyond, added = grid[(corner // 4 * line + corner // 2 % 2) * line + corner % 2 :], shares[corner]
        for n in range(len(points)):
            beyond[voxels[n]] = min(beyond[voxels[n]] + added[n], FULL)
    return places[1]  # type: ignore[no-any-return]


@numba.njit(cache=True, nogil=True)
def _enlarged(values: NDArray[np.int8], rows: int) -> NDArray[np.int8]:
    larger, old = np.empty(rows * PATCH_VALUES, np.int8), values.ravel()
    for index in range(len(old)):
        larger[index] = old[index]
    return larger.reshape(rows, PATCH_VALUES)


@numba.njit(cache=True, nogil=True)
def _patches(
    points: NDArray[np.float32], offsets: NDArray[np.int64], steps: int, roi: Roi
) -> tuple[NDArray[np.int8], NDArray[np.int64], NDArray[np.int64]]:
    across, line, clouds = roi.voxels // STRIDE, roi.voxels + 1, len(offsets) - 1
    place_step = 254 // across
    values, slots = np.empty((0, PATCH_VALUES), np.int8), np.empty(len(points), np.int64)
    block_offsets = np.zeros(clouds // (steps + 1) * steps + 1, np.int64)
    block_at = np.full((across // 2, across // 2, across // 2), -1, np.int32)
    last_seen = np.zeros(across**3 + 1, np.int32)
    grid, previous = np.empty(line**3, np.uint8), np.empty(line**3, np.uint8)
    patches = blocks = step = 0
    for cloud in range(clouds):
        grid, previous = previous, grid
        cells = _spread(points[offsets[cloud] : offsets[cloud + 1]], roi, grid)
        if cloud % (steps + 1) == 0:
            continue
        if patches + len(cells) > len(values):  # at worst each point has a patch to itself
            values = _enlarged(values[:patches], 2 * patches + len(cells))
        last_seen[-1] = cloud
        for cell in cells:
            if last_seen[cell] == cloud:
                continue
            last_seen[cell] = cloud
            a, b, c = cell // across**2, cell // across % across, cell % across
            if block_at[a // 2, b // 2, c // 2] < block_offsets[step]:
                block_at[a // 2, b // 2, c // 2] = blocks
                blocks += 1
            slots[patches] = 8 * block_at[a // 2, b // 2, c // 2] + a % 2 * 4 + b % 2 * 2 + c % 2
            for row in range(KERNEL**2):
                start = ((a * STRIDE + row // KERNEL) * line + b * STRIDE + row % KERNEL) * line + c * STRIDE
                for k in range(KERNEL):
                    now, before = grid[np.uint32(start + k)], previous[np.uint32(start + k)]
                    values[np.uint32(patches), row * KERNEL + k] = now
                    values[np.uint32(patches), KERNEL**3 + row * KERNEL + k] = now - before
            values[patches, -3] = a * place_step - 112
            values[patches, -2] = b * place_step - 112
            values[patches, -1] = c * place_step - 112
            patches += 1
        step += 1
        block_offsets[step] = blocks
    return values[:patches], slots[:patches].copy(), block_offsets
