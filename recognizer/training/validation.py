"""Scores a network on held-out tracks, with the live pipeline's event rules, and picks its threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from models.model_file import Model
from recognizer.evaluation.scoring import (
    CLIP_TAIL_S,
    Matches,
    best_scoring,
    match_events,
    score_events,
    scored_spans,
)
from recognizer.sessions.labels import Span
from recognizer.stream.events import Event, Trigger
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.reels import MAX_PAUSE_S, Reel
from recognizer.training.tracks import Track

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9)
DEFAULT_THRESHOLD = 0.7
F1_TOLERANCE = 0.005
CHUNK_STEPS = 64


@dataclass(frozen=True)
class Validation:
    clip_accuracy: float
    f1: float
    threshold: float


def validate(model: Model, tracks: Sequence[Track]) -> Validation:
    scored = [(track, track_scores(model, track)) for track in tracks]
    right = [span.label == guess for one in scored for span, guess in clip_guesses(model, *one)]
    f1 = {
        threshold: score_events(matches_at(threshold, model, *one) for one in scored).f1
        for threshold in THRESHOLDS
    }
    # Validation holds fewer chances for a false event than a real day does: in doubt, be stricter.
    best = max(f1.values())
    threshold = max(t for t in THRESHOLDS if f1[t] >= best - F1_TOLERANCE) if best else DEFAULT_THRESHOLD
    return Validation(float(np.mean(right or [False])), f1[threshold], threshold)


@torch.inference_mode()
def track_scores(model: Model, track: Track, pause_s: float = MAX_PAUSE_S) -> NDArray[np.float32]:
    """(steps, labels), as the live pipeline would give them, with a pause at the end for late decisions."""
    steps = np.arange(len(track) + round(pause_s * model.step_hz)).clip(max=len(track) - 1)
    memory = model.network.empty_memory(1)
    scores = []
    for first in range(0, len(steps), CHUNK_STEPS):
        reel = Reel([(track, steps[first : first + CHUNK_STEPS])], [], steps[max(first - 1, 0)])
        parts = parts_of([reel], [False], Augmentation(), np.random.default_rng(0))
        logits, _, memory = model.network(
            [tensor.to(memory.device) for tensor in model.design.encode(parts)], memory
        )
        scores.append(logits[0].softmax(-1)[:, 1:].cpu().numpy())
    return np.concatenate(scores)


def clip_guesses(model: Model, track: Track, scores: NDArray[np.float32]) -> list[tuple[Span, str]]:
    """Each scored span with its best-scoring label."""
    guesses = []
    for span in scored_spans(track.spans, model.labels):
        first, last = max(span.start_s, 0), span.end_s + CLIP_TAIL_S
        during = scores[round(first * model.step_hz) : round(last * model.step_hz) + 1]
        guesses.append((span, model.labels[best_scoring(during)]))
    return guesses


def matches_at(threshold: float, model: Model, track: Track, scores: NDArray[np.float32]) -> Matches:
    trigger = Trigger(model.extra_steps)
    events = []
    for step, step_scores in enumerate(scores):
        if (index := trigger.update(step_scores, threshold)) is not None:
            at = step / model.step_hz
            events.append(Event(model.labels[index], at, at, at, float(step_scores[index]), 1, None))
    return match_events(events, track.spans, model.labels, len(scores) / model.step_hz)
