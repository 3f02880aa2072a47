"""Patches with their answers, cut from random stills by the code that cuts them live."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from models.export import Eager
from models.people_net import Scout
from models.relief import BODY, GLANCE, Grid
from recognizer.recipes.people.cast import RealBodies
from recognizer.recipes.people.stills import Still, random_stills
from recognizer.scene.kernel import Floats
from recognizer.scene.patch import cut, patch_frames, patch_pixels
from recognizer.scene.scouting import Scouting
from recognizer.scene.sight import Sight, sight_of
from sensors.virtual.mesh import rotation

AT_NECK_M = 0.3
AWAY_FROM_NECK_M = 0.42
"""Anchors between these two distances are left out: either answer would do."""
BUST = Grid(17, 13, 7, BODY.pitch_m)
PLAINLY_SEEN_CELLS = 32
UNSEEN_CELLS = 8
HAND_M = 0.2
NOBODY, OWN, OWN_HAND, SOMEONE_ELSE = range(4)
GLANCES_A_STILL = 200
LEADS_A_STILL = 8


class Examples(NamedTuple):
    relief_cm: NDArray[np.int8]
    """(n, rows, columns)"""
    origins: NDArray[np.float32]
    """(n, 3)"""
    is_person: NDArray[np.bool_]
    shifts: NDArray[np.float32]
    """(n, 3): to the neck, along the patch's axes."""
    cells: NDArray[np.int8]
    """(n, rows, columns) of NOBODY and so on; (n, 0, 0) for the scout."""


class Job(NamedTuple):
    seed: tuple[int, ...]
    stills: int
    real: RealBodies | None
    scout: dict[str, NDArray[np.float32]] | None
    """Its weights. None asks for the scout's examples. The examiner's include its mistakes."""


def make_examples(job: Job) -> Examples:
    rng = np.random.default_rng(job.seed)
    scout = None
    if job.scout is not None:
        scout = Scout()
        scout.load_state_dict({name: torch.from_numpy(weights) for name, weights in job.scout.items()})
    with torch.inference_mode():
        stills: Iterator[Still] = islice(random_stills(rng, job.real), job.stills)
        return joined([_from_still(rng, still, scout) for still in stills])


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


def bust_cells(still: Still) -> NDArray[np.intp]:
    """For each person, how many cells of their head, shoulders and chest show."""
    sight = sight_of(still.frame)
    frames = zip(*patch_frames(still.landmarks[:, 0].copy(), np.array(still.camera.gravity)), strict=True)
    counts = [
        np.sum(_owners(still, patch_pixels(sight, *frame, BUST)) == n + 1) for n, frame in enumerate(frames)
    ]
    return np.array(counts, np.intp)


def _from_still(rng: np.random.Generator, still: Still, scout: Scout | None) -> Examples:
    sight = sight_of(still.frame)
    error_rad = rng.normal(0, [0.2, 0.06] if rng.random() < 0.25 else [0.03, 0.015])
    down = rotation(0, error_rad[0]) @ rotation(2, error_rad[1]) @ still.camera.gravity
    shown = bust_cells(still)
    # A neck beyond reach stands in when there is nobody.
    necks = np.vstack([np.where(shown[:, None] > UNSEEN_CELLS, still.landmarks[:, 0], 99), np.full(3, 99)])
    scouting = Scouting(sight)
    anchors, _ = scouting.seeds(sight, down, whole_view=True)
    if scout is not None:
        leads = scouting.leads(Eager(scout), sight, down, whole_view=True)
        anchors = _anchors_to_examine(rng, still, leads, anchors)

    apart_m = np.linalg.norm(anchors[:, None] - necks, axis=2)
    nearest, apart_m = apart_m.argmin(axis=1), apart_m.min(axis=1)
    is_person = (apart_m < AT_NECK_M) & (np.append(shown, 0)[nearest] >= PLAINLY_SEEN_CELLS)
    kept = is_person | (apart_m > AWAY_FROM_NECK_M)
    kept &= rng.random(len(kept)) * len(kept) < GLANCES_A_STILL * (1 + is_person)
    anchors, nearest, is_person = anchors[kept], nearest[kept], is_person[kept]

    axes, origins = patch_frames(anchors, down)
    shifts = np.einsum("nij,nj->ni", axes, necks[nearest] - anchors) * is_person[:, None]
    relief = cut(sight, anchors, down, GLANCE if scout is None else BODY)
    cells = np.zeros((len(anchors), 0, 0) if scout is None else relief.shape, np.int8)
    for n in np.flatnonzero(is_person & (scout is not None)):
        cells[n] = _label_cells(still, sight, patch_pixels(sight, axes[n], origins[n], BODY), nearest[n])
    relief_cm = np.rint(100 * relief).astype(np.int8)
    return Examples(relief_cm, origins.astype(np.float32), is_person, shifts.astype(np.float32), cells)


def _anchors_to_examine(rng: np.random.Generator, still: Still, leads: Floats, others: Floats) -> Floats:
    """Where a tracker would look: about each neck, at the scout's leads, and now and then anywhere."""
    necks, leads = still.landmarks[:, 0], leads[:LEADS_A_STILL]
    stray = others[rng.permutation(len(others))[:1]]
    anchors = np.vstack([rng.normal(necks, 0.035), rng.normal(necks, 0.11), rng.normal(leads, 0.03), stray])
    in_front: Floats = anchors[anchors[:, 2] > 0.3]
    return in_front


def _owners(still: Still, pixels: NDArray[np.int32]) -> NDArray[np.uint8]:
    return still.owners.reshape(-1)[pixels] * (pixels >= 0)


def _label_cells(still: Still, sight: Sight, pixels: NDArray[np.int32], person: int) -> NDArray[np.int8]:
    owners = _owners(still, pixels)
    own = owners == person + 1
    cells = np.where(owners > 0, SOMEONE_ELSE, NOBODY).astype(np.int8)
    z = sight.depth_mm[pixels[own]] * 0.001
    points = np.stack([*(still.frame.calibration.rays.reshape(2, -1)[:, pixels[own]] * z), z], axis=1)
    from_hand_m = np.linalg.norm(points[:, None] - still.landmarks[person, 1:], axis=2).min(axis=1)
    cells[own] = np.where(from_hand_m < HAND_M, OWN_HAND, OWN)
    return cells
