"""Looking along any ray, so that the rest of the package need not know the lens."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.scene.kernel import Singles, kernel
from sensors.calibration import Calibration
from sensors.frame import Frame

MAX_FOCAL_PX = 400.0  # a finer table would only miss the processor's cache more often
OUT_OF_VIEW = -1.0
NOISE_M = 0.04
NOISE_PER_M2 = 0.004  # a Kinect v1's steps grow with the square of the distance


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


@kernel
def noise_m(distance_m: float) -> float:
    """Two readings that differ by less are of the same surface."""
    return NOISE_M + NOISE_PER_M2 * distance_m**2


@kernel
def pixels_towards(sight: Sight, places: Singles) -> NDArray[np.int32]:
    """The index of the pixel that sees each camera-frame place (3, n), or -1.

    Arithmetic and look-ups have a loop each: one vectorises, and the other waits for many reads at once.
    """
    xs, ys, zs = places[0], places[1], places[2]
    focal, cx, cy = np.float32(sight.focal), np.float32(sight.cx + 0.5), np.float32(sight.cy + 0.5)
    rows, columns = np.float32(sight.pixel.shape[0]), np.float32(sight.pixel.shape[1])
    pixels, table = np.empty(len(zs), np.int32), sight.pixel.ravel()
    for at in range(len(zs)):
        scale = focal / zs[at]
        column, row = np.floor(xs[at] * scale + cx), np.floor(ys[at] * scale + cy)
        inside = (zs[at] >= np.float32(0.01)) & (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        pixels[at] = np.int32(row) * np.int32(columns) + np.int32(column) if inside else -1
    for at in range(len(zs)):
        if pixels[at] >= 0:
            pixels[at] = table[pixels[at]]
    return pixels


@kernel
def depths_at(sight: Sight, pixels: NDArray[np.int32]) -> Singles:
    """Metres: 0 for no reading, or OUT_OF_VIEW."""
    depths_m, depth_mm = np.empty(len(pixels), np.float32), sight.depth_mm
    for at in range(len(pixels)):
        pixel = pixels[at]
        depths_m[at] = np.float32(depth_mm[pixel]) * np.float32(0.001) if pixel >= 0 else OUT_OF_VIEW
    return depths_m


@kernel
def depths_towards(sight: Sight, places: Singles) -> Singles:
    return depths_at(sight, pixels_towards(sight, places))


@kernel
def even_rays(sight: Sight, step_px: float) -> Singles:
    """(3, rows, columns): rays (x, y, 1) that cover the view."""
    rows, columns = int(sight.pixel.shape[0] / step_px + 0.5), int(sight.pixel.shape[1] / step_px + 0.5)
    rays = np.ones((3, rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            rays[0, row, column] = ((column + 0.5) * step_px - sight.cx) / sight.focal
            rays[1, row, column] = ((row + 0.5) * step_px - sight.cy) / sight.focal
    return rays
