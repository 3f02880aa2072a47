"""A depth frame as shaded, coloured points, few enough for software OpenGL to draw 30 times a second.

Display frame: the room frame in a mirror, with z up as pyqtgraph wants it. The origin is the camera.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.window.state.palette import Rgb
from sensors.frame import Frame

PEOPLE_POINTS = 30_000
ROOM_POINTS = 24_000

_PERSON_SPLAT = 1.75  # discs wider than the diagonal of their cell leave no gaps in a body
_ROOM_SPLAT = 0.8
_NORMAL_SPAN_M = 0.02  # slopes over a shorter span show the sensor's noise, not the shape
_EDGE_M = 0.09
_LIGHT = (0.42, -0.55, -0.72)  # towards the lamp, in the camera's frame: above the viewer's left shoulder
_ROOM_TINT = (0.30, 0.35, 0.44)
_FADE_M = 9.0

type Floats = NDArray[np.float32]


class Body(NamedTuple):
    track: int
    colour: Rgb
    centre: tuple[float, float, float]
    """Display frame."""


class Cloud(NamedTuple):
    positions: Floats
    """(points, 3), display frame."""
    colours: Floats
    """(points, 4)."""
    sizes_m: Floats
    """(points,)."""
    heights_m: Floats
    """(bodies, 2): the display z of each body's lowest point and of the top of its head."""


def shade(
    frame: Frame, tracks: NDArray[np.uint16], bodies: Sequence[Body], to_display: Floats, ceiling_m: float
) -> Cloud:
    """`tracks` is (height, width), `to_display` (3, 3) from the camera's frame.

    The room above `ceiling_m` is left out, as it would hide everything in a view from above.
    """
    numbers = np.array([body.track for body in bodies], np.uint16)
    colours = np.array([body.colour for body in bodies], np.float32).reshape(-1, 3)
    centres = np.array([body.centre for body in bodies], np.float32).reshape(-1, 3)
    rays = frame.calibration.rays
    return Cloud(*_shade(frame.depth_mm, rays, tracks, numbers, colours, centres, to_display, ceiling_m))


@njit(cache=True, nogil=True)
def _slope(before_mm: int, here_mm: int, after_mm: int) -> tuple[float, bool]:
    """Metres of depth from one sample to the next, and whether something nearer stands beside this one."""
    here = here_mm * 0.001
    back, on = here - before_mm * 0.001, after_mm * 0.001 - here
    shadowed = (before_mm > 0 and back > _EDGE_M) or (after_mm > 0 and on < -_EDGE_M)
    if abs(back) < _EDGE_M and abs(on) < _EDGE_M:
        return (back + on) / 2, shadowed
    nearest = back if abs(back) < abs(on) else on
    return (nearest if abs(nearest) < _EDGE_M else 0.0), shadowed


@njit(cache=True, nogil=True)
def _brightness(depth_mm: NDArray[np.uint16], row: int, column: int, pixel_m: float, lanes: int) -> float:
    """Slopes are averaged over `lanes` neighbouring rows and columns on each side."""
    height, width = depth_mm.shape
    span = max(3, min(int(_NORMAL_SPAN_M / pixel_m + 0.5), 10))
    left, right = max(column - span, 0), min(column + span, width - 1)
    above, below = max(row - span, 0), min(row + span, height - 1)
    across = down = rim = 0.0
    for lane in range(-lanes, lanes + 1):
        r = min(max(row + lane * (span // 2), 0), height - 1)
        c = min(max(column + lane * (span // 2), 0), width - 1)
        slope_across, beside = _slope(depth_mm[r, left], depth_mm[r, column], depth_mm[r, right])
        slope_down, under = _slope(depth_mm[above, c], depth_mm[row, c], depth_mm[below, c])
        across, down, rim = across + slope_across, down + slope_down, rim + (beside or under)
    count = 2 * lanes + 1
    run = count * span * pixel_m
    lit = (across * _LIGHT[0] + down * _LIGHT[1] - run * _LIGHT[2]) / math.sqrt(across**2 + down**2 + run**2)
    # A dark rim behind whatever is nearer sets a hand apart from the chest behind it.
    return (0.32 + 0.68 * max(lit, 0.0)) * (1 - 0.35 * rim / count)


@njit(cache=True, nogil=True)
def _shade(
    depth_mm: NDArray[np.uint16],
    rays: Floats,
    tracks: NDArray[np.uint16],
    numbers: NDArray[np.uint16],
    colours: Floats,
    centres: Floats,
    to_display: Floats,
    ceiling_m: float,
) -> tuple[Floats, Floats, Floats, Floats]:
    height, width = depth_mm.shape
    readings = on_people = 0
    for row in range(height):
        for column in range(width):
            readings += depth_mm[row, column] > 0
            on_people += tracks[row, column] > 0
    people_stride = max(1, math.ceil(math.sqrt(on_people / PEOPLE_POINTS)))
    room_stride = max(1, math.ceil(math.sqrt(max(readings - on_people, 0) / ROOM_POINTS)))

    capacity = 2 * (PEOPLE_POINTS + ROOM_POINTS)
    positions = np.empty((capacity, 3), np.float32)
    shades = np.empty((capacity, 4), np.float32)
    sizes_m = np.empty(capacity, np.float32)
    heights_m = np.empty((len(numbers), 2), np.float32)
    for body in range(len(numbers)):
        heights_m[body, 0] = heights_m[body, 1] = centres[body, 2]

    count = 0
    for people in (True, False):
        stride = people_stride if people else room_stride
        for row in range(0, height - 1, stride):
            for column in range(0, width - 1, stride):
                if (tracks[row, column] > 0) != people or depth_mm[row, column] == 0 or count == capacity:
                    continue
                ray_x, ray_y = rays[0, row, column], rays[1, row, column]
                spread = max(rays[0, row, column + 1] - ray_x, rays[1, row + 1, column] - ray_y)
                if not 0 < spread < 0.05 or (ray_x == 0 and ray_y == 0):  # at or beyond the lens's rim
                    continue
                z = depth_mm[row, column] * 0.001
                for axis in range(3):
                    turn = to_display[axis]
                    positions[count, axis] = (turn[0] * ray_x + turn[1] * ray_y + turn[2]) * z
                x, away, up = positions[count, 0], positions[count, 1], positions[count, 2]
                if not people and up > ceiling_m:
                    continue
                light = _brightness(depth_mm, row, column, spread * z, 1 if people else 0)
                body = 0
                while body < len(numbers) and numbers[body] != tracks[row, column]:
                    body += 1
                if body < len(numbers):
                    reach = min(max((centres[body, 1] - away - 0.12) * 0.9, 0.0), 0.3)  # hands glow
                    for channel in range(3):
                        shades[count, channel] = (light + reach) * colours[body, channel] + reach * light / 2
                    heights_m[body, 0] = min(heights_m[body, 0], up)
                    if abs(x - centres[body, 0]) < 0.12:  # so that a raised arm is not the head
                        heights_m[body, 1] = max(heights_m[body, 1], up)
                else:
                    for channel in range(3):
                        shades[count, channel] = _ROOM_TINT[channel] * (0.3 + light * max(1 - z / _FADE_M, 0))
                shades[count, 3] = 1
                sizes_m[count] = spread * z * stride * (_PERSON_SPLAT if people else _ROOM_SPLAT)
                count += 1
    return positions[:count], shades[:count], sizes_m[:count], heights_m
