"""Turns one person's scores into events: one for each performance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DEFAULT_SENSITIVITY = 0.5
SENSITIVITY_LOGITS = 5.0
"""How far the threshold moves from one end of the sensitivity scale to the other."""
CONFIRM_STEPS = 3
RELEASE_STEPS = 2
RELEASE_SHARE = 0.4
"""A performance is over when all gestures together score under this share of the threshold."""


@dataclass(frozen=True)
class Event:
    """Times are seconds from the source's first frame."""

    label: str
    start: float
    end: float
    at: float
    confidence: float
    track: int
    zone: str | None


def threshold_at(sensitivity: float, default_threshold: float) -> float:
    """The score that makes an event, for a sensitivity from 0 (fewest false events) to 1 (fewest misses)."""
    odds = default_threshold / (1 - default_threshold)
    odds *= math.exp((DEFAULT_SENSITIVITY - sensitivity) * SENSITIVITY_LOGITS)
    return odds / (1 + odds)


class Trigger:
    """Fires when one gesture has led for a few steps, then stays quiet until no gesture shows.

    So a long wave is one event, and a label that flips late in a performance is not a second one.
    """

    def __init__(self, extra_steps: Sequence[int] = ()) -> None:
        """`extra_steps` is how much longer than CONFIRM_STEPS each of the first gestures must lead."""
        self._extra_steps = dict(enumerate(extra_steps))
        self._armed = True
        self._leader = -1
        self._streak = 0

    def update(self, scores: NDArray[np.float32], threshold: float) -> int | None:
        """Take a step's scores, one for each gesture. Returns the index of a gesture that is decided now."""
        if not self._armed:
            self._streak = self._streak + 1 if scores.sum() < RELEASE_SHARE * threshold else 0
            if self._streak == RELEASE_STEPS:
                self._armed, self._streak = True, 0
            return None
        leader = int(scores.argmax())
        if scores[leader] < threshold:
            self._streak = 0
            return None
        self._streak = self._streak + 1 if leader == self._leader else 1
        self._leader = leader
        if self._streak < CONFIRM_STEPS + self._extra_steps.get(leader, 0):
            return None
        self._armed, self._streak = False, 0
        return leader
