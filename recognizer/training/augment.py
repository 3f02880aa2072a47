"""Shows a reel as another body, seen by another camera, would have given it."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from models.clouds import Clouds
from recognizer.training.reels import Reel


@dataclass(frozen=True)
class Augmentation:
    yaw_rad: float = 0.0
    tilt_rad: float = 0.0
    scale: float = 0.0
    """The largest change in size, as a logarithm; half as much again applies to each axis alone."""
    shift_m: float = 0.0
    roi_jitter_m: float = 0.0
    """The gesture paper's ROI jittering: half of all reels move by {0, a}^3 or {0, -a}^3."""
    hidden_legs_share: float = 0.0
    max_thinning: float = 0.0
    max_speed: float = 1.0


def roi_jitter(size_m: float, rng: np.random.Generator) -> NDArray[np.float64]:
    return np.asarray(rng.integers(2, size=3) * size_m * rng.choice([-1, 0, 0, 1]))


def clouds_of(
    reels: list[Reel], mirrored: list[bool], augmentation: Augmentation, rng: np.random.Generator
) -> Clouds:
    """Reels of equal length as one batch."""
    pieces = []
    for reel, mirror in zip(reels, mirrored, strict=True):
        view = _random_view(augmentation, mirror, rng)
        for number, (track, steps) in enumerate(reel.pieces):
            pieces.append((track, track.bounds[steps if number else np.r_[reel.step_before, steps]], view))
    points = np.empty((sum(np.diff(bounds).sum() for _, bounds, _ in pieces), 3), np.float32)
    offsets = np.zeros(1 + sum(len(bounds) for _, bounds, _ in pieces), np.int64)
    done = 0
    for track, bounds, view in pieces:
        _transform(track.points(), bounds, *view, points, offsets[done:])
        done += len(bounds)
    return Clouds(points[: offsets[-1]], offsets, len(reels))


def _random_view(
    limits: Augmentation, mirror: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32], float, float]:
    """A matrix from millimetres to metres, a shift, the lowest point seen and the share of points kept."""
    angles = rng.uniform(-1, 1, 3) * [limits.yaw_rad, limits.tilt_rad, limits.tilt_rad / 2]
    sizes = np.exp(limits.scale * (rng.uniform(-1, 1) + rng.uniform(-0.5, 0.5, 3)))
    matrix = Rotation.from_euler("yxz", angles).as_matrix() * sizes * [-1 if mirror else 1, 1, 1] / 1000
    shift = rng.uniform(-1, 1, 3) * limits.shift_m + roi_jitter(limits.roi_jitter_m, rng)
    lowest_m = rng.uniform(0.55, 1.3) if rng.random() < limits.hidden_legs_share else np.inf
    kept = 1 - limits.max_thinning * rng.random() ** 2
    return matrix.astype(np.float32), shift.astype(np.float32), lowest_m, kept


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _transform(
    source_mm: NDArray[np.int16],
    bounds: NDArray[np.int64],
    matrix: NDArray[np.float32],
    shift: NDArray[np.float32],
    lowest_m: float,
    kept: float,
    points: NDArray[np.float32],
    offsets: NDArray[np.int64],
) -> None:
    """Append the clouds at `bounds` to `points`, from row `offsets[0]`, and fill in the next offsets."""
    count = offsets[0]
    credit = 0.0
    for step in range(len(bounds)):
        for row in range(bounds[step, 0], bounds[step, 1]):
            credit += kept
            if credit >= 1:
                credit -= 1
                x, y, z = source_mm[row, 0], source_mm[row, 1], source_mm[row, 2]
                for axis in range(3):
                    moved = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z
                    points[count, axis] = moved + shift[axis]
                count += points[count, 1] < lowest_m
        offsets[step + 1] = count
