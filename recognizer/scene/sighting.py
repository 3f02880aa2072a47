"""A close look at a possible person: whether it is one, where their neck is, and which cells are theirs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from models.graph import Runner
from models.relief import BODY, REACH_M
from recognizer.scene.kernel import Floats, Singles, kernel
from recognizer.scene.limbs import NOT_THEIRS, Cells, attach_legs, attach_limbs, box_of, drop_islands
from recognizer.scene.patch import cell_at, cell_centre, cut, patch_frames
from recognizer.scene.ranks import median
from recognizer.scene.scouting import shifted
from recognizer.scene.sight import Sight

SURE_LOGIT = 5.0
CLAIM_BIAS = 0.7  # a lost hand costs more than a scrap of desk
COLLAR_CELLS = 4
NECK_DEPTHS_M = (0.03, 0.11)


@dataclass(eq=False)
class Sighting:
    anchor: Floats
    """Where the patch was cut, in the camera's frame."""
    axes: Floats
    origin: Floats
    relief: Cells
    claims: Cells
    """Each cell's logit of belonging to this person."""
    logit: float
    """Of there being a person."""
    neck: Floats
    carried: bool = False
    """Whether it follows from an earlier sighting, without the examiner."""
    bearings: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        self.bearings = _bearings(self.claims, self.axes, self.origin)

    def overlap(self, other: Sighting) -> float:
        """The share of this body that the other sighting claims too."""
        if not self._in_line_with(other):
            return 0.0
        return int(np.count_nonzero(self._claims_of(other) > 0)) / max(
            int(np.count_nonzero(self.claims > 0)), 1
        )

    def _claims_of(self, other: Sighting) -> Cells:
        return _look_up(self.claims, self.axes, self.origin, other.claims, other.axes, other.origin)

    def _in_line_with(self, other: Sighting) -> bool:
        (left, right), (other_left, other_right) = self.bearings, other.bearings
        return left < other_right and other_left < right


def examine(examiner: Runner, sight: Sight, anchor: Floats, down: Floats) -> Sighting:
    """Look around a camera-frame anchor. The examiner is no faster on several at once."""
    anchors = anchor[None]
    relief, (axes, origins) = cut(sight, anchors, down, BODY), patch_frames(anchors, down)
    logits, shifts, claims = examiner(relief, origins.astype(np.float32))
    _settle(relief[0], claims[0], origins[0], shifts[0])
    neck = shifted(anchors, axes, shifts)[0]
    return Sighting(anchor, axes[0], origins[0], relief[0], claims[0], logits.item(), neck)


def share_out(sightings: Sequence[Sighting]) -> None:
    """Complete each body, and leave every surface to the one person with the strongest claim."""
    for sighting in sightings:
        if not sighting.carried:
            drop_islands(sighting.relief, sighting.claims)
            attach_limbs(sighting.relief, sighting.claims)
            attach_legs(sighting.relief, sighting.claims)
            sighting.bearings = _bearings(sighting.claims, sighting.axes, sighting.origin)
    lost = [
        (one, one._claims_of(other) > one.claims)
        for one, other in permutations(sightings, 2)
        if one._in_line_with(other)
    ]
    for sighting, cells in lost:
        sighting.claims[cells] = NOT_THEIRS


@kernel
def _settle(relief: Cells, claims: Cells, origin: Floats, shift: Singles) -> None:
    """Make the examiner's outputs claims, and keep the neck just behind the surface around it.

    Small errors in the neck's depth would add up along a track.
    """
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            present, claim = abs(relief[row, column]) < np.float32(REACH_M), claims[row, column]
            claims[row, column] = claim + np.float32(CLAIM_BIAS) if present else np.float32(NOT_THEIRS)
    surface, count = np.empty((2 * COLLAR_CELLS + 1) ** 2, np.float32), 0
    row, column = cell_at(BODY, shift[0], shift[1])
    for r in range(max(row - COLLAR_CELLS, 0), min(row + COLLAR_CELLS + 1, BODY.rows)):
        for c in range(max(column - COLLAR_CELLS, 0), min(column + COLLAR_CELLS + 1, BODY.columns)):
            if claims[r, c] > 0:
                surface[count] = relief[r, c]
                count += 1
    if count > COLLAR_CELLS:
        skin = median(surface[:count])
        move = min(max(shift[2], skin + NECK_DEPTHS_M[0]), skin + NECK_DEPTHS_M[1]) - shift[2]
        shift[1] += move * origin[1] / origin[2]  # along the line of sight
        shift[2] += move


@kernel
def _bearings(claims: Cells, axes: Floats, origin: Floats) -> tuple[float, float]:
    """The angles about the vertical, from the camera's axis, between which the claimed cells lie."""
    _, _, left, right = box_of(claims, 0)
    ahead, scale = math.atan2(axes[2, 0], axes[0, 0]), BODY.pitch_m / origin[2]
    return (
        ahead + math.atan((left - BODY.columns / 2) * scale),
        ahead + math.atan((right - BODY.columns / 2) * scale),
    )


@kernel
def _look_up(
    claims: Cells, axes: Floats, origin: Floats, other_claims: Cells, other_axes: Floats, other_origin: Floats
) -> Cells:
    """For each claimed cell of one patch, the other patch's claim along the same ray."""
    found = np.full_like(claims, NOT_THEIRS)
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            if claims[row, column] <= 0:
                continue
            aside, below = cell_centre(BODY, row, column)
            down = origin[1] + below
            x = aside * axes[0, 0] + down * axes[1, 0] + origin[2] * axes[2, 0]
            y = aside * axes[0, 1] + down * axes[1, 1] + origin[2] * axes[2, 1]
            z = aside * axes[0, 2] + down * axes[1, 2] + origin[2] * axes[2, 2]
            ahead = other_axes[2, 0] * x + other_axes[2, 1] * y + other_axes[2, 2] * z
            scale = other_origin[2] / max(ahead, 1e-3)
            aside = scale * (other_axes[0, 0] * x + other_axes[0, 1] * y + other_axes[0, 2] * z)
            below = scale * (other_axes[1, 0] * x + other_axes[1, 1] * y + other_axes[1, 2] * z)
            r, c = cell_at(BODY, aside, below - other_origin[1])
            if r >= 0:
                found[row, column] = other_claims[r, c]
    return found
