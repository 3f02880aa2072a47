"""Corrects the examiner's claims by what is joined to what."""

import numpy as np
from numpy.typing import NDArray

from models.relief import BODY
from recognizer.scene.kernel import kernel

type Cells = NDArray[np.float32]
"""(BODY.rows, BODY.columns), or a stack of those."""

NOT_THEIRS = -100.0
BARELY_THEIRS = 0.01
NECK_CELLS = 8
DOUBTFUL_LOGIT = -3.0
ISLAND_GAP_CELLS = 7
ISLAND_STEP_M = 0.45
LIMB_CELLS = 40
LIMB_GAP_CELLS = 2
LIMB_GAP_M = 0.45
CONTINUOUS_M = 0.1
LIMBS_ABOVE_M = 0.75  # below the neck; lower down, scraps of floor and furniture are likelier than hands
LIMB_ROWS = BODY.rows_above + round(LIMBS_ABOVE_M / BODY.pitch_m)
HIP_ROW = BODY.rows_above + round(0.45 / BODY.pitch_m)
ANKLE_CELLS = 4
MIN_LEG_CELLS, MAX_LEG_CELLS = 8, 180
CLEAR_M = 0.3
CLEAR_SHARE = 0.9


@kernel
def box_of(claims: Cells, margin: int) -> tuple[int, int, int, int]:
    """Top, bottom, left and right of the claimed cells, as slices take them; all 0 if there are none."""
    top, bottom, left, right = BODY.rows, 0, BODY.columns, 0
    in_use = np.zeros(BODY.columns, np.int32)
    for row in range(BODY.rows):
        count = 0
        for column in range(BODY.columns):
            in_use[column] |= claims[row, column] > 0
            count += claims[row, column] > 0
        if count:
            top, bottom = min(top, row), row + 1
    for column in range(BODY.columns):
        if in_use[column]:
            left, right = min(left, column), column + 1
    if bottom == 0:
        return 0, 0, 0, 0
    top, bottom = max(top - margin, 0), min(bottom + margin, BODY.rows)
    return top, bottom, max(left - margin, 0), min(right + margin, BODY.columns)


@kernel
def drop_islands(relief: Cells, claims: Cells) -> None:
    """Give up what no chain of cells joins to the neck, such as a lamp where a raised arm could be."""
    top, bottom, left, right = box_of(claims, 0)
    farthest = np.full(claims.shape, -np.inf, np.float32)  # that each joined cell can lead to
    more = True
    while more:
        more = False
        for row in range(top, bottom):
            for column in range(left, right):
                if claims[row, column] <= 0 or farthest[row, column] > -np.inf:
                    continue
                own = relief[row, column]
                at_neck = max(abs(row - BODY.rows_above), abs(column - BODY.columns // 2)) <= NECK_CELLS
                joined = (at_neck and own < ISLAND_STEP_M) or own < farthest[max(row - 1, 0), column]
                for r in range(max(row - ISLAND_GAP_CELLS, 0), min(row + ISLAND_GAP_CELLS + 1, bottom)):
                    if joined:
                        break
                    for c in range(
                        max(column - ISLAND_GAP_CELLS, 0), min(column + ISLAND_GAP_CELLS + 1, right)
                    ):
                        joined |= own < farthest[r, c]
                if joined:
                    farthest[row, column], more = own + ISLAND_STEP_M, True
    for row in range(top, bottom):
        for column in range(left, right):
            if claims[row, column] > 0 and farthest[row, column] == -np.inf:
                claims[row, column] = NOT_THEIRS


@kernel
def attach_limbs(relief: Cells, claims: Cells) -> None:
    """Claim each small unclaimed surface that floats beside the body: nothing but a hand does that."""
    before, unclaimed = claims.copy(), (claims <= 0) & (claims != np.float32(NOT_THEIRS))
    room = np.empty((relief.size, 2), np.intp)
    for row in range(LIMB_ROWS):
        for column in range(BODY.columns):
            if unclaimed[row, column] and claims[row, column] > DOUBTFUL_LOGIT:
                surface = room[: flood(relief, unclaimed, row, column, room)]
                limb = len(surface) <= LIMB_CELLS and surface[:, 0].max() < LIMB_ROWS
                if limb and beside(relief, surface, relief, before, LIMB_GAP_CELLS, CONTINUOUS_M):
                    for cell in range(len(surface)):
                        claims[surface[cell, 0], surface[cell, 1]] = BARELY_THEIRS


@kernel
def attach_legs(relief: Cells, claims: Cells) -> None:
    """Claim what runs on from the lower body into free air: the examiner takes a side kick for furniture."""
    _, bottom, left, right = box_of(claims, 1)
    ankle_row = bottom - 1 - ANKLE_CELLS
    unclaimed = (claims <= 0) & (claims != np.float32(NOT_THEIRS))
    room = np.empty((relief.size, 2), np.intp)
    for row in range(HIP_ROW, ankle_row):
        for column in range(left, right - 1):
            own, other = (column, column + 1) if claims[row, column] > 0 else (column + 1, column)
            parted = claims[row, own] > 0 and unclaimed[row, other]
            if parted and abs(relief[row, own] - relief[row, other]) < CONTINUOUS_M:
                surface = room[: flood(relief, unclaimed, row, other, room)]
                lifted = MIN_LEG_CELLS <= len(surface) <= MAX_LEG_CELLS and surface[:, 0].max() < ankle_row
                if lifted and _in_free_air(relief, surface):
                    for cell in range(len(surface)):
                        claims[surface[cell, 0], surface[cell, 1]] = BARELY_THEIRS


@kernel
def _in_free_air(relief: Cells, cells: NDArray[np.intp]) -> bool:
    """Whether nearly all that borders the surface lies well behind it. A desk's top goes on in steps."""
    edges = clear = 0
    for cell in range(len(cells)):
        row, column = cells[cell, 0], cells[cell, 1]
        for r in (max(row - 1, 0), min(row + 1, BODY.rows - 1)):
            behind_m = relief[r, column] - relief[row, column]
            edges += abs(behind_m) >= CONTINUOUS_M
            clear += behind_m > CLEAR_M
    return clear > CLEAR_SHARE * edges


@kernel
def flood(relief: Cells, free: NDArray[np.bool_], row: int, column: int, cells: NDArray[np.intp]) -> int:
    """List in `cells` the `free` ones of a cell's surface, count them, and mark them as taken."""
    cells[0, 0], cells[0, 1], free[row, column] = row, column, False
    done, size = 0, 1
    while done < size:
        row, column = cells[done, 0], cells[done, 1]
        done += 1
        for r in range(max(row - 1, 0), min(row + 2, BODY.rows)):
            for c in range(max(column - 1, 0), min(column + 2, BODY.columns)):
                if free[r, c] and abs(relief[r, c] - relief[row, column]) < CONTINUOUS_M:
                    cells[size, 0], cells[size, 1], free[r, c] = r, c, False
                    size += 1
    return size


@kernel
def beside(
    relief: Cells, cells: NDArray[np.intp], body: Cells, claims: Cells, gap_cells: int, behind_m: float
) -> bool:
    """Whether any of `cells` lies next to the claimed part of `body`: level with it or in front."""
    for cell in range(len(cells)):
        row, column = cells[cell, 0], cells[cell, 1]
        for r in range(max(row - gap_cells, 0), min(row + gap_cells + 1, BODY.rows)):
            for c in range(max(column - gap_cells, 0), min(column + gap_cells + 1, BODY.columns)):
                if claims[r, c] > 0 and -LIMB_GAP_M < relief[row, column] - body[r, c] < behind_m:
                    return True
    return False
