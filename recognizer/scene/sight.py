"""Looking along any ray, so that the rest of the package need not know the lens."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.scene.kernel import helper
from sensors.calibration import Calibration
from sensors.frame import Frame

Floats = NDArray[np.float64]

MAX_FOCAL_PX = 400.0  # a finer table would only miss the processor's cache more often
OUT_OF_VIEW = -1.0


class Sight(NamedTuple):
    """A depth image behind an ideal pinhole of focal length `focal`, centred on (`cx`, `cy`)."""

    depth_mm: NDArray[np.uint16]
    """The frame's pixels, flattened."""
    pixel: NDArray[np.int32]
    """(rows, columns) of the pinhole image: an index into `depth_mm`, or -1."""
    focal: float
    cx: float
    cy: float


def sight_of(frame: Frame) -> Sight:
    return Sight(frame.depth_mm.reshape(-1), *_pinhole(frame.calibration))


@lru_cache(maxsize=16)
def _pinhole(lens: Calibration) -> tuple[NDArray[np.int32], float, float, float]:
    focal = min(float(lens.fx), MAX_FOCAL_PX)
    seen_x, seen_y = (rays[lens.valid] for rays in lens.rays)
    x, y = np.meshgrid(
        *(np.arange(seen.min(), seen.max() + 0.5 / focal, 1 / focal) for seen in (seen_x, seen_y))
    )
    column, row = (np.rint(at).astype(np.int32) for at in lens.project(x, y))
    inside = (column >= 0) & (column < lens.width) & (row >= 0) & (row < lens.height)
    pixel = np.where(inside, row * lens.width + column, 0)
    # A distorted lens folds rays from beyond its field back into the image.
    ray_x, ray_y = lens.rays.reshape(2, -1)[:, pixel]
    inside &= lens.valid.reshape(-1)[pixel] & (np.hypot(ray_x - x, ray_y - y) < 8 / focal)
    return np.where(inside, pixel, -1), focal, float(-x[0, 0] * focal), float(-y[0, 0] * focal)


@helper
def pixel_towards(sight: Sight, x: float, y: float, z: float) -> int:
    """The index of the pixel that sees the camera-frame point (x, y, z), or -1."""
    if z < 0.01:
        return -1
    scale = sight.focal / z
    column, row = x * scale + sight.cx + 0.5, y * scale + sight.cy + 0.5
    if 0 <= row < sight.pixel.shape[0] and 0 <= column < sight.pixel.shape[1]:
        return int(sight.pixel[int(row), int(column)])
    return -1


@helper
def depth_towards(sight: Sight, x: float, y: float, z: float) -> float:
    """Metres measured in the direction of a camera-frame point: 0 for no reading, or OUT_OF_VIEW."""
    pixel = pixel_towards(sight, x, y, z)
    return OUT_OF_VIEW if pixel < 0 else float(sight.depth_mm[pixel] * 0.001)
