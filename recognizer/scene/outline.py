"""The space that one person takes up: for each cell of their patch, the range of relief that is theirs.

The ranges spill into the free space around the body and stop short of everything else. So they pick out
fingers that fall between cells, and still fit the next frame.
"""

import itertools
import math
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.relief import BODY, REACH_M
from recognizer.scene.kernel import helper, kernel
from recognizer.scene.level import Level
from recognizer.scene.patch import cell_at, on_patch, patch_frames
from recognizer.scene.sight import Floats, Sight, pixel_towards
from sensors.frame import Frame

Ranges = NDArray[np.int8]
"""(rows, columns, 2): the nearest and farthest relief, in centimetres."""

Ball = tuple[ArrayLike, float]
"""A centre in the room frame, and a radius."""

CUBE = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
SPILL_CELLS = 3  # a fast hand moves this far between two frames
SPILL_M = 0.2
CLEARANCE_M = 0.08
SAME_SURFACE_M = 0.05
FLOOR_CLEARANCE_M = 0.035


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    anchor: Floats
    """The patch's anchor in the camera's frame."""
    down: Floats
    packed: bytes
    """Compressed Ranges: a replay keeps one outline for every person and step."""

    @classmethod
    def around(
        cls, anchor: Floats, down: Floats, relief: NDArray[np.float32], body: NDArray[np.bool_]
    ) -> Self:
        """The outline of the cells `body` in the patch `relief`."""
        return cls(anchor, down, zlib.compress(_ranges(relief, body).tobytes(), 1))

    def paint(self, frame: Frame, sight: Sight, level: Level, image: NDArray[np.uint16], track: int) -> None:
        """Write `track` into the person's pixels of `image` that are still 0."""
        (axes,), (origin,) = patch_frames(self.anchor[None], self.down)
        rays = frame.calibration.rays.reshape(2, -1)
        _paint(sight, rays, self._unpack(), axes, origin, _floor(level), image, track)

    def points(
        self, sight: Sight, level: Level, pitch_m: float, ball: Ball | None = None
    ) -> NDArray[np.float32]:
        """(points, 3) in the room frame, one for every `pitch_m` of the patch."""
        (axes,), (origin,) = patch_frames(self.anchor[None], self.down)
        ranges = self._unpack()
        left, right, top, bottom = _extent(ranges)
        if ball is not None:  # look only where the ball's bounding cube covers the patch
            centre, radius_m = np.asarray(ball[0], np.float64), ball[1]
            corners = axes @ (centre @ level.rotation) + radius_m * CUBE
            seen = corners[:, :2] * (origin[2] / np.maximum(corners[:, 2:], 0.01)) - origin[:2]
            left, top = np.maximum(seen.min(axis=0), (left, top))
            right, bottom = np.minimum(seen.max(axis=0), (right, bottom))
        asides = np.arange(left + pitch_m / 2, right, pitch_m)
        belows = np.arange(top + pitch_m / 2, bottom, pitch_m)
        points = _points(sight, ranges, axes, origin, asides, belows, _floor(level), level.rotation)
        if ball is None:
            return points
        offsets = points - centre.astype(np.float32)
        return points.compress(np.einsum("ij,ij->i", offsets, offsets) <= radius_m**2, axis=0)

    def _unpack(self) -> Ranges:
        return np.frombuffer(zlib.decompress(self.packed), np.int8).reshape(BODY.rows, BODY.columns, 2)


def _floor(level: Level) -> float:
    return math.inf if level.floor_y is None else level.floor_y


@kernel
def _ranges(relief: NDArray[np.float32], body: NDArray[np.bool_]) -> Ranges:
    rows, columns = relief.shape
    near, far = np.full((rows, columns), np.inf), np.full((rows, columns), -np.inf)
    closest, gap = np.zeros((rows, columns)), np.full((rows, columns), 99)
    for row in range(rows):
        for column in range(columns):
            if not body[row, column]:
                continue
            own = relief[row, column]
            for r in range(max(row - SPILL_CELLS, 0), min(row + SPILL_CELLS + 1, rows)):
                for c in range(max(column - SPILL_CELLS, 0), min(column + SPILL_CELLS + 1, columns)):
                    near[r, c], far[r, c] = min(near[r, c], own - SPILL_M), max(far[r, c], own + SPILL_M)
                    apart = (r - row) ** 2 + (c - column) ** 2
                    if apart < gap[r, c]:
                        gap[r, c], closest[r, c] = apart, own
    ranges = np.empty((rows, columns, 2), np.int8)
    ranges[:, :, 0], ranges[:, :, 1] = 127, -127
    for row in range(rows):
        for column in range(columns):
            low, high, own = near[row, column], far[row, column], closest[row, column]
            if low > high:
                continue
            for r in range(max(row - 1, 0), min(row + 2, rows)):
                for c in range(max(column - 1, 0), min(column + 2, columns)):
                    other = relief[r, c]
                    if body[r, c] or abs(other) >= np.float32(REACH_M):
                        continue
                    step = abs(other - own)
                    if step < SAME_SURFACE_M:  # they touch: only the cell's own label can tell
                        if not body[row, column]:
                            high = -np.inf
                        continue
                    clearance = min(CLEARANCE_M, step / 2) if gap[row, column] <= 2 else CLEARANCE_M
                    if other > own:
                        high = min(high, other - clearance)
                    else:
                        low = max(low, other + clearance)
            if low <= high:
                ranges[row, column, 0] = round(100 * max(low, -REACH_M))
                ranges[row, column, 1] = round(100 * min(high, REACH_M))
    return ranges


