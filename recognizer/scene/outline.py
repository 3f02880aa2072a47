"""The space that one person takes up, and the points and pixels of a frame that lie in it."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.relief import BODY, REACH_M
from recognizer.scene.kernel import Floats, Singles, kernel
from recognizer.scene.level import Level
from recognizer.scene.patch import lattice, on_patches
from recognizer.scene.ranges import Ranges, ranges_of
from recognizer.scene.ranks import median
from recognizer.scene.sight import Sight, depths_towards, pixels_towards
from recognizer.scene.sighting import Sighting
from sensors.frame import Frame

type Ball = tuple[ArrayLike, float]
"""A centre in the room frame, and a radius."""

EVERYWHERE = (0.0, 0.0, 0.0, math.inf)
CENTRE_PITCH_M = 0.05
FLOOR_CLEARANCE_M = 0.035


class Outline(NamedTuple):
    axes: Floats
    origin: Floats
    """As `patch_frames` gives them."""
    ranges: Ranges
    """Of a box around the body alone: a replay keeps one outline for every person and step."""
    left_m: float
    top_m: float
    """The box's corner on the patch."""

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        ranges, row, column = ranges_of(sighting.relief, sighting.claims)
        left_m, top_m = (column - BODY.columns / 2) * BODY.pitch_m, (row - BODY.rows_above) * BODY.pitch_m
        return cls(sighting.axes, sighting.origin, ranges, left_m, top_m)

    def paint(self, frame: Frame, sight: Sight, level: Level, image: NDArray[np.uint16], track: int) -> None:
        """Write `track` into the person's pixels of `image` that are still 0."""
        _paint(self, sight, frame.calibration.rays.reshape(2, -1), _floor(level), image, track)

    def points(self, sight: Sight, level: Level, pitch_m: float, ball: Ball | None = None) -> Singles:
        """(points, 3) in the room frame, one for every `pitch_m` of the patch."""
        within = EVERYWHERE if ball is None else (*np.asarray(ball[0], float).tolist(), float(ball[1]))
        return _points(self, sight, level.rotation, _floor(level), pitch_m, within)

    def centre(self, sight: Sight, level: Level) -> tuple[float, float, float] | None:
        """The median of the points, if there are any."""
        points = self.points(sight, level, CENTRE_PITCH_M)
        return _medians(points) if len(points) else None


def _floor(level: Level) -> float:
    return math.inf if level.floor_y is None else level.floor_y


@kernel
def _medians(points: Singles) -> tuple[float, float, float]:
    return median(points[:, 0].copy()), median(points[:, 1].copy()), median(points[:, 2].copy())


@kernel
def _extent(outline: Outline, rotation: Floats, ball: tuple[float, ...]) -> tuple[float, float, float, float]:
    """Left, right, top and bottom on the patch of what both the box and the ball's bounding cube cover."""
    rows, columns, _ = outline.ranges.shape
    left, top = outline.left_m, outline.top_m
    right, bottom, radius = left + columns * BODY.pitch_m, top + rows * BODY.pitch_m, ball[3]
    if radius == math.inf:
        return left, right, top, bottom
    centre = np.zeros(3)
    for axis in range(3):
        for k in range(3):
            in_camera = ball[0] * rotation[0, k] + ball[1] * rotation[1, k] + ball[2] * rotation[2, k]
            centre[axis] += outline.axes[axis, k] * in_camera
    x, y, z, drop, distance = centre[0], centre[1], centre[2], outline.origin[1], outline.origin[2]
    near, far = distance / max(z - radius, 0.01), distance / max(z + radius, 0.01)
    return (
        max(left, min((x - radius) * near, (x - radius) * far)),
        min(right, max((x + radius) * near, (x + radius) * far)),
        max(top, min((y - radius) * near, (y - radius) * far) - drop),
        min(bottom, max((y + radius) * near, (y + radius) * far) - drop),
    )


