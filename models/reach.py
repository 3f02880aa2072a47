"""A body's movement without its looks: how its distance from fixed probes around it changes.

Such distances are a basis point set (Prokudin, Lassner and Romero, 2019). A hand that moves changes those
of all probes on its side, a little differently for each, and a wider or taller body changes none.
"""

import itertools

import numba
import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds, Subject

Singles = NDArray[np.float32]


def _lattice(*axes_m: tuple[float, ...]) -> Singles:
    return np.array(list(itertools.product(*axes_m)), np.float32).T.copy()


_ACROSS_M = (-1.2, -0.8, -0.4, 0, 0.4, 0.8, 1.2)
PROBES = _lattice(_ACROSS_M, (-0.8, -0.4, 0, 0.4, 0.8, 1.2, 1.6), (-1.2, -0.8, -0.4, 0))
"""(3, probes) in the frame of `Clouds`. None is behind the body, where a sensor's flying pixels are."""
PAIR_PROBES = _lattice(
    (-0.9, -0.45, -0.2, 0, 0.2, 0.45, 0.9), (-0.2, 0.15, 0.35, 0.55, 0.75, 1.1, 1.5), (-0.6, -0.3, -0.1, 0.1)
)
"""As many, but most of them between two people, where hands meet."""
PAIR_GAIN = 1.5
"""Fewer probes feel a hand that has a body on either side."""
PROBE_COUNT = PROBES.shape[1]
FARTHEST_M = 3.0
BRISK_M_PER_S = 0.3
"""The root mean square over all probes at which a movement counts half."""
CELL_M, CELLS = 0.06, 64
LEAST_COMPANY = 5
"""Points in the eight cells around one. With fewer it is noise, which would be some probe's nearest point."""


def reach_changes(clouds: Clouds, subject: Subject) -> Singles:
    """(sequences, steps, probes): metres since the step before."""
    probes, gain = (PAIR_PROBES, PAIR_GAIN) if subject is Subject.PAIR else (PROBES, 1.0)
    distances_m = _distances(clouds.points, clouds.offsets, probes) * np.float32(gain)
    return np.diff(distances_m.reshape(clouds.sequences, -1, PROBE_COUNT), axis=1)


def movement(changes: Singles, before: Singles, step_hz: float) -> Singles:
    """(steps, probes) from such changes and the one before them. Each row is the direction of the movement
    over two steps, with a length from 0 when still to nearly 1 when brisk."""
    speeds = (changes + np.concatenate([before[None], changes[:-1]])) * np.float32(step_hz / 2)
    squares = np.einsum("ij,ij->i", speeds, speeds)[:, None]
    return np.asarray(speeds / np.sqrt(squares + PROBE_COUNT * BRISK_M_PER_S**2), np.float32)


def in_a_mirror(steps: Singles) -> Singles:
    """The same (steps, probes) movement with left and right exchanged."""
    return steps.reshape(len(steps), len(_ACROSS_M), -1)[:, ::-1].reshape(steps.shape)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _distances(points: Singles, offsets: NDArray[np.int64], probes: Singles) -> Singles:
    squares = np.full((len(offsets) - 1, probes.shape[1]), FARTHEST_M**2, np.float32)
    counts = np.zeros((CELLS + 1, CELLS + 1, CELLS + 1), np.uint8)
    for cloud in range(len(squares)):
        own, nearest = points[offsets[cloud] : offsets[cloud + 1]], squares[cloud]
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
