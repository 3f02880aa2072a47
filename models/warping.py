"""Dynamic time warping on a stream: how much the movement that ends now is like each stored one."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.reach import PROBE_COUNT, Singles

BREAK_EVEN = 0.1
"""A pair of steps more alike than this is worth adding to a path."""
STILL_WEIGHT = 0.05
"""What a pair of still steps weighs, against 1 for brisk ones: it makes waiting cost a little."""
WAITING_TOLL = 0.25
"""For each step that a path stays in one frame. Else an old match would never give way to a new one."""
SLOWEST, SPARE_STEPS = 2.6, 8
"""A path may take so many times as long as its template did, and so many steps more."""
_UNREACHED = -1e9

_Path = tuple[float, float, float, float]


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
        """(4, frames): the gain, products, weight and age in steps of the best path to each frame."""
        paths = np.zeros((4, len(self.frames)), np.float32)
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
    gains, sums, weights, ages = paths[0], paths[1], paths[2], paths[3]
    likeness = np.empty((len(products), len(bounds) - 1), np.float32)
    began = np.empty_like(likeness)
    for step in range(len(products)):
        for template in range(len(bounds) - 1):
            diagonal = below = (0.0, 0.0, 0.0, 0.0)  # a path may begin at any step
            for frame in range(bounds[template], bounds[template + 1]):
                weight = 0.5 * (step_energies[step] + frame_energies[frame]) + STILL_WEIGHT
                product = products[step, frame]
                waiting = (gains[frame] + 0.0, sums[frame] + 0.0, weights[frame] + 0.0, ages[frame] + 1.0)
                best = _extended(diagonal, 2 * product, 2 * weight, 0.0)
                if waiting[3] <= SLOWEST * (frame - bounds[template]) + SPARE_STEPS:
                    waited = _extended(waiting, product, weight, WAITING_TOLL)
                    best = waited if waited[0] > best[0] else best
                hurried = _extended(below, product, weight, 0.0)
                best = hurried if hurried[0] > best[0] else best
                gains[frame], sums[frame], weights[frame], ages[frame] = best
                diagonal, below = waiting, best
            likeness[step, template], began[step, template] = below[1] / below[2], below[3]
    return likeness, began


@numba.njit(inline="always")
def _extended(path: _Path, product: float, weight: float, toll: float) -> _Path:
    return path[0] + product - BREAK_EVEN * weight - toll, path[1] + product, path[2] + weight, path[3]
