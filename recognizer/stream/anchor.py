"""Keeps each person's region of interest on their head, without looking ahead."""

import math
from collections.abc import Sequence

import numba
import numpy as np
from numpy.typing import NDArray

POINT_PITCH_M = 0.02
HEAD_AREA_M2 = 0.022
"""How much of a body lies above the anchor: half a head, and more than a raised hand."""
FOLLOW_S = 0.8
MAX_LAG_M = 0.25


class Anchor:
    """The body frame of `Clouds`. It follows slowly, so that a gesture moves an arm, not the grid."""

    def __init__(self) -> None:
        self.position = np.zeros(3, np.float32)
        self.turn = np.eye(3, dtype=np.float32)
        """body = (room - position) @ turn"""

    def follow(self, people: Sequence[NDArray[np.float32]], elapsed_s: float) -> NDArray[np.float32]:
        """Move towards these people's room-frame points, and return them in the body frame.

        After an infinite time the anchor is right on them.
        """
        head = np.add.reduce([_head(points) for points in people]) / len(people)
        lag = (self.position - head) * math.exp(-elapsed_s / FOLLOW_S)
        self.position = head + lag.clip(-MAX_LAG_M, MAX_LAG_M)
        # Turning the line of sight onto z makes a person at the image's edge look like one in its middle.
        bearing = math.atan2(self.position[0], self.position[2])
        cos, sin = math.cos(bearing), math.sin(bearing)
        self.turn = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]], np.float32)
        return np.asarray((np.concatenate(people) - self.position) @ self.turn, np.float32)


@numba.njit(cache=True, nogil=True)
def _head(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """The height of the head, above the middle of the chest."""
    thinning = 3
    x, y, z = points[::thinning, 0], points[::thinning, 1], points[::thinning, 2]
    distance = np.hypot(x - np.median(x), 0.5 * (z - np.median(z)))
    column = y[distance <= max(0.22, distance.min())]
    rank = min(int(HEAD_AREA_M2 / POINT_PITCH_M**2 / thinning), len(column) - 1)
    height = np.partition(column, rank)[rank]
    chest = (y >= height) & (y < height + 0.65)
    return np.array([np.median(x[chest]), height, np.median(z[chest])], np.float32)
