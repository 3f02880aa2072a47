"""Finds taught gestures in one body's stream of movement, or in its mirror image."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.impressions import as_rows
from models.probes import PROBE_COUNT, Singles
from models.reach import in_a_mirror, movement, projected
from models.timing import PEAK_NUMBERS, SPENT_NUMBERS, at_peaks, once_only
from models.warping import Matches, Templates

SIDES = 2
OTHER_HAND = 0.08
"""The mirror image counts only where it is this much more like an example."""
KERNEL_SLOPE = 4.0
SHARE_SLOPE = 10.0
GATE_SLOPE = 25.0
"""With this, the sensitivity scale moves the needed likeness by 0.1 either way."""
OVER_EVERYDAY = 0.02
"""A gesture must move this much more like its examples than like the everyday movements that resemble it."""
VETO_LIKENESS = 0.62
VETO_FADING_PER_S = 0.1

type Bounds = NDArray[np.int64]


def kernel(likeness: Singles) -> Singles:
    """From (views, rows, templates). Relative to each row's best: a stranger is less like all templates."""
    best = likeness.mean(0).max(1, keepdims=True, initial=0)
    return np.asarray(np.exp(np.float32(KERNEL_SLOPE) * (likeness - best)).mean(0))


class Spots(NamedTuple):
    scores: Singles
    """(steps, gestures)"""
    elapsed_s: Singles
    """(steps,)"""
    allowed: Singles
    """(steps, vetoes): near 0 after a movement for which the base model is known to be wrong."""


class Spotter(NamedTuple):
    movements: Templates
    """In the order: each gesture's examples, near misses, each one's everyday look-alikes, each veto's."""
    impressions: Templates
    """Of the examples and the near misses."""
    gesture_bounds: Bounds
    """(gestures + 1,): where each gesture's examples begin among the templates."""
    everyday_bounds: Bounds
    """(gestures + 1,)"""
    veto_bounds: Bounds
    """(vetoes + 1,)"""
    votes: Singles
    """(templates, 1 + gestures): from the kernel of the likenesses to the evidence, "no gesture" first."""
    needed: Singles
    """(gestures,): the likeness at which each scores one half."""
    either_hand: NDArray[np.bool_]
    """(gestures,)"""
    metric: Singles
    """(probes, width), by which movements are `projected`."""
    usual: Singles
    """(2, width): the mean and the spread of the examples' impressions."""
    step_hz: float

    def no_memory(self) -> Singles:
        paths = (one.no_paths(SIDES).ravel() for one in (self.movements, self.impressions))
        return np.concatenate([*paths, np.zeros(sum(self._sizes()[2:]), np.float32)])

    def spot(self, changes: Singles, impressions: Singles, memory: Singles) -> Spots:
        """From `reach_changes`, and (sides, steps, width) impressions. `memory` is moved on in place."""
        ends = np.cumsum(self._sizes())
        paths, other_paths, before, held, peak, spent, vetoes = np.split(memory, ends[:-1])
        moved = movement(changes, before, self.step_hz)
        before[:] = changes[-1]
        sides = projected(np.stack([moved, in_a_mirror(moved)]), self.metric)
        views = [self.movements.follow(sides, paths.reshape(SIDES, 4, -1))]
        allowed = _allowed(_maxima(views[0].likeness, self.veto_bounds)[0], vetoes, self.step_hz)
        if not len(self.needed):
            return Spots(changes[:, :0], np.zeros(len(changes), np.float32), allowed)
        if len(self.impressions.frames):
            rows = as_rows(impressions, self.usual, moved, held, self.step_hz)
            views.append(self.impressions.follow(rows, other_paths.reshape(SIDES, 4, -1)))
        scores, ages = self._judge(views, peak)
        once_only(scores, ages.max(0), spent, self.step_hz)
        return Spots(scores, ages[0] / np.float32(self.step_hz), allowed)

    def _judge(self, views: list[Matches], peak: Singles) -> tuple[Singles, Singles]:
        """Each gesture's scores, and the age of the best match in each view."""
        examples, voters = self.gesture_bounds[-1], self.everyday_bounds[0]
        likeness = np.stack([view.likeness[..., :voters] for view in views])
        alike, moved = likeness[..., :examples].mean(0), views[0].likeness
        best = _maxima(alike, self.gesture_bounds)
        best[1, :, ~self.either_hand] = 0
        tops = best.max(2)
        sides, steps = (tops[1] > tops[0] + OTHER_HAND).astype(np.int64), np.arange(tops.shape[1])

        evidence = kernel(likeness[:, sides, steps]) @ self.votes[:voters]
        distinct = _maxima(moved, self.gesture_bounds) - _maxima(moved, self.everyday_bounds)
        margins = np.minimum(best - self.needed, distinct - np.float32(OVER_EVERYDAY)).max(0)
        merits = np.mean(
            [(one.merit[..., :examples], one.unfinished_merit[..., :examples]) for one in views], 0
        )
        merits_s, unfinished_s = merits.max((1, 3)) / np.float32(self.step_hz)
        scores = at_peaks(_named(evidence, margins), tops.max(0), merits_s, unfinished_s, peak, self.step_hz)
        leaders = alike[sides, steps].argmax(1)
        return scores, np.stack([view.ages[sides, steps, leaders] for view in views])

    def _sizes(self) -> tuple[int, ...]:
        paths = (SIDES * 4 * len(one.frames) for one in (self.movements, self.impressions))
        return (
            *paths,
            PROBE_COUNT,
            1,
            PEAK_NUMBERS + len(self.needed),
            SPENT_NUMBERS,
            len(self.veto_bounds) - 1,
        )


@numba.njit(cache=True, nogil=True)
def _maxima(likeness: Singles, bounds: Bounds) -> Singles:
    """(sides, steps, groups): the best of each group of templates, or 0."""
    maxima = np.zeros((len(likeness), likeness.shape[1], len(bounds) - 1), np.float32)
    for side, step, group in np.ndindex(maxima.shape):
        for template in range(bounds[group], bounds[group + 1]):
            maxima[side, step, group] = max(maxima[side, step, group], likeness[side, step, template])
    return maxima


def _named(evidence: Singles, margins: Singles) -> Singles:
    """Which gesture it would be, times whether it is like enough."""
    odds = np.exp((SHARE_SLOPE * (evidence - evidence[:, 1:].max(1, keepdims=True))).clip(max=30))
    margin = (odds[:, 1:] * margins).sum(1) / odds[:, 1:].sum(1)
    return np.asarray(odds[:, 1:] / (odds.sum(1) * (1 + np.exp(-GATE_SLOPE * margin)))[:, None])


@numba.njit(cache=True, nogil=True)
def _allowed(likeness: Singles, held: Singles, step_hz: float) -> Singles:
    allowed = np.empty_like(likeness)
    for step in range(len(likeness)):
        for veto in range(len(held)):
            held[veto] = max(held[veto] - VETO_FADING_PER_S / step_hz, likeness[step, veto])
            allowed[step, veto] = 1 / (1 + math.exp(2 * GATE_SLOPE * (held[veto] - VETO_LIKENESS)))
    return allowed
