"""Keeps each person's region of interest on their head, without looking ahead."""

import math
from collections.abc import Sequence

import numpy as np

from recognizer.scene.kernel import Singles, kernel
from recognizer.scene.ranks import median, nth_smallest

POINT_PITCH_M = 0.02
HEAD_AREA_M2 = 0.022
"""How much of a body lies above the anchor: half a head, and more than a raised hand."""
FOLLOW_S = 0.8
MAX_LAG_M = 0.25
THINNING = 3


class Anchor:
    """The body frame of `Clouds`. It follows slowly, so that a gesture moves an arm, not the grid."""

    def __init__(self) -> None:
        self.position = np.zeros(3, np.float32)
        self.turn = np.eye(3, dtype=np.float32)
        """body = (room - position) @ turn"""

    def follow(self, people: Sequence[Singles], elapsed_s: float) -> Singles:
        """Move towards these people's room-frame points, and return them in the body frame.

        After an infinite time the anchor is right on them.
        """
        heads = [_head(points) for points in people]
        x, y, z = (sum(axis) / len(heads) for axis in zip(*heads, strict=True))
        self.position, self.turn = _moved(self.position, (x, y, z), math.exp(-elapsed_s / FOLLOW_S))
        return _in_body_frame(
            people[0] if len(people) == 1 else np.concatenate(people), self.position, self.turn
        )


@kernel
def _moved(position: Singles, head: tuple[float, float, float], lag_kept: float) -> tuple[Singles, Singles]:
    moved, turn = np.empty(3, np.float32), np.zeros((3, 3), np.float32)
    for axis in range(3):
        moved[axis] = head[axis] + min(max((position[axis] - head[axis]) * lag_kept, -MAX_LAG_M), MAX_LAG_M)
    # Turning the line of sight onto z makes a person at the image's edge look like one in its middle.
    bearing = math.atan2(moved[0], moved[2])
    cos, sin = math.cos(bearing), math.sin(bearing)
    turn[0, 0], turn[0, 2], turn[1, 1], turn[2, 0], turn[2, 2] = cos, sin, 1, -sin, cos
    return moved, turn


@kernel
def _in_body_frame(points: Singles, position: Singles, turn: Singles) -> Singles:
    body, (cos, sin) = np.empty_like(points), (turn[0, 0], turn[0, 2])
    at_x, at_y, at_z = position[0], position[1], position[2]
    for n in range(len(points)):
        x, y, z = points[n, 0] - at_x, points[n, 1] - at_y, points[n, 2] - at_z
        body[n, 0], body[n, 1], body[n, 2] = x * cos - z * sin, y, x * sin + z * cos
    return body


@kernel
def _head(points: Singles) -> tuple[float, float, float]:
    """The height of the head, above the middle of the chest."""
    x, y, z = points[::THINNING, 0].copy(), points[::THINNING, 1].copy(), points[::THINNING, 2].copy()
    middle_x, middle_z, apart_m = np.float32(median(x)), np.float32(median(z)), np.empty_like(x)
    for n in range(len(x)):
        apart_m[n] = np.sqrt((x[n] - middle_x) ** 2 + (np.float32(0.5) * (z[n] - middle_z)) ** 2)
    column = y[apart_m <= max(0.22, nth_smallest(apart_m, 0) + 0.001)]
    height = nth_smallest(column, min(int(HEAD_AREA_M2 / POINT_PITCH_M**2 / THINNING), len(column) - 1))
    chest = (y >= height) & (y < height + 0.65)
    return median(x[chest]), height, median(z[chest])
