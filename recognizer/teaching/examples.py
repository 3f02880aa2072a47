"""Tracks as movement, and the stretches of them that become templates."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from models.clouds import Clouds
from models.impressions import Listener, as_rows
from models.model_file import Model
from models.probes import PROBE_COUNT, Singles
from models.reach import in_a_mirror, movement, projected, reach_changes
from recognizer.sessions.labels import IGNORE, Span
from recognizer.teaching.store import store_for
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
WARM_UP_S = 1.5
"""The base looks back, so it must see this much before a stretch."""
CHUNK_STEPS = 256


@dataclass(frozen=True, eq=False)
class Stream:
    track: Track
    base: Model
    """A trained one, not a taught one."""

    @property
    def step_hz(self) -> float:
        return self.base.step_hz

    @cached_property
    def steps(self) -> Singles:
        """(steps, probes), as `reach.movement` gives them."""
        chunks = np.split(np.arange(len(self.track)), range(CHUNK_STEPS, len(self.track), CHUNK_STEPS))
        changes = [reach_changes(self.clouds(chunk)[0], self.base.design.subject)[0] for chunk in chunks]
        return movement(np.concatenate(changes), np.zeros(PROBE_COUNT, np.float32), self.step_hz)

    def rows(self, steps: Singles) -> Singles:
        """Some movement as warping takes it."""
        return projected(steps, store_for(self.base.design.subject).metric)

    def clouds(self, steps: NDArray[np.int64], mirrored: bool = False) -> list[Clouds]:
        reel = Reel([(self.track, steps)], [], max(steps[0] - 1, 0))
        return parts_of([reel], [mirrored], Augmentation(), np.random.default_rng(0))

    def range_of(self, span: Span, after_s: float = 0.0) -> slice:
        """The steps of a span, and of so much time after it."""
        first, last = (round(time_s * self.step_hz) for time_s in (span.start_s, span.end_s + after_s))
        return slice(min(max(first, 0), len(self.track) - 1), min(max(last, 0) + 1, len(self.track)))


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

    @cached_property
    def rows(self) -> Singles:
        return self.stream.rows(self.steps)

    @property
    def moving_s(self) -> float:
        """How long it would last if all of it were brisk."""
        return float(np.square(self.steps).sum()) / self.stream.step_hz

    @cached_property
    def impressions(self) -> Singles:
        """(steps, width): the base's, from a little before the first step."""
        base = self.stream.base
        steps = np.arange(max(self.first - round(WARM_UP_S * base.step_hz), 0), self.last + 1)
        listener, encoded = (
            Listener(base.network),
            base.design.encode(self.stream.clouds(steps, self.mirrored)),
        )
        with torch.inference_mode():
            _, impressions, _ = listener.decide(
                listener.features(encoded)[None], base.network.empty_memory(1)
            )
        return impressions[0].numpy()

    def impression_rows(self, usual: Singles) -> Singles:
        """As `impressions.as_rows` gives them live."""
        moved = self.stream.steps[self.last + 1 - len(self.impressions) : self.last + 1]
        rows = as_rows(self.impressions, usual, moved, np.zeros(1, np.float32), self.stream.step_hz)
        return rows[self.first - self.last - 1 :]


def usual_impression(examples: Sequence[Stretch], widths: Sequence[int]) -> Singles:
    """(2, width): the mean, and each part's spread, by which the parts come to count alike."""
    if not examples:
        return np.ones((2, sum(widths)), np.float32)
    rows = np.concatenate([example.impressions for example in examples])
    spreads = [np.sqrt(part.sum()) + 1e-6 for part in np.split(rows.var(0), np.cumsum(widths)[:-1])]
    return np.array([rows.mean(0), np.repeat(spreads, widths)], np.float32)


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
