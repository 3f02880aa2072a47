"""For each cell of a person's patch, the range of relief that is theirs.

The ranges spill into the free space around the body and stop short of everything else. So they pick out
fingers that fall between cells, and still fit the next frame. The loops run over whole flattened images,
one offset at a time and without branches, so that they vectorise.
"""

import numpy as np
from numpy.typing import NDArray

from models.relief import BODY, REACH_M
from recognizer.scene.kernel import Singles, kernel
from recognizer.scene.limbs import Cells, box_of

type Ranges = NDArray[np.int8]
"""(rows, columns, 2): the nearest and farthest relief, in centimetres."""

SPILL_CELLS = 3  # a fast hand moves this far between two frames
SPILL_M = 0.2
CLEARANCE_M = np.float32(0.08)
SAME_SURFACE_M = np.float32(0.05)
NONE = np.float32(99)
NEAR, FAR, CLOSEST, GAP = range(4)
"""Of the body's cells in reach: the least and greatest relief, the closest one's, and its squared gap."""


@kernel
def ranges_of(relief: Cells, claims: Cells) -> tuple[Ranges, int, int]:
    """The ranges in a box around the claimed cells, and the row and column of the box's first cell."""
    top, bottom, left, right = box_of(claims, SPILL_CELLS)
    stride = right - left + SPILL_CELLS
    size = (bottom - top + 2) * stride + 2
    own, others = np.empty((4, size), np.float32), np.full(size, NONE)
    own[:] = NONE
    own[FAR] = -NONE
    for row in range(max(top - 1, 0), min(bottom + 1, BODY.rows)):
        for column in range(max(left - 1, 0), min(right + 1, BODY.columns)):
            at, relief_m = np.uint32((row - top + 1) * stride + column - left + 1), relief[row, column]
            if claims[row, column] > 0:
                own[NEAR, at], own[FAR, at], own[CLOSEST, at], own[GAP, at] = relief_m, relief_m, relief_m, 0
            elif abs(relief_m) < np.float32(REACH_M):
                others[at] = relief_m
    lows, highs = _clear_of(_spill(_spill(own, 1), stride), others, stride)

    ranges = np.empty((bottom - top, right - left, 2), np.int8)
    for row in range(bottom - top):
        for column in range(right - left):
            low, high = lows[np.uint32(row * stride + column)], highs[np.uint32(row * stride + column)]
            ranges[row, column, 0] = np.rint(100 * max(low, -REACH_M)) if low <= high else 127
            ranges[row, column, 1] = np.rint(100 * min(high, REACH_M)) if low <= high else -127
    return ranges, top, left


@kernel
def _spill(own: Singles, step: int) -> Singles:
    """Along rows, or with the step from one row to the next, along columns."""
    spilt = np.empty_like(own)
    spilt[:] = NONE
    spilt[FAR] = -NONE
    for cells in range(-SPILL_CELLS, SPILL_CELLS + 1):
        source, target, squared = max(cells * step, 0), max(-cells * step, 0), np.float32(cells**2)
        count = own.shape[1] - source - target
        near, near_to = own[NEAR, source:], spilt[NEAR, target:]
        far, far_to = own[FAR, source:], spilt[FAR, target:]
        for at in range(count):
            near_to[at], far_to[at] = min(near_to[at], near[at]), max(far_to[at], far[at])
        closest, closest_to = own[CLOSEST, source:], spilt[CLOSEST, target:]
        gap, gap_to = own[GAP, source:], spilt[GAP, target:]
        for at in range(count):
            offered, held, offered_gap, held_gap = closest[at], closest_to[at], gap[at] + squared, gap_to[at]
            closest_to[at], gap_to[at] = (
                offered if offered_gap < held_gap else held,
                min(offered_gap, held_gap),
            )
    return spilt


@kernel
def _clear_of(spilt: Singles, others: Singles, stride: int) -> tuple[Singles, Singles]:
    """Each range, cut back from what else lies in the nine cells around. Leaves out the first margin."""
    inner = slice(stride + 1, spilt.shape[1] - stride - 1)
    lows, highs = spilt[NEAR, inner] - np.float32(SPILL_M), spilt[FAR, inner] + np.float32(SPILL_M)
    closest, gaps = spilt[CLOSEST, inner], spilt[GAP, inner]
    for neighbour in range(9):
        beside = others[neighbour // 3 * stride + neighbour % 3 :]
        for at in range(len(lows)):
            other, own, gap = beside[at], closest[at], gaps[at]
            step = abs(other - own)
            clearance = min(CLEARANCE_M, step * np.float32(0.5)) if gap <= 2 else CLEARANCE_M
            apart = step >= SAME_SURFACE_M
            # Where the two touch, only the cell's own claim can tell.
            limit = (other - clearance if other > own else NONE) if apart else (-NONE if gap > 0 else NONE)
            highs[at] = min(highs[at], limit)
            lows[at] = max(lows[at], other + clearance if apart & (other < own) else -NONE)
    return lows, highs
