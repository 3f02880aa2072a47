"""Reels: stretches of continuous time cut from tracks. Short clips are joined, with pauses between."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.sessions.labels import Span
from recognizer.training.tracks import Track

MAX_PAUSE_S = 1.0
WARP_KNOT_STEPS = 10
GESTURE_REEL_SHARE = 0.6
"""Gestures fill little of a recording, and a batch with few of them teaches mostly silence."""


@dataclass(frozen=True)
class Reel:
    pieces: list[tuple[Track, NDArray[np.int64]]]
    """Tracks, each with the steps to play from it."""
    spans: list[Span]
    """In seconds from the reel's first step."""
    step_before: int
    """The step of the first track that comes before the reel."""


class ReelCutter:
    """Draws random reels. Most lead up to a gesture, each kind alike; the rest fall anywhere in time."""

    def __init__(
        self, tracks: Sequence[Track], labels: Sequence[str], step_hz: float, max_speed: float
    ) -> None:
        self._tracks = tracks
        self._step_hz = step_hz
        self._log_speed = math.log(max_speed)
        self._ends = np.cumsum([len(track) for track in tracks])
        examples = defaultdict(list)
        for track in tracks:
            for span in track.spans:
                examples[span.label].append((track, span))
        self._examples = [examples[label] for label in labels if examples[label]]

    def cut(self, steps: int, rng: np.random.Generator) -> Reel:
        if self._examples and rng.random() < GESTURE_REEL_SHARE:
            of_a_kind = self._examples[rng.integers(len(self._examples))]
            track, span = of_a_kind[rng.integers(len(of_a_kind))]
        else:
            track, span = (
                self._tracks[np.searchsorted(self._ends, rng.integers(self._ends[-1]), "right")],
                None,
            )
        spans: list[Span] = []
        pieces, filled = [], 0
        while filled < steps:
            positions = self._positions(track, steps - filled, span, rng)
            spans += _retimed(track, positions, filled, self._step_hz)
            pieces.append((track, _resting(positions, len(track), rng)))
            filled += len(positions)
            # The same number of draws for each clip, so that short gestures are not seen less often.
            track, span = self._tracks[int(rng.integers(len(self._tracks)))], None
        return Reel(pieces, spans, step_before=pieces[0][1][0])

    def _positions(
        self, track: Track, most: int, aim: Span | None, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Rising places in the track, at a drifting speed. Those beyond its ends are pauses."""
        knots = rng.uniform(-0.5, 0.5, most // WARP_KNOT_STEPS + 2) + rng.uniform(-1, 1)
        drift = np.interp(np.arange(most) / WARP_KNOT_STEPS, np.arange(len(knots)), knots)
        played = np.cumsum(np.exp(drift * self._log_speed))
        before, after = rng.uniform(0, MAX_PAUSE_S * self._step_hz, 2) * (rng.random(2) < 0.75)
        spare = len(track) + after - played[-1]
        is_clip = len(track) < 8 * self._step_hz
        if is_clip:
            first = -before
        elif aim:
            # Its end falls late in the reel, unless it is so long that its beginning would be lost.
            lead = min(
                aim.start_s * self._step_hz - 0.1 * most,
                aim.end_s * self._step_hz - rng.uniform(0.65, 1) * played[-1],
            )
            first = max(lead, -before)
        else:
            first = rng.uniform(-before, max(spare, -before))
        positions: NDArray[np.float64] = first + played - played[0]
        return positions[: np.searchsorted(positions, len(track) - 0.5 + after)]


def _resting(positions: NDArray[np.float64], length: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """The step for each position. A pause freezes the nearest end, or flickers as a sensor's noise does."""
    steps = np.rint(positions).astype(np.int64)
    flicker = rng.integers(rng.integers(1, 4), size=len(steps))
    return np.where(steps < 0, flicker, np.where(steps >= length, length - 1 - flicker, steps))


def _retimed(track: Track, positions: NDArray[np.float64], offset: int, step_hz: float) -> Iterator[Span]:
    """The track's spans in a reel's time. One that the cut runs through reaches beyond the reel."""
    far = 1e6
    places = np.concatenate([[positions[0] - far], positions, [positions[-1] + far]]) / step_hz
    times = (
        offset + np.concatenate([[-far], np.arange(len(positions)), [len(positions) - 1 + far]])
    ) / step_hz
    for span in track.spans:
        if span.end_s > places[1] and span.start_s < places[-2]:
            start_s, end_s = np.interp([span.start_s, span.end_s], places, times)
            yield replace(span, start_s=float(start_s), end_s=float(end_s))
