"""What must not be taken for a gesture: the closest calls in natural movement, and the base's mistakes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.model_file import Model
from models.reach import in_a_mirror
from models.warping import Templates
from recognizer.evaluation.scoring import HIT_GRACE_S
from recognizer.sessions.labels import IGNORE
from recognizer.stream.events import CONFIRM_STEPS, Trigger
from recognizer.teaching.close_calls import close_calls
from recognizer.teaching.examples import LONGEST_S, Stream, Stretch
from recognizer.teaching.store import WIDTH
from recognizer.training.validation import track_scores

ALIKE, LEAST_NEEDED = (0.55, 0.8), (0.43, 0.5)
"""The likeness that a gesture needs, by how alike its examples are, unless natural movement came closer."""
MARGIN = 0.03
LEEWAY = 0.15
"""Natural movement never raises the bar closer than this to how alike a gesture's own examples are."""
NEAR_MISS = 0.38
MAX_NEAR_MISSES = 40
MISTAKE_S = 1.6
MAX_MISTAKES = 8
"""For each of the base's gestures."""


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


def near_misses(streams: Sequence[Stream], examples: Sequence[Stretch]) -> list[Stretch]:
    """The unlabelled stretches that move most like an example, or do so in a mirror."""
    templates = Templates.of([example.rows for example in examples], WIDTH)
    found = [one for stream in streams for one in _near_misses(stream, templates)] if examples else []
    return [stretch for _, stretch in sorted(found, key=lambda one: -one[0])[:MAX_NEAR_MISSES]]


def needed_likeness(alike: float, closest: float) -> float:
    """For a gesture whose examples are so `alike`, and whose `closest` near miss is so like one of them."""
    return max(min(closest + MARGIN, alike - LEEWAY), float(np.interp(alike, ALIKE, LEAST_NEEDED)))


def base_mistakes(streams: Sequence[Stream], base: Model) -> list[BaseMistake]:
    """The movement that led up to each of the base's false events, in the order of its labels."""
    found = [one for stream in streams for one in _mistakes(stream, base)]
    return [one for label in base.labels for one in [m for m in found if m.said == label][-MAX_MISTAKES:]]


def _near_misses(stream: Stream, templates: Templates) -> Iterator[tuple[float, Stretch]]:
    free = free_steps(stream)
    if free.any():
        sides = stream.rows(np.stack([stream.steps, in_a_mirror(stream.steps)]))
        [calls] = close_calls(sides, free, templates, [0, len(templates.bounds) - 1], NEAR_MISS)
        for call in calls:
            if call.last - call.first <= LONGEST_S * stream.step_hz:
                yield call.likeness, Stretch(stream, call.first, call.last, mirrored=bool(call.side))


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
