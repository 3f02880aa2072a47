"""A body's movement without its looks: how its distance from the probes around it changes."""

import numpy as np

from models.clouds import Clouds, Subject
from models.probes import ACROSS_M, PROBE_COUNT, PROBES, Singles, lattice, probe_distances

PAIR_PROBES = lattice(
    (-0.9, -0.45, -0.2, 0, 0.2, 0.45, 0.9), (-0.2, 0.15, 0.35, 0.55, 0.75, 1.1, 1.5), (-0.6, -0.3, -0.1, 0.1)
)
"""As many as a person has, but most of them between two people, where hands meet."""
PAIR_GAIN = 1.5
"""Fewer probes feel a hand that has a body on either side."""
BRISK_M_PER_S = 0.3
"""The root mean square over all probes at which a movement counts half."""


def reach_changes(clouds: Clouds, subject: Subject) -> Singles:
    """(sequences, steps, probes): metres since the step before."""
    probes, gain = (PAIR_PROBES, PAIR_GAIN) if subject is Subject.PAIR else (PROBES, 1.0)
    distances_m = probe_distances(clouds.points, clouds.offsets, probes, 1) * np.float32(gain)
    return np.diff(distances_m.reshape(clouds.sequences, -1, PROBE_COUNT), axis=1)


def movement(changes: Singles, before: Singles, step_hz: float) -> Singles:
    """(steps, probes) from such changes and the one before them. Each row is the direction of the movement
    over two steps, with a length from 0 when still to nearly 1 when brisk."""
    speeds = (changes + np.concatenate([before[None], changes[:-1]])) * np.float32(step_hz / 2)
    squares = energies(speeds)[:, None]
    return np.asarray(speeds / np.sqrt(squares + PROBE_COUNT * BRISK_M_PER_S**2), np.float32)


def energies(rows: Singles) -> Singles:
    """The squared length of each row."""
    return np.asarray(np.einsum("...i,...i->...", rows, rows))


def projected(steps: Singles, metric: Singles) -> Singles:
    """A movement's rows along the (probes, width) directions that matter, each as long as before."""
    rows = steps @ metric
    return np.asarray(rows * np.sqrt(energies(steps) / (energies(rows) + np.float32(1e-12)))[..., None])


def in_a_mirror(steps: Singles) -> Singles:
    """The same (steps, probes) movement with left and right exchanged."""
    return steps.reshape(len(steps), len(ACROSS_M), -1)[:, ::-1].reshape(steps.shape)