@kernel
def _extent(ranges: Ranges) -> tuple[float, float, float, float]:
    """Left, right, top and bottom of the cells in use, in metres from the anchor."""
    left, right, top, bottom = BODY.columns, 0, BODY.rows, 0
    for row in range(BODY.rows):
        for column in range(BODY.columns):
            if ranges[row, column, 0] <= ranges[row, column, 1]:
                left, right = min(left, column), max(right, column + 1)
                top, bottom = min(top, row), max(bottom, row + 1)
    return (
        (left - BODY.columns / 2) * BODY.pitch_m,
        (right - BODY.columns / 2) * BODY.pitch_m,
        (top - BODY.rows_above) * BODY.pitch_m,
        (bottom - BODY.rows_above) * BODY.pitch_m,
    )


@helper
def _holds(ranges: Ranges, aside: float, below: float, relief: float) -> bool:
    row, column = cell_at(BODY, aside, below)
    return bool(row >= 0 and ranges[row, column, 0] <= 100 * relief <= ranges[row, column, 1])


@kernel
def _points(
    sight: Sight,
    ranges: Ranges,
    axes: Floats,
    origin: Floats,
    asides: Floats,
    belows: Floats,
    floor_y: float,
    rotation: Floats,
) -> NDArray[np.float32]:
    points = np.empty((len(asides) * len(belows), 3), np.float32)
    count = 0
    for below in belows:
        for aside in asides:
            x, y, z = on_patch(axes, origin, aside, below)
            pixel = pixel_towards(sight, x, y, z)
            if pixel < 0 or sight.depth_mm[pixel] == 0:
                continue
            scale = sight.depth_mm[pixel] * 0.001 / z
            if _holds(ranges, aside, below, origin[2] * (scale - 1)):
                for k in range(3):
                    points[count, k] = scale * (rotation[k, 0] * x + rotation[k, 1] * y + rotation[k, 2] * z)
                count += abs(points[count, 1] - floor_y) > FLOOR_CLEARANCE_M
    return points[:count]


@kernel
def _pixel_box(
    sight: Sight, ranges: Ranges, axes: Floats, origin: Floats, width: int
) -> tuple[int, int, int, int]:
    """First and last row and column of the image that the outline can cover."""
    left, right, top, bottom = _extent(ranges)
    first_row, last_row, first_column, last_column = len(sight.depth_mm) // width, -1, width, -1
    for below in np.arange(top, bottom + BODY.pitch_m / 2, BODY.pitch_m):
        for aside in np.arange(left, right + BODY.pitch_m / 2, BODY.pitch_m):
            x, y, z = on_patch(axes, origin, aside, below)
            pixel = pixel_towards(sight, x, y, z)
            if pixel >= 0:
                row, column = divmod(pixel, width)
                # The view may end between two cells.
                cell = int(2 * BODY.pitch_m * width / origin[2])
                first_row, last_row = min(first_row, row - cell), max(last_row, row + cell)
                first_column, last_column = min(first_column, column - cell), max(last_column, column + cell)
    return first_row, last_row, first_column, last_column


@kernel
def _paint(
    sight: Sight,
    rays: NDArray[np.float32],
    ranges: Ranges,
    axes: Floats,
    origin: Floats,
    floor_y: float,
    image: NDArray[np.uint16],
    track: int,
) -> None:
    height, width = image.shape
    first_row, last_row, first_column, last_column = _pixel_box(sight, ranges, axes, origin, width)
    for row in range(max(first_row, 0), min(last_row + 1, height)):
        for column in range(max(first_column, 0), min(last_column + 1, width)):
            pixel = row * width + column
            z, x, y = sight.depth_mm[pixel] * 0.001, rays[0, pixel], rays[1, pixel]
            ahead = axes[2, 0] * x + axes[2, 1] * y + axes[2, 2]
            relief = z * ahead - origin[2]
            if z == 0 or ahead <= 0 or abs(relief) > REACH_M or image[row, column]:
                continue
            right = axes[0, 0] * x + axes[0, 1] * y + axes[0, 2]
            down = axes[1, 0] * x + axes[1, 1] * y + axes[1, 2]
            scale = origin[2] / ahead
            off_floor = abs(z * down - floor_y) > FLOOR_CLEARANCE_M
            if off_floor and _holds(ranges, right * scale - origin[0], down * scale - origin[1], relief):
                image[row, column] = track
