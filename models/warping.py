"""Dynamic time warping on a stream: how much the movement that ends now is like each stored one."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.reach import PROBE_COUNT, Singles

BREAK_EVEN = 0.05
"""A pair of steps more alike than this is worth adding to a path."""
STILL_WEIGHT = 0.05
"""What a pair of still steps weighs, against 1 for brisk ones: it makes waiting cost a little."""
_UNREACHED = -1e9


class Templates(NamedTuple):
    """Stored movements, as `reach.movement` gives them."""

    frames: Singles
    """(frames, probes), template after template."""
    bounds: NDArray[np.int64]
    """(templates + 1,)"""

    @classmethod
    def of(cls, movements: Sequence[Singles]) -> "Templates":
        frames = np.concatenate([np.empty((0, PROBE_COUNT), np.float32), *movements])
        return cls(frames, np.cumsum([0, *map(len, movements)]))

    def no_paths(self) -> Singles:
        """(3, frames): the gain, the weight and the age in steps of the best path that ends in each frame."""
        paths = np.zeros((3, len(self.frames)), np.float32)
        paths[0] = _UNREACHED
        return paths

    def follow(self, steps: Singles, paths: Singles) -> tuple[Singles, Singles]:
        """Move `paths` on, in place. Returns two (steps, templates) arrays: the likeness, which is 1 for the
        same movement and 0 for an unrelated one, and how many steps ago the matching stretch began."""
        return _follow(steps @ self.frames.T, _energies(steps), _energies(self.frames), self.bounds, paths)

    def at_end(self, steps: Singles) -> Singles:
        """(templates,): the likeness as a whole movement ends."""
        return np.asarray(self.follow(steps, self.no_paths())[0][-3:].max(0))


def _energies(rows: Singles) -> Singles:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


@numba.njit(cache=True, nogil=True)
def _follow(
    products: Singles,
    step_energies: Singles,
    frame_energies: Singles,
    bounds: NDArray[np.int64],
    paths: Singles,
) -> tuple[Singles, Singles]:
    """Likeness is a path's sum of products over its sum of weights. A ratio cannot be maximised step by
    step, so paths compete by the products less BREAK_EVEN times the weights."""
    gains, weights, ages = paths[0], paths[1], paths[2]
    likeness = np.empty((len(products), len(bounds) - 1), np.float32)
    began = np.empty_like(likeness)
    for step in range(len(products)):
        for template in range(len(bounds) - 1):
            diagonal = below = (0.0, 0.0, 0.0)  # a path may begin at any step
            for frame in range(bounds[template], bounds[template + 1]):
                weight = 0.5 * (step_energies[step] + frame_energies[frame]) + STILL_WEIGHT
                gain = products[step, frame] - BREAK_EVEN * weight
                waiting = (np.float64(gains[frame]), np.float64(weights[frame]), ages[frame] + 1.0)
                best = (diagonal[0] + 2 * gain, diagonal[1] + 2 * weight, diagonal[2])
                if waiting[0] + gain > best[0]:
                    best = (waiting[0] + gain, waiting[1] + weight, waiting[2])
                if below[0] + gain > best[0]:
                    best = (below[0] + gain, below[1] + weight, below[2])
                gains[frame], weights[frame], ages[frame] = best
                diagonal, below = waiting, best
            likeness[step, template] = below[0] / below[1] + BREAK_EVEN
            began[step, template] = below[2]
    return likeness, began
