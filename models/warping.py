"""Dynamic time warping on a stream: how much the movement that ends now is like each stored one."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.probes import Singles
from models.reach import energies

BREAK_EVEN = 0.1
"""A pair of steps more alike than this is worth adding to a path."""
CHANCE = 0.4
"""A path's merit is how far it beats this likeness, times its length."""
STILL_WEIGHT = 0.05
"""What a pair of still steps weighs, against 1 for brisk ones: it makes waiting cost a little."""
TOLL = 0.5
"""For each step that a path stays in one frame, and each frame that it passes within a step. It keeps a match
to an even pace, and makes an old one give way to a new one."""
SLOWEST, SPARE_STEPS = 2.6, 8
"""A path may take so many times as long as its template did, and so many steps more."""
_UNREACHED = -1e9

_Path = tuple[float, float, float, float]


class Matches(NamedTuple):
    """Each is (..., steps, templates)."""

    likeness: Singles
    """1 for the same movement, 0 for an unrelated one."""
    ages: Singles
    """How many steps ago the matching stretch began."""
    merit: Singles
    unfinished_merit: Singles
    """Of the best path that is still on its way through the template."""


class Templates:
    """Stored sequences of rows. A row's length says how much its step counts."""

    def __init__(self, frames: Singles, bounds: NDArray[np.int64]) -> None:
        """`frames` is (frames, width), template after template, and `bounds` (templates + 1,)."""
        self.frames, self.bounds, self._energies = frames, bounds, energies(frames)

    @classmethod
    def of(cls, sequences: Sequence[Singles], width: int) -> Templates:
        frames = np.concatenate([np.empty((0, width), np.float32), *sequences])
        return cls(frames, np.cumsum([0, *map(len, sequences)]))

    def no_paths(self, streams: int = 1) -> Singles:
        """(streams, 4, frames): the gain, products, weight and age of the best path to each frame."""
        paths = np.zeros((streams, 4, len(self.frames)), np.float32)
        paths[:, 0] = _UNREACHED
        return paths

    def follow(self, steps: Singles, paths: Singles) -> Matches:
        """Move `paths` on, in place, by (streams, steps, width) rows."""
        streams, length, width = steps.shape
        products = (steps.reshape(streams * length, width) @ self.frames.T).reshape(streams, length, -1)
        return Matches(*_follow(products, energies(steps), self._energies, self.bounds, paths))

    def at_end(self, steps: Singles) -> Singles:
        """(templates,): the likeness as a whole (steps, width) movement ends."""
        return np.asarray(self.follow(steps[None], self.no_paths()).likeness[0, -3:].max(0))


@numba.njit(cache=True, nogil=True)
def _follow(
    products: Singles,
    step_energies: Singles,
    frame_energies: Singles,
    bounds: NDArray[np.int64],
    paths: Singles,
) -> Singles:
    """Likeness is a path's sum of products over its sum of weights. A ratio cannot be maximised step by
    step, so paths compete by the products less BREAK_EVEN times the weights."""
    found = np.empty((4, *step_energies.shape, len(bounds) - 1), np.float32)
    for stream, step in np.ndindex(step_energies.shape):
        gains, sums, weights, ages = paths[stream, 0], paths[stream, 1], paths[stream, 2], paths[stream, 3]
        row, energy = products[stream, step], step_energies[stream, step]
        for template in range(len(bounds) - 1):
            first, end = np.uint64(bounds[template]), np.uint64(bounds[template + 1])
            diagonal = below = (0.0, 0.0, 0.0, 0.0)  # a path may begin at any step
            advancing = unfinished = 0.0
            for frame in range(first, end):
                weight, product = 0.5 * (energy + frame_energies[frame]) + STILL_WEIGHT, row[frame]
                waiting = (gains[frame] + 0.0, sums[frame] + 0.0, weights[frame] + 0.0, ages[frame] + 1.0)
                best = _extended(diagonal, 2 * product, 2 * weight, 0.0)
                unfinished, advancing = max(unfinished, advancing), best[1] - CHANCE * best[2]
                if waiting[3] <= SLOWEST * (frame - first) + SPARE_STEPS:
                    waited = _extended(waiting, product, weight, TOLL)
                    best = waited if waited[0] > best[0] else best
                hurried = _extended(below, product, weight, TOLL)
                best = hurried if hurried[0] > best[0] else best
                gains[frame], sums[frame], weights[frame], ages[frame] = best
                diagonal, below = waiting, best
            found[:, stream, step, template] = (
                below[1] / below[2],
                below[3],
                below[1] - CHANCE * below[2],
                unfinished,
            )
    return found


@numba.njit(inline="always")
def _extended(path: _Path, product: float, weight: float, toll: float) -> _Path:
    return path[0] + product - BREAK_EVEN * weight - toll, path[1] + product, path[2] + weight, path[3]
