"""Finds the active hand in a body's cloud, for the fine region of interest."""

import numba
import numpy as np
from numpy.typing import NDArray

HAND_PITCH_M = 0.006
HAND_RADIUS_M = 0.13
PALM_RADIUS_M = 0.09


@numba.njit(cache=True, nogil=True)
def find_hand(body: NDArray[np.float32], last: NDArray[np.float32]) -> NDArray[np.float32]:
    """The middle of the hand that is held furthest out and highest, in the body frame.

    `last` is the answer of the step before: of two raised hands, the one already followed is kept.
    """
    best, tip = -np.inf, 0
    for index in range(len(body)):
        x, y, z = body[index]
        outside_m = np.sqrt(max(abs(x) - 0.2, 0) ** 2 + max(-z - 0.06, 0) ** 2 + max(-y - 0.16, 0) ** 2)
        if x * x + y * y + z * z < 0.15**2:  # the face
            outside_m = 0.0
        score = outside_m + min(outside_m / 0.1, 1) * 0.6 * (0.65 - y)
        if (x - last[0]) ** 2 + (y - last[1]) ** 2 + (z - last[2]) ** 2 < 0.2**2:
            score *= 1.2
        if score > best:
            best, tip = score, index
    total, count = np.zeros(3, np.float32), 0
    for index in range(len(body)):
        x, y, z = body[index]
        if (x - body[tip, 0]) ** 2 + (y - body[tip, 1]) ** 2 + (z - body[tip, 2]) ** 2 < PALM_RADIUS_M**2:
            total += body[index]
            count += 1
    return total / np.float32(count)
