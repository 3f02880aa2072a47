"""The interaction paper's interval frame sampling: each labelled span becomes a reel of one length."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.evaluation.scoring import scored_spans
from recognizer.sessions.labels import IGNORE
from recognizer.training.reels import Reel
from recognizer.training.tracks import Track

KEPT_FRAMES = 50


class Clip(NamedTuple):
    track: Track
    first: int
    steps: int
    label: str | None
    """None for "no gesture"."""

    def reel(self, steps: NDArray[np.int64]) -> Reel:
        """`steps` count from the clip's first."""
        return Reel([(self.track, self.first + steps)], [], self.first + int(steps[0]))


def interval_sample(length: int, intervals: int, rng: np.random.Generator | None) -> NDArray[np.int64]:
    """One index from each of `intervals` equal parts of `length`: a random one, or without `rng` the middle.

    A clip that is too short repeats frames.
    """
    edges = np.arange(intervals + 1) * length // intervals
    low, high = edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)
    return (low + high - 1) // 2 if rng is None else rng.integers(low, high)


def labelled_clips(tracks: Sequence[Track], labels: Sequence[str], step_hz: float) -> list[Clip]:
    clips = []
    for track in tracks:
        for span in scored_spans(track.spans, labels):
            first = min(max(round(span.start_s * step_hz), 0), len(track) - 1)
            end = min(max(round(span.end_s * step_hz), first + 1), len(track))
            clips.append(Clip(track, first, end - first, span.label))
    return clips


def usual_steps(clips: Sequence[Clip]) -> int:
    return math.ceil(statistics.median(clip.steps for clip in clips))


class ClipCutter:
    """Deals every clip once an epoch. Unlabelled time is cut into clips of "no gesture"."""

    def __init__(self, tracks: Sequence[Track], labels: Sequence[str], step_hz: float, seed: int) -> None:
        self._clips = labelled_clips(tracks, labels, step_hz)
        steps = usual_steps(self._clips) if self._clips else KEPT_FRAMES
        self._clips += [clip for track in tracks for clip in _quiet_clips(track, labels, steps, step_hz)]
        self._seed = seed

    def __len__(self) -> int:
        return len(self._clips)

    def cut(self, number: int, steps: int, rng: np.random.Generator) -> tuple[Reel, str | None]:
        """The run's `number`th reel, and its label."""
        epoch, place = divmod(number, len(self))
        index = int(np.random.default_rng([self._seed, epoch, 1]).permutation(len(self))[place])
        clip = self._clips[index]
        kept = interval_sample(clip.steps, KEPT_FRAMES, np.random.default_rng([self._seed, index, 2]))
        return clip.reel(kept[interval_sample(KEPT_FRAMES, steps, rng)]), clip.label


def _quiet_clips(track: Track, labels: Sequence[str], steps: int, step_hz: float) -> Iterator[Clip]:
    busy = np.zeros(len(track), np.bool_)
    for span in track.spans:
        if span.label in labels or span.label == IGNORE:
            busy[max(round(span.start_s * step_hz), 0) : round(span.end_s * step_hz)] = True
    edges = np.flatnonzero(np.diff(np.r_[True, busy, True])).tolist()
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from (Clip(track, first, steps, None) for first in range(start, end - steps + 1, steps))
