"""Searches a long stream for the stretches that move most like some templates."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.probes import Singles
from models.spotting import SIDES
from models.warping import Templates

CHUNK_STEPS = 128
LEAST_FREE_SHARE = 0.8
"""A stretch that takes in more of a labelled gesture, or of a closer call, is only its echo."""


class Call(NamedTuple):
    likeness: float
    side: int
    """1 if it is its mirror image that is alike."""
    first: int
    last: int


def close_calls(
    sides: Singles, free: NDArray[np.bool_], templates: Templates, bounds: Sequence[int], least: float
) -> list[Iterator[Call]]:
    """For each group of templates between two `bounds`, its calls among the `free` steps, closest first
    and down to the likeness `least`. `sides` is (2, steps, width): the stream, and its mirror image."""
    paths, likenesses, ages = templates.no_paths(SIDES), [], []
    for chunk in np.split(sides, range(CHUNK_STEPS, len(free), CHUNK_STEPS), axis=1):
        matches = templates.follow(chunk, paths)
        groups = itertools.pairwise(bounds)
        best = np.stack([start + matches.likeness[..., start:end].argmax(2) for start, end in groups], axis=2)
        likenesses.append(np.take_along_axis(matches.likeness, best, 2))
        ages.append(np.take_along_axis(matches.ages, best, 2))
    by_group = (np.moveaxis(np.concatenate(chunks, axis=1), 2, 0) for chunks in (likenesses, ages))
    return [_apart(likeness, age, free.copy(), least) for likeness, age in zip(*by_group, strict=True)]


def _apart(likeness: Singles, ages: Singles, free: NDArray[np.bool_], least: float) -> Iterator[Call]:
    """From (sides, steps) arrays."""
    sides, lasts = np.nonzero((likeness > least) & free)
    order = np.argsort(-likeness[sides, lasts])
    for side, last in zip(sides[order].tolist(), lasts[order].tolist(), strict=True):
        first = last - int(ages[side, last])
        if free[last] and free[first : last + 1].mean() > LEAST_FREE_SHARE:
            free[first : last + 1] = False
            yield Call(float(likeness[side, last]), side, first, last)
