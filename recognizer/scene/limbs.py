"""Corrects the examiner's claims by what is joined to what."""

import numpy as np
from numpy.typing import NDArray

from models.relief import BODY
from recognizer.scene.kernel import kernel
from recognizer.scene.patch import cell_centre

Cells = NDArray[np.float32]
"""(BODY.rows, BODY.columns), or a stack of those."""

NOT_THEIRS = -100.0
NECK_CELLS = 8
DOUBTFUL_LOGIT = -3.0
ISLAND_GAP_CELLS = 7
ISLAND_STEP_M = 0.45
LIMB_CELLS = 40
LIMB_GAP_CELLS = 2
LIMB_GAP_M = 0.45
CONTINUOUS_M = 0.1
LIMBS_ABOVE_M = 0.75  # below the neck; lower down, scraps of floor and furniture are likelier than hands


@kernel
def drop_islands(relief: Cells, claims: Cells) -> None:
    """Give up what no chain of cells joins to the neck, such as a lamp where a raised arm could be."""
    rows, columns = claims.shape
    joined = np.zeros((rows, columns), np.bool_)
    queue = np.empty((rows * columns + 1, 2), np.intp)
    queue[0] = BODY.rows_above, columns // 2
    done, size = 0, 1
    while done < size:
        row, column, reach = queue[done, 0], queue[done, 1], ISLAND_GAP_CELLS if done else NECK_CELLS
        farthest = (relief[row, column] if done else 0) + ISLAND_STEP_M
        done += 1
        for r in range(max(row - reach, 0), min(row + reach + 1, rows)):
            for c in range(max(column - reach, 0), min(column + reach + 1, columns)):
                if claims[r, c] > 0 and not joined[r, c] and relief[r, c] < farthest:
                    joined[r, c] = True
                    queue[size, 0], queue[size, 1] = r, c
                    size += 1
    for row in range(rows):
        for column in range(columns):
            if claims[row, column] > 0 and not joined[row, column]:
                claims[row, column] = NOT_THEIRS


@kernel
def attach_limbs(relief: Cells, claims: Cells) -> None:
    """Claim each small unclaimed surface that floats beside the body: nothing but a hand does that."""
    rows, columns = relief.shape
    body = claims > 0
    visited = body | (claims == NOT_THEIRS)
    surface = np.empty((rows * columns, 2), np.intp)
    for start in range(rows * columns):
        if visited.flat[start]:
            continue
        surface[0] = divmod(start, columns)
        visited.flat[start] = True
        done, size, best, lowest = 0, 1, NOT_THEIRS, 0
        while done < size:
            row, column = surface[done, 0], surface[done, 1]
            done, best, lowest = done + 1, max(best, claims[row, column]), max(lowest, row)
            for r in range(max(row - 1, 0), min(row + 2, rows)):
                for c in range(max(column - 1, 0), min(column + 2, columns)):
                    if not visited[r, c] and abs(relief[r, c] - relief[row, column]) < CONTINUOUS_M:
                        visited[r, c] = True
                        surface[size, 0], surface[size, 1] = r, c
                        size += 1
        limb = (
            size <= LIMB_CELLS and best > DOUBTFUL_LOGIT and cell_centre(BODY, lowest, 0)[1] < LIMBS_ABOVE_M
        )
        if limb and _beside(relief, body, surface[:size]):
            for row, column in surface[:size]:
                claims[row, column] = 0.01


@kernel
def _beside(relief: Cells, body: NDArray[np.bool_], cells: NDArray[np.intp]) -> bool:
    """Whether any of `cells` lies next to the body: level with it or in front, as the room never does."""
    for row, column in cells:
        for r in range(max(row - LIMB_GAP_CELLS, 0), min(row + LIMB_GAP_CELLS + 1, BODY.rows)):
            for c in range(max(column - LIMB_GAP_CELLS, 0), min(column + LIMB_GAP_CELLS + 1, BODY.columns)):
                if body[r, c] and -LIMB_GAP_M < relief[row, column] - relief[r, c] < CONTINUOUS_M:
                    return True
    return False
