import numpy as np
import pytest

from models.clouds import Clouds
from models.voxels import BODY_ROI, FULL, HAND_ROI, KERNEL, STRIDE, dense_grids, sparse_patches


def blob(rng, roi, count=300):
    """Some of it lies outside the ROI."""
    middle = np.array(roi.corner_m) + roi.side_m * rng.random(3)
    return rng.normal(middle, roi.side_m / 12, (count, 3)).astype(np.float32)


def places(points, roi):
    scaled = (points.astype(float) - roi.corner_m) * roi.voxels / roi.side_m
    return scaled[((scaled >= 0) & (scaled < roi.voxels)).all(axis=1)]


def soft_grid(points, roi):
    grid = np.zeros([roi.voxels + 1] * 3)
    for place in places(points, roi):
        for corner in np.ndindex(2, 2, 2):
            voxel = place.astype(int) + corner
            grid[tuple(voxel)] += np.prod(1 - abs(place - voxel)) * FULL / 4
    return grid.clip(max=FULL)


@pytest.mark.parametrize("seed", range(3))
def test_dense_grid_equals_a_histogram(seed):
    rng = np.random.default_rng(seed)
    sequences = [[blob(rng, BODY_ROI) for _ in range(3)] for _ in range(2)]
    grids = dense_grids(Clouds.of(sequences), BODY_ROI)
    assert grids.shape[:2] == (2, 2)
    for grid, points in zip(grids[1], sequences[1][1:], strict=True):
        counts, _ = np.histogramdd(places(points, BODY_ROI), [np.arange(BODY_ROI.voxels + 1)] * 3)
        assert np.array_equal(grid, counts > 0)


@pytest.mark.parametrize("roi", [BODY_ROI, HAND_ROI])
@pytest.mark.parametrize("seed", range(3))
def test_patches_are_the_occupied_windows_of_the_soft_grid(roi, seed):
    rng = np.random.default_rng(seed)
    before = blob(rng, roi)
    now = before + np.float32(roi.side_m / 40)
    values, slots, block_offsets, _ = sparse_patches(Clouds.of([[before, now]]), roi)

    cells = (values[:, -3:].astype(int) + 112) // (254 // (roi.voxels // STRIDE))
    assert sorted(map(tuple, cells)) == sorted(set(map(tuple, places(now, roi).astype(int) // STRIDE)))
    occupancy, earlier = soft_grid(now, roi), soft_grid(before, roi)
    for cell, patch in zip(cells, values, strict=True):
        window = tuple(slice(STRIDE * at, STRIDE * at + KERNEL) for at in cell)
        expected = np.concatenate([occupancy[window].ravel(), (occupancy - earlier)[window].ravel()])
        assert patch[:-3] == pytest.approx(expected, abs=5)  # each point's shares are rounded

    assert np.array_equal(slots % 8, cells % 2 @ [4, 2, 1])
    same_block = (cells[:, None] // 2 == cells // 2).all(axis=2)
    assert np.array_equal(slots[:, None] // 8 == slots // 8, same_block)
    assert block_offsets.tolist() == [0, len(set(slots // 8))]


def test_an_empty_step_has_no_blocks():
    points = blob(np.random.default_rng(0), BODY_ROI)
    offsets = sparse_patches(Clouds.of([[points, points[:0], points]]), BODY_ROI).block_offsets
    assert offsets[0] == offsets[1] < offsets[2]
