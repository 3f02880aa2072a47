"""Follows a body between two looks of the examiner, from what has changed in its patch."""

import numpy as np

from models.relief import BODY, REACH_M
from recognizer.scene.kernel import Floats, kernel
from recognizer.scene.limbs import BARELY_THEIRS, NOT_THEIRS, Cells, beside, flood
from recognizer.scene.patch import cell_centre, cut
from recognizer.scene.sight import Sight, noise_m
from recognizer.scene.sighting import Sighting

MOVE_CELLS = 4
MOVE_AWAY_M = 0.2
MAX_GROWTH = 1.2
UPPER_BODY_ROWS = BODY.rows_above + 12


def carry(last: Sighting, sight: Sight) -> Sighting | None:
    """The same patch of a later frame; None if the body's size changed so much that it needs a look."""
    relief = cut(sight, last.anchor[None], last.axes[1], BODY)[0]
    claims, growth = _carry_claims(last.relief, last.claims, relief, noise_m(last.origin[2]))
    if not 1 / MAX_GROWTH < growth < MAX_GROWTH:
        return None
    shift = _upper_body(relief, claims, last.origin) - _upper_body(last.relief, last.claims, last.origin)
    neck = last.neck + shift @ last.axes
    return Sighting(last.anchor, last.axes, last.origin, relief, claims, last.logit, neck, carried=True)


@kernel
def _carry_claims(old_relief: Cells, old_claims: Cells, relief: Cells, same_m: float) -> tuple[Cells, float]:
    """A cell that has not changed keeps its claim. A changed surface is theirs if it adjoins the old body.

    Also gives the body's size as a multiple of its old one.
    """
    claims, changed = old_claims.copy(), np.empty(relief.shape, np.bool_)
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            moved = abs(relief[row, column] - old_relief[row, column]) > np.float32(same_m)
            changed[row, column] = moved & (abs(relief[row, column]) < np.float32(REACH_M))
            claims[row, column] = np.float32(NOT_THEIRS) if moved else old_claims[row, column]
    room = np.empty((relief.size, 2), np.intp)
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            if changed[row, column]:
                surface = room[: flood(relief, changed, row, column, room)]
                if beside(relief, surface, old_relief, old_claims, MOVE_CELLS, MOVE_AWAY_M):
                    for cell in range(len(surface)):
                        claims[surface[cell, 0], surface[cell, 1]] = BARELY_THEIRS
    return claims, _size(claims) / max(_size(old_claims), 1)


@kernel
def _size(claims: Cells) -> int:
    size = 0
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            size += claims[row, column] > 0
    return size


@kernel
def _upper_body(relief: Cells, claims: Cells, origin: Floats) -> Floats:
    """The mean of its cells' places, along the patch's axes. It moves as the neck does."""
    right = down = ahead = count = 0.0
    for row in range(UPPER_BODY_ROWS):
        for column in range(BODY.columns):
            if claims[row, column] > 0:
                aside, below = cell_centre(BODY, row, column)
                scale = 1 + relief[row, column] / origin[2]
                right, down, ahead = right + aside * scale, down + (origin[1] + below) * scale, ahead + scale
                count += 1
    count = max(count, 1)
    return np.array((right / count, down / count, origin[2] * ahead / count))
