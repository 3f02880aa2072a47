"""Geometry on arrays of 3D vectors, whose last axis is x, y, z."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]


def dot(a: Floats, b: Floats) -> Floats:
    """Keeps a last axis of length 1, so that the result scales vectors."""
    product: Floats = np.einsum("...i,...i->...", a, b)
    return product[..., None]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-9)


def across(vectors: Floats, axis: Floats) -> Floats:
    """The unit vectors nearest to `vectors` that are perpendicular to the unit `axis`."""
    return unit(vectors - dot(vectors, axis) * axis)


def stack(x: Floats | float, y: Floats | float, z: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def rotate(vectors: Floats, angle_rad: Floats | float, source: int, target: int) -> Floats:
    """Turns the axis numbered `source` towards the axis numbered `target`."""
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    parts = [vectors[..., axis] for axis in range(3)]
    a, b = parts[source], parts[target]
    parts[source], parts[target] = cos * a - sin * b, sin * a + cos * b
    return stack(*parts)


def swing(vectors: Floats, source: Floats, target: Floats) -> Floats:
    """Applies the smallest rotation that takes the unit vector `source` to the unit vector `target`."""
    halfway = unit(source + target)
    reflected = vectors - 2 * dot(vectors, halfway) * halfway
    return reflected - 2 * dot(reflected, target) * target


def smoothstep(values: Floats, low: float = 0.0, high: float = 1.0) -> Floats:
    """0 at `low`, 1 at `high`, and level at both."""
    share: Floats = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def drift(rng: np.random.Generator, times_s: Floats, count: int) -> Floats:
    """(T, count) smooth noise of about unit size: a slow wander with a quicker, smaller one on top."""
    total = np.zeros((len(times_s), count))
    for period_s, size in ((2.3, 1.0), (0.6, 0.35)):
        share, whole = np.modf(times_s / period_s + rng.random())
        knot = whole.astype(int)
        values = rng.normal(0, size, (knot[-1] + 2, count))
        total += values[knot] + smoothstep(share)[:, None] * np.diff(values, axis=0)[knot]
    return total


def round_off(path: Floats, first: int, last: int) -> None:
    """Replaces the frames between two of a path's with a cubic that keeps the speed at both."""
    if last - first < 3 or last + 1 >= len(path):
        return
    share = np.linspace(0, 1, last - first + 1).reshape(-1, *[1] * (path.ndim - 1))
    leaving, arriving = ((path[frame + 1] - path[max(frame - 1, 0)]) / 2 for frame in (first, last))
    carried = (last - first) * share * (1 - share) * ((1 - share) * leaving - share * arriving)
    path[first : last + 1] = path[first] + smoothstep(share) * (path[last] - path[first]) + carried


def bend_limb(
    root: Floats, goal: Floats, pole: Floats, upper_m: Floats | float, lower_m: Floats | float
) -> tuple[Floats, Floats]:
    """Two-bone inverse kinematics: the middle joint, bent towards `pole`, and the end, nearest to `goal`."""
    direction = unit(goal - root)
    reach = upper_m + lower_m
    distance = np.clip(length(goal - root), 0.22 * reach, 0.998 * reach)
    along = (distance**2 + upper_m**2 - lower_m**2) / (2 * distance)
    aside = np.sqrt(np.maximum(upper_m**2 - along**2, 0))
    return root + along * direction + aside * across(pole, direction), root + distance * direction
