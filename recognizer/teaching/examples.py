"""Tracks as movement, and the stretches of them that become templates."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds, Subject
from models.reach import PROBE_COUNT, Singles, in_a_mirror, movement, reach_changes
from models.warping import Templates
from recognizer.sessions.labels import IGNORE, Span
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.reels import Reel
from recognizer.training.tracks import Track

MAX_EXAMPLES = 15
"""Of each gesture. Every one costs time at each live step."""
LONGEST_S = 10.0
LEAD_S = 0.4
"""Of the stillness before a movement, this much belongs to it."""
FIRST_SHARE, LAST_SHARE = 0.03, 0.96
"""Of a span's movement. Without the last of it, a gesture is named while the hand comes down."""
CHUNK_STEPS = 256


@dataclass(frozen=True, eq=False)
class Stream:
    track: Track
    step_hz: float
    subject: Subject

    @cached_property
    def steps(self) -> Singles:
        """(steps, probes), as `reach.movement` gives them."""
        chunks = np.split(np.arange(len(self.track)), range(CHUNK_STEPS, len(self.track), CHUNK_STEPS))
        changes = np.concatenate([reach_changes(self.clouds(chunk)[0], self.subject)[0] for chunk in chunks])
        return movement(changes, np.zeros(PROBE_COUNT, np.float32), self.step_hz)

    def clouds(self, steps: NDArray[np.int64]) -> list[Clouds]:
        reel = Reel([(self.track, steps)], [], max(steps[0] - 1, 0))
        return parts_of([reel], [False], Augmentation(), np.random.default_rng(0))

    def range_of(self, span: Span, after_s: float = 0.0) -> slice:
        """The steps of a span, and of so much time after it."""
        first, last = (round(time_s * self.step_hz) for time_s in (span.start_s, span.end_s + after_s))
        return slice(min(max(first, 0), len(self.track) - 1), min(max(last, 0) + 1, len(self.track)))

    def follow(self, templates: Templates) -> Iterator[tuple[int, Singles, Singles]]:
        """What `Templates.follow` gives, a chunk at a time, each with its first step."""
        paths = templates.no_paths()
        for first in range(0, len(self.track), CHUNK_STEPS):
            yield first, *templates.follow(self.steps[first : first + CHUNK_STEPS], paths)


@dataclass(frozen=True, eq=False)
class Stretch:
    stream: Stream
    first: int
    last: int
    label: str | None = None
    """None for a near miss."""
    person: str = ""
    mirrored: bool = False

    @property
    def steps(self) -> Singles:
        steps = self.stream.steps[self.first : self.last + 1]
        return in_a_mirror(steps) if self.mirrored else steps

    @property
    def moving_s(self) -> float:
        """How long it would last if all of it were brisk."""
        return float(np.square(self.steps).sum()) / self.stream.step_hz


def examples_in(streams: Sequence[Stream]) -> list[Stretch]:
    """In the order of their labels. Of too many, the latest of each person in turn."""
    found: dict[str, dict[str, list[tuple[Stream, Span]]]] = defaultdict(lambda: defaultdict(list))
    for stream in streams:
        for span in stream.track.spans:
            if span.label != IGNORE and span.end_s - span.start_s <= LONGEST_S:
                found[span.label][span.person].append((stream, span))
    examples = []
    for _, by_person in sorted(found.items()):
        turns = itertools.chain(*itertools.zip_longest(*map(reversed, by_person.values())))
        examples += [_trimmed(*one) for one in itertools.islice(filter(None, turns), MAX_EXAMPLES)]
    return examples


def _trimmed(stream: Stream, span: Span) -> Stretch:
    steps = stream.range_of(span)
    moved = np.cumsum(np.square(stream.steps[steps]).sum(1) ** 2)  # squared again: noise counts for nothing
    first, last = (int(at) for at in moved.searchsorted(moved[-1] * np.array([FIRST_SHARE, LAST_SHARE])))
    first = max(steps.start + first - round(LEAD_S * stream.step_hz), 0)
    return Stretch(stream, first, steps.start + last, span.label, span.person)
