"""Events and scores against labels. Nothing here reads a file or runs a model."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from recognizer.sessions.labels import IGNORE, Span

if TYPE_CHECKING:
    from recognizer.scene.scene import Person
    from recognizer.stream.events import Event
    from recognizer.stream.pipeline import Step

HIT_GRACE_S = 0.5
"""An event may be decided this long after its span's end."""
CLIP_TAIL_S = 0.3
"""Scores count for a span until this long after its end."""
PLACE_RADIUS_M = 1.0
"""Someone further than this from a span's x, z is not its performer."""


@dataclass(frozen=True)
class Matches:
    """One take's events, sorted into right and wrong."""

    hits: tuple[tuple[Span, Event], ...]
    missed: tuple[Span, ...]
    false: tuple[Event, ...]
    scored_s: float
    """The take's length without what is labelled `ignore`."""


@dataclass(frozen=True)
class EventScores:
    precision: float
    recall: float
    f1: float
    false_per_minute: float
    median_delay: float | None
    """Seconds from a span's end to its event, negative when decided sooner. None without a hit."""
    hits: int
    missed: int
    false: int
    minutes: float


def performer(span: Span, people: Sequence[Person]) -> Person | None:
    """Whom a span is about, among one moment's people (nearest first, as in a Scene)."""
    if span.x is None or span.z is None:
        return people[0] if people else None
    place = (span.x, span.z)
    nearest = min(people, key=lambda person: math.dist(person.centre[::2], place), default=None)
    return nearest if nearest and math.dist(nearest.centre[::2], place) <= PLACE_RADIUS_M else None


def scored_spans(spans: Iterable[Span], labels: Collection[str]) -> list[Span]:
    """The spans that a model with these labels should find: all but those that `ignore` rows overlap."""
    spans = list(spans)
    starts, ends = _ignored(spans)
    return [
        span
        for span in spans
        if span.label in labels
        and span.label != IGNORE
        and bisect_right(ends, span.start_s) == bisect_left(starts, span.end_s)
    ]


def match_events(
    events: Iterable[Event], spans: Sequence[Span], labels: Collection[str], duration_s: float
) -> Matches:
    """Pair each span with at most one event of its label, decided between its start and its grace's end.

    Every other event is false, unless it was decided in an `ignore` span or its grace.
    """
    ordered = sorted(events, key=lambda event: event.at)
    times_s = [event.at for event in ordered]
    taken: set[int] = set()
    hits, missed = [], []
    # Serving the span that ends first, with its earliest event, gives the most hits.
    for span in sorted(scored_spans(spans, labels), key=lambda span: span.end_s):
        in_time = range(bisect_left(times_s, span.start_s), bisect_right(times_s, span.end_s + HIT_GRACE_S))
        found = next((i for i in in_time if i not in taken and ordered[i].label == span.label), None)
        if found is None:
            missed.append(span)
        else:
            taken.add(found)
            hits.append((span, ordered[found]))
    starts, ends = _ignored(spans)
    false = tuple(
        event
        for index, event in enumerate(ordered)
        if index not in taken and bisect_left(ends, event.at - HIT_GRACE_S) == bisect_right(starts, event.at)
    )
    ignored_s = sum(
        min(end, duration_s) - min(start, duration_s) for start, end in zip(starts, ends, strict=True)
    )
    return Matches(tuple(hits), tuple(missed), false, duration_s - ignored_s)


def score_events(matches: Iterable[Matches]) -> EventScores:
    """The figures over any number of takes. A share of nothing is 0."""
    matches = list(matches)
    delays_s = [event.at - span.end_s for take in matches for span, event in take.hits]
    hits = len(delays_s)
    missed = sum(len(take.missed) for take in matches)
    false = sum(len(take.false) for take in matches)
    minutes = sum(take.scored_s for take in matches) / 60
    return EventScores(
        precision=_share(hits, hits + false),
        recall=_share(hits, hits + missed),
        f1=_share(2 * hits, 2 * hits + false + missed),
        false_per_minute=_share(false, minutes),
        median_delay=statistics.median(delays_s) if delays_s else None,
        hits=hits,
        missed=missed,
        false=false,
        minutes=minutes,
    )


def best_gestures(
    steps: Sequence[Step], spans: Iterable[Span], labels: Sequence[str]
) -> list[tuple[Span, str | None]]:
    """Each scored span with its performer's best-scoring label; None if they were never seen."""
    times_s = [step.time_s for step in steps]
    guesses: list[tuple[Span, str | None]] = []
    for span in scored_spans(spans, labels):
        during = steps[bisect_left(times_s, span.start_s) : bisect_right(times_s, span.end_s + CLIP_TAIL_S)]
        scores = [
            step.scores[person.track]
            for step in during
            if (person := performer(span, step.scene.people)) and person.track in step.scores
        ]
        guesses.append((span, labels[best_scoring(np.array(scores))] if scores else None))
    return guesses


def best_scoring(scores: NDArray[np.float32]) -> int:
    """The best label over a span's (steps, labels). Later steps weigh more, as they have seen more of it."""
    return int((np.arange(1, len(scores) + 1) ** 2 @ scores).argmax())


def clip_accuracy(guesses: Iterable[tuple[Span, str | None]]) -> float | None:
    """The share of `best_gestures` that are right; None when there are none."""
    right = [span.label == guess for span, guess in guesses]
    return statistics.fmean(right) if right else None


def _ignored(spans: Iterable[Span]) -> tuple[list[float], list[float]]:
    """The starts and the ends of the ignored stretches, merged and in order."""
    starts: list[float] = []
    ends: list[float] = []
    for start_s, end_s in sorted((span.start_s, span.end_s) for span in spans if span.label == IGNORE):
        if ends and start_s <= ends[-1]:
            ends[-1] = max(ends[-1], end_s)
        else:
            starts.append(start_s)
            ends.append(end_s)
    return starts, ends


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
