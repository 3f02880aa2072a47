"""Medians and the like of a few hundred coordinates, ten times as fast as partitioning them."""

import numpy as np

from recognizer.scene.kernel import Singles, kernel

FARTHEST_M = 512.0
HALVINGS = 24


@kernel
def nth_smallest(values_m: Singles, rank: int) -> float:
    """At most 0.1 mm too low. Halving the range needs only counting, which vectorises; swapping does not."""
    low, span = np.float32(-FARTHEST_M), np.float32(2 * FARTHEST_M)
    for _ in range(HALVINGS):
        span *= np.float32(0.5)
        middle, below = low + span, np.int32(0)
        for index in range(len(values_m)):
            below = np.int32(below + (values_m[index] < middle))
        if below <= rank:
            low = middle
    return float(low)


@kernel
def median(values_m: Singles) -> float:
    return nth_smallest(values_m, len(values_m) // 2)
