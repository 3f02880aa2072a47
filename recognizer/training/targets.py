"""What a network should say at each step, and the loss for saying otherwise."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.network import Decision
from recognizer.sessions.labels import IGNORE, Span

SILENT_SHARE = 0.25
"""In this first part of a span nothing may be said, which parts a gesture from the one before it."""
DECIDED_SHARE = 0.68
DECIDED_BY_S = 2.4
"""From this share of a span, or this time into a long one, its gesture must be named."""
LINGER_S = 0.2
LONGEST_SILENT_S = 0.5
SMOOTHING = 0.02
ELAPSED_WEIGHT = 0.2
GUESS_WEIGHT = 1.0


class Targets(NamedTuple):
    """Each is (..., steps). Class 0 is "no gesture"."""

    classes: Tensor
    optional: Tensor
    """Where "no gesture" is as right as the class: gestures begin alike, and waiting must be allowed."""
    weights: Tensor
    elapsed_s: Tensor


def targets_for(
    spans: Sequence[Span],
    labels: Sequence[str],
    steps: int,
    step_hz: float,
    gesture_weight: float,
    joined_s: float = math.inf,
) -> Targets:
    """For a reel's spans. A span with any other label is "no gesture"."""
    times_s = np.arange(steps) / step_hz
    classes, optional = np.zeros(steps, np.int64), np.zeros(steps, np.bool_)
    weights, elapsed_s = np.ones(steps, np.float32), np.zeros(steps, np.float32)
    for span in sorted(spans, key=lambda span: (span.label == IGNORE, span.start_s)):
        length_s, since_s = span.end_s - span.start_s, times_s - span.start_s
        during = (since_s >= 0) & (since_s <= length_s + LINGER_S)
        if span.label == IGNORE:
            weights[during] = 0
        elif span.label in labels:
            silent_s = min(SILENT_SHARE * length_s, LONGEST_SILENT_S)
            decided_s = min(DECIDED_SHARE * length_s, DECIDED_BY_S, length_s - 1.5 / step_hz)
            named = during & (since_s >= silent_s)
            due = named & (since_s >= decided_s) & (since_s <= length_s + 1 / step_hz)
            if span.start_s < -silent_s:  # its beginning was not seen
                due &= times_s >= joined_s
            classes[during] = named[during] * (1 + labels.index(span.label))
            optional[during] = (named & ~due)[during]
            elapsed_s[named] = since_s[named]
            weights[due] = gesture_weight
    return Targets(*map(torch.from_numpy, (classes, optional, weights, elapsed_s)))


def loss_of(decision: Decision, targets: Targets) -> Tensor:
    """A network of several streams gives each one's decision, along a first axis."""
    targets = Targets(*(column.expand_as(decision.elapsed_s) for column in targets))
    log_chances = decision.logits.log_softmax(-1)
    right = log_chances.gather(-1, targets.classes[..., None])[..., 0]
    right = torch.where(targets.optional, torch.logaddexp(right, log_chances[..., 0]), right)
    naming = -(1 - SMOOTHING) * right - SMOOTHING * log_chances.mean(-1)
    timing = functional.smooth_l1_loss(decision.elapsed_s, targets.elapsed_s.clamp(max=4), reduction="none")
    # While it may still wait, a network is also asked which gesture it would name: it learns far sooner.
    guesses = decision.logits[..., 1:].log_softmax(-1)
    guessing = -guesses.gather(-1, (targets.classes[..., None] - 1).clamp(min=0))[..., 0]
    losses = naming + (ELAPSED_WEIGHT * timing + GUESS_WEIGHT * guessing * targets.optional) * (
        targets.classes > 0
    )
    return (losses * targets.weights).sum() / targets.weights.sum().clamp(min=1)
