"""Finds taught gestures in one body's stream of movement."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.reach import PROBE_COUNT, Singles, movement
from models.warping import Templates

KERNEL_SLOPE = 4.0
SHARE_SLOPE = 10.0
GATE_SLOPE = 25.0
"""With this, the sensitivity scale moves the needed likeness by 0.1 either way."""
RISE_PER_S = 0.3
RISING_SHARE = 0.4
"""A match that still improves scores this much: too little for an event, too much to end one."""
SETTLE_S = 0.15
FRESH_S = 0.55
"""A match stays good while the body rests, so its score is withdrawn after this time."""
OVERLAP_SHARE = 0.3
SPENT_STEPS = 3
"""As many as confirm an event."""
POSE_S = 4.0
POSE_SHARE = 0.7
"""The pose is read over this last part of the matching stretch."""
VETO_LIKENESS = 0.62
VETO_FADING_PER_S = 0.1


def kernel(likeness: Singles) -> Singles:
    """Relative to each row's best, as a stranger's movement is less like all templates."""
    return np.asarray(
        np.exp(np.float32(KERNEL_SLOPE) * (likeness - likeness.max(1, keepdims=True, initial=0)))
    )


class Spots(NamedTuple):
    scores: Singles
    """(steps, gestures)"""
    elapsed_s: Singles
    """(steps,)"""
    allowed: Singles
    """(steps, vetoes): near 0 after a movement for which the base model is known to be wrong."""


class Spotter(NamedTuple):
    """Templates come in the order: each gesture's examples, near misses, each veto's movements."""

    templates: Templates
    gesture_bounds: NDArray[np.int64]
    """(gestures + 1,): where each gesture's templates begin."""
    veto_bounds: NDArray[np.int64]
    """(vetoes + 1,)"""
    votes: Singles
    """(templates, 1 + gestures): from the kernel of the likenesses to the evidence, "no gesture" first."""
    needed: Singles
    """(gestures,): the likeness at which each scores one half."""
    step_hz: float

    def no_memory(self) -> Singles:
        paths = self.templates.no_paths().ravel()
        return np.concatenate([paths, np.zeros(sum(self._sizes()[1:]), np.float32)])

    def spot(self, changes: Singles, poses: Singles, memory: Singles) -> Spots:
        """From `reach_changes` and each step's evidence (steps, 1 + gestures) from its pose.

        `memory` is moved on in place.
        """
        ends = np.cumsum(self._sizes())
        paths, before, past, timing, vetoes = (memory[a:b] for a, b in zip([0, *ends], ends, strict=False))
        likeness, began = self.templates.follow(movement(changes, before, self.step_hz), paths.reshape(4, -1))
        before[:] = changes[-1]
        steps, examples = np.arange(len(changes)), likeness[:, : self.gesture_bounds[-1]]
        best = np.maximum.reduceat(examples, self.gesture_bounds[:-1], axis=1) if examples.size else examples
        ages = began[steps, examples.argmax(1)] if examples.size else np.zeros(len(steps), np.float32)

        line = np.concatenate([past.reshape(-1, poses.shape[1]), poses])
        past[:] = line[len(poses) :].ravel()
        evidence = kernel(likeness) @ self.votes + _recent_means(line, ages * np.float32(POSE_SHARE))
        scores = _scores(evidence, best, self.needed, timing[:2], self.step_hz)
        _once_only(scores, ages, timing[2:], self.step_hz)
        allowed = _allowed(likeness, self.veto_bounds, vetoes, self.step_hz)
        return Spots(scores, ages / np.float32(self.step_hz), allowed)

    def _sizes(self) -> tuple[int, ...]:
        past = round(POSE_S * self.step_hz) * self.votes.shape[1]
        return 4 * len(self.templates.frames), PROBE_COUNT, past, 5, len(self.veto_bounds) - 1


@numba.njit(cache=True, nogil=True)
def _recent_means(line: Singles, lengths: Singles) -> Singles:
    """For each of the last rows of `line`, the mean of it and so many before it."""
    past = len(line) - len(lengths)
    means = np.zeros((len(lengths), line.shape[1]), np.float32)
    for step in range(len(lengths)):
        count = 1 + min(int(lengths[step]), past)
        for back in range(count):
            for column in range(line.shape[1]):
                means[step, column] += line[past + step - back, column] / count
    return means


@numba.njit(cache=True, nogil=True)
def _scores(evidence: Singles, best: Singles, needed: Singles, timing: Singles, step_hz: float) -> Singles:
    """Which gesture it would be, times whether it is like enough, times whether it has just ended.

    `timing` holds the last step's top likeness, and the steps since that rose.
    """
    scores = np.zeros(best.shape, np.float32)
    for step in range(len(best) if len(needed) else 0):
        top, most = -1.0, -math.inf
        for gesture in range(len(needed)):
            top, most = max(top, best[step, gesture]), max(most, evidence[step, 1 + gesture])
        timing[1] = 0 if top - timing[0] > RISE_PER_S / step_hz else timing[1] + 1
        timing[0] = top
        if timing[1] > FRESH_S * step_hz:
            ended = 0.5 ** (timing[1] - FRESH_S * step_hz)
        else:
            ended = 1.0 if timing[1] > SETTLE_S * step_hz else RISING_SHARE
        total = margin = 0.0
        for gesture in range(len(needed)):
            scores[step, gesture] = odds = math.exp(SHARE_SLOPE * (evidence[step, 1 + gesture] - most))
            total += odds
            margin += odds * (best[step, gesture] - needed[gesture])
        gate = 1 / (1 + math.exp(-GATE_SLOPE * margin / total))
        total += math.exp(min(SHARE_SLOPE * (evidence[step, 0] - most), 30.0))
        for gesture in range(len(needed)):
            scores[step, gesture] *= ended * gate / total
    return scores


@numba.njit(cache=True, nogil=True)
def _once_only(scores: Singles, ages: Singles, spent: Singles, step_hz: float) -> None:
    """A gesture that repeats itself matches again as it goes on: silence a match that takes in the last one.

    `spent` holds the steps for which a gesture has scored, 1 + the last that scored for long, and the
    steps since then.
    """
    for step in range(len(scores) if scores.shape[1] else 0):
        spent[2] += 1
        if spent[1] and spent[2] > 1 and (1 - OVERLAP_SHARE) * ages[step] > spent[2] + SETTLE_S * step_hz:
            scores[step, int(spent[1]) - 1] = 0
        leader = scores[step].argmax()
        spent[0] = spent[0] + 1 if scores[step, leader] > 0.5 else 0
        if spent[0] >= SPENT_STEPS:
            spent[1], spent[2] = 1 + leader, 0


@numba.njit(cache=True, nogil=True)
def _allowed(likeness: Singles, bounds: NDArray[np.int64], held: Singles, step_hz: float) -> Singles:
    allowed = np.empty((len(likeness), len(held)), np.float32)
    for step in range(len(likeness)):
        for veto in range(len(held)):
            held[veto] = max(held[veto] - VETO_FADING_PER_S / step_hz, 0)
            for template in range(bounds[veto], bounds[veto + 1]):
                held[veto] = max(held[veto], likeness[step, template])
            allowed[step, veto] = 1 / (1 + math.exp(2 * GATE_SLOPE * (held[veto] - VETO_LIKENESS)))
    return allowed
