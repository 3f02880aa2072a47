"""A body as its distance from fixed probes around it: a basis point set (Prokudin, Lassner and Romero, 2019).

A hand that moves changes the distances of all probes on its side, a little differently for each. They say
little of the body's build, so what is learnt from a few people holds better for strangers.
"""

import itertools

import numba
import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds

type Singles = NDArray[np.float32]


def lattice(*axes_m: tuple[float, ...]) -> Singles:
    """(3, probes): every combination of these x, y and z."""
    return np.array(list(itertools.product(*axes_m)), np.float32).T.copy()


ACROSS_M = (-1.2, -0.8, -0.4, 0, 0.4, 0.8, 1.2)
PROBES = lattice(ACROSS_M, (-0.8, -0.4, 0, 0.4, 0.8, 1.2, 1.6), (-1.2, -0.8, -0.4, 0))
"""In the frame of `Clouds`. None is behind the body, where a sensor's flying pixels are."""
PROBE_COUNT = PROBES.shape[1]
FARTHEST_M = 3.0
CELL_M, CELLS = 0.06, 64
LEAST_COMPANY = 5
"""Points in the eight cells around one. With fewer it is noise, which would be some probe's nearest point."""
BRISK_M_PER_STEP = 0.02


def probe_readings(clouds: Clouds) -> Singles:
    """(sequences * steps, 2 * probes): each distance's change since the step before, then the distance.

    The changes give the movement's direction. Their size levels off above a brisk one's.
    """
    distances_m = probe_distances(clouds.points, clouds.offsets, PROBES, 2)
    distances_m = distances_m.reshape(clouds.sequences, -1, PROBE_COUNT)
    changes = np.diff(distances_m, axis=1)
    changes /= np.sqrt(np.square(changes).mean(axis=-1, keepdims=True) + BRISK_M_PER_STEP**2)
    return np.concatenate([changes, distances_m[:, 1:]], axis=-1).reshape(-1, 2 * PROBE_COUNT)


@numba.njit(cache=True, nogil=True, fastmath=True)
def probe_distances(points: Singles, offsets: NDArray[np.int64], probes: Singles, stride: int) -> Singles:
    """(clouds, probes): metres to the nearest of every `stride`-th point."""
    squares = np.full((len(offsets) - 1, probes.shape[1]), FARTHEST_M**2, np.float32)
    counts = np.zeros((CELLS + 1, CELLS + 1, CELLS + 1), np.uint8)
    for cloud in range(len(squares)):
        own, nearest = points[offsets[cloud] : offsets[cloud + 1] : stride], squares[cloud]
        for x, y, z in own:
            counts[_cell(x, 0.5), _cell(y, 0.5), _cell(z, 0.5)] += 1
        for index in range(len(own)):
            x, y, z = own[index, 0], own[index, 1], own[index, 2]
            i, j, k, company = _cell(x, 0.0), _cell(y, 0.0), _cell(z, 0.0), 0
            for corner in range(8):
                company += counts[i + corner // 4, j + corner // 2 % 2, k + corner % 2]
            for probe in range(len(nearest) if company >= LEAST_COMPANY else 0):
                dx, dy, dz = x - probes[0, probe], y - probes[1, probe], z - probes[2, probe]
                nearest[probe] = min(nearest[probe], dx * dx + dy * dy + dz * dz)
        for x, y, z in own:
            counts[_cell(x, 0.5), _cell(y, 0.5), _cell(z, 0.5)] = 0
    return np.sqrt(squares)


@numba.njit(inline="always")
def _cell(metres: float, rounding: float) -> int:
    return int(min(max(metres / CELL_M + CELLS / 2, 0), CELLS - 1) + rounding)
