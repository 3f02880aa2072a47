"""A body's movement without its looks: how its distance from fixed probes around it changes.

Such distances are a basis point set (Prokudin, Lassner and Romero, 2019). A hand that moves changes those
of all probes on its side, a little differently for each, and a wider or taller body changes none.
"""

import itertools

import numba
import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds

Singles = NDArray[np.float32]

PROBES: Singles = np.array(
    [
        (x, y, z)
        for x, y, z in itertools.product(
            (-1.2, -0.8, -0.4, 0, 0.4, 0.8, 1.2),
            (-0.8, -0.4, 0, 0.4, 0.8, 1.2, 1.6),
            (-1.2, -0.8, -0.4, 0, 0.5),
        )
    ],
    np.float32,
).T.copy()
"""(3, probes) in the frame of `Clouds`."""
PROBE_COUNT = PROBES.shape[1]
FARTHEST_M = 3.0
BRISK_M_PER_S = 0.3
"""The root mean square over all probes at which a movement counts half."""


def reach_changes(clouds: Clouds) -> Singles:
    """(sequences, steps, probes): metres since the step before."""
    distances_m = _distances(clouds.points, clouds.offsets, PROBES)
    return np.diff(distances_m.reshape(clouds.sequences, -1, PROBE_COUNT), axis=1)


def movement(changes: Singles, before: Singles, step_hz: float) -> Singles:
    """(steps, probes) from such changes and the one before them. Each row is the direction of the movement
    over two steps, with a length from 0 when still to nearly 1 when brisk."""
    speeds = (changes + np.concatenate([before[None], changes[:-1]])) * np.float32(step_hz / 2)
    squares = np.einsum("ij,ij->i", speeds, speeds)[:, None]
    return np.asarray(speeds / np.sqrt(squares + PROBE_COUNT * BRISK_M_PER_S**2), np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _distances(points: Singles, offsets: NDArray[np.int64], probes: Singles) -> Singles:
    squares = np.full((len(offsets) - 1, probes.shape[1]), FARTHEST_M**2, np.float32)
    for cloud in range(len(squares)):
        nearest = squares[cloud]
        for index in range(offsets[cloud], offsets[cloud + 1]):
            x, y, z = points[index, 0], points[index, 1], points[index, 2]
            for probe in range(len(nearest)):
                dx, dy, dz = x - probes[0, probe], y - probes[1, probe], z - probes[2, probe]
                nearest[probe] = min(nearest[probe], dx * dx + dy * dy + dz * dz)
    return np.sqrt(squares)
