"""Shows a reel as another body, seen by another camera, would have given it."""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from models.clouds import Clouds
from recognizer.training.reels import Reel

TORSO_RADIUS_M = 0.2
CHEST_BELOW_HEAD_M = 0.35
HAND_SHIFT_SHARE = 0.25


@dataclass(frozen=True)
class Augmentation:
    yaw_rad: float = 0.0
    tilt_rad: float = 0.0
    scale: float = 0.0
    """The largest change in size, as a logarithm; half as much again applies to each axis alone."""
    shift_m: float = 0.0
    roi_jitter_m: float = 0.0
    """The gesture paper's ROI jittering: half of all reels move by {0, a}^3 or {0, -a}^3."""
    reach: float = 0.0
    """How far the space around the body bends, so that hands move higher, wider or further than recorded."""
    hidden_legs_share: float = 0.0
    hidden_hand_share: float = 0.0
    max_thinning: float = 0.0
    point_jitter_m: float = 0.0
    """The standard deviation of noise on each coordinate of each of a body's points."""
    max_speed: float = 1.0


class View(NamedTuple):
    bend: NDArray[np.float32]
    """(2, 3): a shift and a stretch about the chest, for each metre that a point lies outside the torso."""
    matrix: NDArray[np.float32]
    shift_m: NDArray[np.float32]
    lowest_m: float
    kept_share: float


def roi_jitter(size_m: float, rng: np.random.Generator) -> NDArray[np.float64]:
    return np.asarray(rng.integers(2, size=3) * size_m * rng.choice([-1, 0, 0, 1]))


def parts_of(
    reels: list[Reel], mirrored: list[bool], augmentation: Augmentation, rng: np.random.Generator
) -> list[Clouds]:
    """Reels of equal length as one batch: the body's clouds, then the hand's if the tracks have them."""
    views = [_random_view(augmentation, mirror, rng) for mirror in mirrored]
    parts = [_clouds(reels, 0, views)]
    if augmentation.point_jitter_m:
        parts[0].points[:] += augmentation.point_jitter_m * rng.standard_normal(
            parts[0].points.shape, np.float32
        )
    if reels[0].pieces[0][0].bounds.shape[1] > 1:
        parts.append(_clouds(reels, 1, [_hand_view(view, augmentation, rng) for view in views]))
    return parts


def _hand_view(body: View, limits: Augmentation, rng: np.random.Generator) -> View:
    shift_m = body.shift_m * np.float32(HAND_SHIFT_SHARE)
    kept_share = 0.0 if rng.random() < limits.hidden_hand_share else body.kept_share
    return View(np.zeros_like(body.bend), body.matrix, shift_m, np.inf, kept_share)


def _clouds(reels: list[Reel], part: int, views: list[View]) -> Clouds:
    pieces = []
    for reel, view in zip(reels, views, strict=True):
        for number, (track, steps) in enumerate(reel.pieces):
            pieces.append(
                (track, track.bounds[steps if number else np.r_[reel.step_before, steps], part], view)
            )
    points = np.empty((sum(np.diff(bounds).sum() for _, bounds, _ in pieces), 3), np.float32)
    offsets = np.zeros(1 + sum(len(bounds) for _, bounds, _ in pieces), np.int64)
    done = 0
    for track, bounds, view in pieces:
        _transform(track.points(), bounds, view, points, offsets[done:])
        done += len(bounds)
    return Clouds(points[: offsets[-1]], offsets, len(reels))


def _random_view(limits: Augmentation, mirror: bool, rng: np.random.Generator) -> View:
    angles = rng.uniform(-1, 1, 3) * [limits.yaw_rad, limits.tilt_rad, limits.tilt_rad / 2]
    sizes = np.exp(limits.scale * (rng.uniform(-1, 1) + rng.uniform(-0.5, 0.5, 3)))
    matrix = Rotation.from_euler("yxz", angles).as_matrix() * sizes * [-1 if mirror else 1, 1, 1]
    shift_m = rng.uniform(-1, 1, 3) * limits.shift_m + roi_jitter(limits.roi_jitter_m, rng)
    bend = rng.uniform(-1, 1, (2, 3)) * limits.reach * [[0.7, 1, 0.7], [2, 2, 0]]
    return View(
        bend.astype(np.float32),
        matrix.astype(np.float32),
        shift_m.astype(np.float32),
        lowest_m=rng.uniform(0.55, 1.3) if rng.random() < limits.hidden_legs_share else np.inf,
        kept_share=1 - limits.max_thinning * rng.random() ** 2,
    )


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _transform(
    source_mm: NDArray[np.int16],
    bounds: NDArray[np.int64],
    view: View,
    points: NDArray[np.float32],
    offsets: NDArray[np.int64],
) -> None:
    """Append the clouds at `bounds` to `points`, from row `offsets[0]`, and fill in the next offsets."""
    bend, matrix, shift_m, lowest_m, kept_share = view
    count = offsets[0]
    credit = 0.0
    for step in range(len(bounds)):
        for row in range(bounds[step, 0], bounds[step, 1]):
            credit += kept_share
            if credit < 1:
                continue
            credit -= 1
            x, y, z = source_mm[row, 0] * 0.001, source_mm[row, 1] * 0.001, source_mm[row, 2] * 0.001
            outside_m = min(max(np.sqrt(x * x + z * z) - TORSO_RADIUS_M, 0), 0.45)
            x += outside_m * (bend[0, 0] + bend[1, 0] * x)
            y += outside_m * (bend[0, 1] + bend[1, 1] * min(y - CHEST_BELOW_HEAD_M, 0.5))
            z += outside_m * bend[0, 2]
            for axis in range(3):
                points[count, axis] = (
                    matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + shift_m[axis]
                )
            count += points[count, 1] < lowest_m
        offsets[step + 1] = count
