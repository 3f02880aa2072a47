"""The lens model: which ray each pixel looks along."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.errors import SourceError

type Floats = NDArray[np.float64]

NEWTON_STEPS = 5
MAX_RESIDUAL_PX = 0.001
PIXELS_AT_ONCE = 8192
"""Solving for this many rays at a time keeps every temporary array in the processor's cache."""

MAX_SIDE_PX = 4096
MIN_FOCAL_PX, MAX_FOCAL_PX = 1, 100_000


class Distortion(NamedTuple):
    """Brown-Conrady coefficients: a rational radial term and two tangential ones."""

    k1: float = 0.0
    k2: float = 0.0
    k3: float = 0.0
    k4: float = 0.0
    k5: float = 0.0
    k6: float = 0.0
    p1: float = 0.0
    p2: float = 0.0

    def radial(self, r2: Floats) -> tuple[Floats, Floats]:
        """The radial factor at squared radius `r2`, and its derivative."""
        above = 1 + r2 * (self.k1 + r2 * (self.k2 + r2 * self.k3))
        below = 1 + r2 * (self.k4 + r2 * (self.k5 + r2 * self.k6))
        above_slope = self.k1 + r2 * (2 * self.k2 + 3 * r2 * self.k3)
        below_slope = self.k4 + r2 * (2 * self.k5 + 3 * r2 * self.k6)
        return above / below, (above_slope * below - above * below_slope) / below**2

    def apply(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Where the lens bends the ray (x, y, 1)."""
        r2 = x * x + y * y
        factor, _ = self.radial(r2)
        return (
            x * factor + self.p2 * (r2 + 2 * x * x) + 2 * self.p1 * x * y,
            y * factor + self.p1 * (r2 + 2 * y * y) + 2 * self.p2 * x * y,
        )

    def undo(self, bent_x: Floats, bent_y: Floats) -> tuple[Floats, Floats]:
        """The inverse of `apply`, by Newton's method."""
        factor, _ = self.radial(bent_x**2 + bent_y**2)
        x, y = bent_x / factor, bent_y / factor
        for _step in range(NEWTON_STEPS):
            factor, slope = self.radial(x * x + y * y)
            dxx = factor + 2 * x * x * slope + 6 * self.p2 * x + 2 * self.p1 * y
            dyy = factor + 2 * y * y * slope + 6 * self.p1 * y + 2 * self.p2 * x
            dxy = 2 * (x * y * slope + self.p1 * x + self.p2 * y)
            at_x, at_y = self.apply(x, y)
            miss_x, miss_y = bent_x - at_x, bent_y - at_y
            determinant = dxx * dyy - dxy * dxy
            x = x + (dyy * miss_x - dxy * miss_y) / determinant
            y = y + (dxx * miss_y - dxy * miss_x) / determinant
        return x, y


@dataclass(frozen=True)
class Calibration:
    """A depth camera in one mode. Pixel centres lie on whole coordinates."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: Distortion = field(default_factory=Distortion)
    max_radius: float = math.inf
    """Rays (x, y, 1) further than this from the axis lie outside the calibrated field."""
    azure_mode: str | None = None
    azure_json: bytes | None = field(default=None, repr=False)
    """An Azure Kinect's factory calibration, kept unchanged for the SDK to read from recordings."""

    def __post_init__(self) -> None:
        if not all(1 <= side <= MAX_SIDE_PX for side in (self.width, self.height)):
            raise SourceError(
                f"A depth image cannot be {self.width}x{self.height}: "
                f"each side must be 1 to {MAX_SIDE_PX} pixels."
            )
        if not all(MIN_FOCAL_PX <= focal <= MAX_FOCAL_PX for focal in (self.fx, self.fy)):
            raise SourceError(
                f"The calibration's focal lengths are {self.fx:g} and {self.fy:g}: "
                f"they must be in pixels, from {MIN_FOCAL_PX} to {MAX_FOCAL_PX:,}."
            )
        if not all(abs(centre) <= MAX_SIDE_PX for centre in (self.cx, self.cy)):
            raise SourceError(
                f"The calibration's centre is ({self.cx:g}, {self.cy:g}): "
                "it must be in pixels, in or near the image."
            )
        if not all(map(math.isfinite, self.distortion)) or not self.max_radius > 0:
            raise SourceError(
                "The calibration is damaged: its distortion or its field of view makes no sense."
            )

    @property
    def rays(self) -> NDArray[np.float32]:
        """(2, height, width): a pixel at depth z is the point (x z, y z, z). Zero where not `valid`."""
        return _ray_table(self)[0]

    @property
    def valid(self) -> NDArray[np.bool_]:
        """(height, width): the pixels that have a ray."""
        return _ray_table(self)[1]

    def project(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The pixel column and row that see the ray (x, y, 1)."""
        bent_x, bent_y = self.distortion.apply(x, y)
        return bent_x * self.fx + self.cx, bent_y * self.fy + self.cy


@lru_cache(maxsize=8)
def _ray_table(lens: Calibration) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    rays = np.zeros((2, lens.height, lens.width), np.float32)
    valid = np.zeros((lens.height, lens.width), np.bool_)
    rows_at_once = PIXELS_AT_ONCE // lens.width
    for top in range(0, lens.height, rows_at_once):
        band = slice(top, min(top + rows_at_once, lens.height))
        row, column = np.mgrid[band, : lens.width].astype(np.float64)
        x, y = (column - lens.cx) / lens.fx, (row - lens.cy) / lens.fy
        with np.errstate(all="ignore"):  # the corners of a wide lens have no solution
            if any(lens.distortion):
                x, y = lens.distortion.undo(x, y)
            at_column, at_row = lens.project(x, y)
            solved = (at_column - column) ** 2 + (at_row - row) ** 2 <= MAX_RESIDUAL_PX**2
            valid[band] = solved & (np.sqrt(x * x + y * y) <= lens.max_radius)
        rays[:, band] = np.where(valid[band], [x, y], 0)
    rays.flags.writeable = valid.flags.writeable = False
    return rays, valid
