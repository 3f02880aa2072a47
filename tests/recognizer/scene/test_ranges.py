import itertools

import numpy as np
import pytest

from models.relief import BODY, REACH_M
from recognizer.scene.ranges import CLEARANCE_M, SAME_SURFACE_M, SPILL_CELLS, SPILL_M, ranges_of


def range_of_one_cell(relief, body, cell):
    """The rule, spelt out."""
    offsets = np.argwhere(body) - cell
    in_reach = np.abs(offsets).max(axis=1) <= SPILL_CELLS
    if not in_reach.any():
        return None
    own, gaps = relief[body][in_reach], (offsets[in_reach] ** 2).sum(axis=1)
    low, high, closest = own.min() - SPILL_M, own.max() + SPILL_M, own[gaps.argmin()]
    around = tuple(slice(max(at - 1, 0), at + 2) for at in cell)
    for other in relief[around][~body[around] & (np.abs(relief[around]) < np.float32(REACH_M))]:
        step = abs(other - closest)
        clearance = min(CLEARANCE_M, step / 2) if gaps.min() <= 2 else CLEARANCE_M
        if step < SAME_SURFACE_M:
            high = high if body[cell] else -np.inf
        elif other > closest:
            high = min(high, other - clearance)
        else:
            low = max(low, other + clearance)
    return (100 * max(low, -REACH_M), 100 * min(high, REACH_M)) if low <= high else None


@pytest.mark.parametrize("box", [np.s_[20:45, 20:35], np.s_[:12, :], np.s_[50:, 45:], np.s_[:0]])
def test_the_vectorised_ranges_follow_the_rule_in_every_cell(box):
    rng, shape = np.random.default_rng(0), (BODY.rows, BODY.columns)
    relief = np.where(rng.random(shape) < 0.3, rng.normal(0, 0.3, shape), REACH_M).astype(np.float32)
    body = np.zeros(shape, bool)
    body[box] = (relief[box] < 1) & (rng.random(shape)[box] < 0.4)
    boxed, top, left = ranges_of(relief, np.where(body, 1, -1).astype(np.float32))
    ranges = np.tile([1, 0], (*shape, 1))
    ranges[top : top + boxed.shape[0], left : left + boxed.shape[1]] = boxed
    for cell in itertools.product(*map(range, shape)):
        if expected := range_of_one_cell(relief, body, cell):
            assert np.abs(ranges[cell] - expected).max() < 0.51
        else:
            assert ranges[cell][0] > ranges[cell][1]