@kernel
def _points(
    outline: Outline, sight: Sight, rotation: Floats, floor_y: float, pitch_m: float, ball: tuple[float, ...]
) -> Singles:
    left, right, top, bottom = _extent(outline, rotation, ball)
    rows, columns = max(int((bottom - top) / pitch_m + 0.5), 0), max(int((right - left) / pitch_m + 0.5), 0)
    spots = lattice(left, top, rows, columns, pitch_m)
    places = on_patches(outline.axes.reshape(1, 3, 3), outline.origin.reshape(1, 3), spots)
    scales, distance_cm = depths_towards(sight, places), np.float32(100 * outline.origin[2])
    for spot in range(len(scales)):
        scales[spot] /= places[2, spot]

    ranges, turn = outline.ranges, rotation.astype(np.float32)
    cell_rows = _cells_under(top - outline.top_m, rows, pitch_m, ranges.shape[0])
    cell_columns = _cells_under(left - outline.left_m, columns, pitch_m, ranges.shape[1])
    points, count = np.empty((len(scales), 3), np.float32), np.uint32(0)
    for row in range(rows):
        for column in range(columns):
            at, r, c = np.uint32(row * columns + column), cell_rows[row], cell_columns[column]
            scale = scales[at]
            if scale > 0 and ranges[r, c, 0] <= distance_cm * scale - distance_cm <= ranges[r, c, 1]:
                right_m, down_m, ahead_m = scale * places[0, at], scale * places[1, at], scale * places[2, at]
                x = turn[0, 0] * right_m + turn[0, 1] * down_m + turn[0, 2] * ahead_m
                y = turn[1, 0] * right_m + turn[1, 1] * down_m + turn[1, 2] * ahead_m
                z = turn[2, 0] * right_m + turn[2, 1] * down_m + turn[2, 2] * ahead_m
                points[count, 0], points[count, 1], points[count, 2] = x, y, z
                inside = (x - ball[0]) ** 2 + (y - ball[1]) ** 2 + (z - ball[2]) ** 2 <= ball[3] ** 2
                count = np.uint32(count + (inside & (abs(y - floor_y) > FLOOR_CLEARANCE_M)))
    return points[:count]


@kernel
def _cells_under(start_m: float, count: int, pitch_m: float, cells: int) -> NDArray[np.uint32]:
    """Along one side of a box, the cell that each spot of a lattice falls in."""
    under = np.empty(count, np.uint32)
    for spot in range(count):
        under[spot] = min(int((start_m + (spot + 0.5) * pitch_m) / BODY.pitch_m), cells - 1)
    return under


@kernel
def _pixel_box(outline: Outline, sight: Sight, width: int) -> tuple[int, int, int, int]:
    """First and last row and column of the image that the outline can cover."""
    rows, columns, _ = outline.ranges.shape
    half = BODY.pitch_m / 2
    corners = lattice(outline.left_m - half, outline.top_m - half, rows + 1, columns + 1, BODY.pitch_m)
    places = on_patches(outline.axes.reshape(1, 3, 3), outline.origin.reshape(1, 3), corners)
    margin = int(2 * BODY.pitch_m * width / outline.origin[2])  # the view may end between two cells
    first_row, last_row, first_column, last_column = len(sight.depth_mm) // width, -1, width, -1
    for pixel in pixels_towards(sight, places):
        if pixel >= 0:
            row, column = divmod(pixel, width)
            first_row, last_row = min(first_row, row - margin), max(last_row, row + margin)
            first_column, last_column = min(first_column, column - margin), max(last_column, column + margin)
    return first_row, last_row, first_column, last_column


@kernel
def _paint(
    outline: Outline, sight: Sight, rays: Singles, floor_y: float, image: NDArray[np.uint16], track: int
) -> None:
    (height, width), axes, origin, ranges = image.shape, outline.axes, outline.origin, outline.ranges
    first_row, last_row, first_column, last_column = _pixel_box(outline, sight, width)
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
            r = (down * scale - origin[1] - outline.top_m) / BODY.pitch_m
            c = (right * scale - outline.left_m) / BODY.pitch_m
            in_box = 0 <= r < ranges.shape[0] and 0 <= c < ranges.shape[1]
            off_floor = abs(z * down - floor_y) > FLOOR_CLEARANCE_M
            if (
                in_box
                and off_floor
                and ranges[int(r), int(c), 0] <= 100 * relief <= ranges[int(r), int(c), 1]
            ):
                image[row, column] = track
