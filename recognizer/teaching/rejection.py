"""What must not be taken for a gesture: the closest calls in natural movement, and the base's mistakes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.model_file import Model
from models.warping import Templates
from recognizer.evaluation.scoring import HIT_GRACE_S
from recognizer.sessions.labels import IGNORE
from recognizer.stream.events import CONFIRM_STEPS, Trigger
from recognizer.teaching.examples import LONGEST_S, Stream, Stretch
from recognizer.training.validation import track_scores

MOVING_S, LEAST_NEEDED = (0.5, 1.3), (0.56, 0.48)
"""The likeness that passes over everyday behaviour when none was recorded, by how long a gesture moves:
a brief one is matched by chance more easily."""
MARGIN = 0.03
LEEWAY = 0.15
"""Natural movement never raises the bar closer than this to how alike a gesture's own examples are."""
NEAR_MISS = 0.38
MAX_NEAR_MISSES = 40
MISTAKE_S = 1.6
MAX_MISTAKES = 8
"""For each of the base's gestures."""


class NearMiss(NamedTuple):
    likeness: float
    like: str
    stretch: Stretch


class BaseMistake(NamedTuple):
    said: str
    made: str | None
    stretch: Stretch


def free_steps(stream: Stream) -> NDArray[np.bool_]:
    """Where no label is, nor has just been."""
    free = np.ones(len(stream.track), np.bool_)
    for span in stream.track.spans:
        free[stream.range_of(span, HIT_GRACE_S)] = False
    return free


def near_misses(streams: Sequence[Stream], examples: Sequence[Stretch]) -> list[NearMiss]:
    """The unlabelled stretches that are most like an example, closest first."""
    templates = Templates.of([example.steps for example in examples])
    found = (
        [one for stream in streams for one in _near_misses(stream, examples, templates)] if examples else []
    )
    return sorted(found, key=lambda one: -one.likeness)[:MAX_NEAR_MISSES]


def needed_likeness(examples: Sequence[Stretch], alike: float, misses: Sequence[NearMiss]) -> float:
    """For one gesture, whose examples are so `alike`."""
    least = np.interp(np.median([one.moving_s for one in examples]), MOVING_S, LEAST_NEEDED)
    closest = max((miss.likeness for miss in misses if miss.like == examples[0].label), default=0.0)
    return max(min(closest + MARGIN, alike - LEEWAY), float(least))


def base_mistakes(streams: Sequence[Stream], base: Model) -> list[BaseMistake]:
    """The movement that led up to each of the base's false events, in the order of its labels."""
    found = [one for stream in streams for one in _mistakes(stream, base)]
    return [one for label in base.labels for one in [m for m in found if m.said == label][-MAX_MISTAKES:]]


def _near_misses(stream: Stream, examples: Sequence[Stretch], templates: Templates) -> Iterator[NearMiss]:
    free = free_steps(stream)
    if not free.any():
        return
    peaks = []
    for first, likeness, began in stream.follow(templates):
        for step in np.flatnonzero(likeness.max(1) > NEAR_MISS).tolist():
            best = int(likeness[step].argmax())
            peaks.append((float(likeness[step, best]), first + step, int(began[step, best]), best))
    for closeness, last, age, best in sorted(peaks, reverse=True):
        stretch = slice(last - age, last + 1)
        # One that takes in a labelled gesture is that gesture's echo.
        if age <= LONGEST_S * stream.step_hz and free[last] and free[stretch].mean() > 0.8:
            free[stretch] = False
            yield NearMiss(closeness, str(examples[best].label), Stretch(stream, last - age, last))


def _mistakes(stream: Stream, base: Model) -> Iterator[BaseMistake]:
    trigger, spans = Trigger(base.extra_steps), stream.track.spans
    for step, scores in enumerate(track_scores(base, stream.track, pause_s=0)):
        if (index := trigger.update(scores, base.threshold)) is None:
            continue
        at_s, said = step / stream.step_hz, base.labels[index]
        made = [span.label for span in spans if span.start_s <= at_s <= span.end_s + HIT_GRACE_S]
        if said not in made and IGNORE not in made:
            last = max(step - CONFIRM_STEPS, 0)  # the veto must stand before the event is confirmed
            first = max(last - round(MISTAKE_S * stream.step_hz), 0)
            yield BaseMistake(said, made[-1] if made else None, Stretch(stream, first, last))
