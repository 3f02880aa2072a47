"""A close look at a possible person: whether it is one, where their neck is, and which cells are theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from models.people_net import Examiner
from models.relief import BODY, REACH_M
from recognizer.scene.kernel import kernel
from recognizer.scene.limbs import NOT_THEIRS, Cells, attach_limbs, drop_islands
from recognizer.scene.patch import cell_at, cell_centre, cut, on_patch, patch_frames
from recognizer.scene.scouting import shifted
from recognizer.scene.sight import Floats, Sight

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

    @property
    def body(self) -> NDArray[np.bool_]:
        return self.claims > 0

    def overlap(self, other: "Sighting") -> float:
        """The share of this body that the other sighting claims too."""
        body = self.body
        return int(np.count_nonzero(self._claims_of(other)[body] > 0)) / max(int(np.count_nonzero(body)), 1)

    def _claims_of(self, other: "Sighting") -> Cells:
        return _look_up(self.claims, self.axes, self.origin, other.claims, other.axes, other.origin)


def examine(examiner: Examiner, sight: Sight, anchors: Floats, down: Floats) -> list[Sighting]:
    """One sighting for each camera-frame anchor (n, 3)."""
    if len(anchors) == 0:
        return []
    relief = cut(sight, anchors, down, BODY)
    axes, origins = patch_frames(anchors, down)
    outputs = examiner(torch.from_numpy(relief), torch.from_numpy(origins.astype(np.float32)))
    logits, shifts, claims = (np.ascontiguousarray(output.numpy()) for output in outputs)
    claims += CLAIM_BIAS
    claims[np.abs(relief) >= np.float32(REACH_M)] = NOT_THEIRS
    _settle_necks(relief, claims, origins, shifts)
    necks = shifted(anchors, axes, shifts)
    return [
        Sighting(*row)
        for row in zip(anchors, axes, origins, relief, claims, logits.tolist(), necks, strict=True)
    ]


def share_out(sightings: Sequence[Sighting]) -> None:
    """Complete each body, and leave every surface to the one person with the strongest claim."""
    for sighting in sightings:
        drop_islands(sighting.relief, sighting.claims)
        attach_limbs(sighting.relief, sighting.claims)
    lost = [
        (one, one._claims_of(other) > one.claims)
        for one in sightings
        for other in sightings
        if other is not one
    ]
    for sighting, cells in lost:
        sighting.claims[cells] = NOT_THEIRS


@kernel
def _settle_necks(relief: Cells, claims: Cells, origins: Floats, shifts: NDArray[np.float32]) -> None:
    """Keep each neck just behind the surface around it. Small errors in depth would add up along a track."""
    surface = np.empty((2 * COLLAR_CELLS + 1) ** 2, np.float32)
    for n in range(len(shifts)):
        row, column = cell_at(BODY, shifts[n, 0], shifts[n, 1])
        count = 0
        for r in range(max(row - COLLAR_CELLS, 0), min(row + COLLAR_CELLS + 1, BODY.rows)):
            for c in range(max(column - COLLAR_CELLS, 0), min(column + COLLAR_CELLS + 1, BODY.columns)):
                if claims[n, r, c] > 0:
                    surface[count] = relief[n, r, c]
                    count += 1
        if count > COLLAR_CELLS:
            skin = np.median(surface[:count])
            move = min(max(shifts[n, 2], skin + NECK_DEPTHS_M[0]), skin + NECK_DEPTHS_M[1]) - shifts[n, 2]
            shifts[n, 1] += move * origins[n, 1] / origins[n, 2]  # along the line of sight
            shifts[n, 2] += move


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
            x, y, z = on_patch(axes, origin, aside, below)
            ahead = other_axes[2, 0] * x + other_axes[2, 1] * y + other_axes[2, 2] * z
            scale = other_origin[2] / max(ahead, 1e-3)
            aside = scale * (other_axes[0, 0] * x + other_axes[0, 1] * y + other_axes[0, 2] * z)
            below = scale * (other_axes[1, 0] * x + other_axes[1, 1] * y + other_axes[1, 2] * z)
            r, c = cell_at(BODY, aside, below - other_origin[1])
            if r >= 0:
                found[row, column] = other_claims[r, c]
    return found
