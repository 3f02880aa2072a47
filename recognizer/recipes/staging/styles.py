"""Ways to replay a clip as people really gesture, cut along the path of the skeleton's wrist."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.recipes.staging.footage import Clip
from sensors.calibration import Floats

type Frames = NDArray[np.int64]

TICK_HZ = 30
HOLD_S = (0.8, 2.0)
PROLONGED_S = 5.0
MIN_REACH_M = 0.25
"""An action whose hands move less than this has no raising and lowering to cut off."""
SWIPE_DIRECTIONS = {"swipe_left": 1, "swipe_right": -1}  # along x: the performer's left is the camera's right
RAISED_SHARES = {"wave": 0.8, "knock": 0.75, "clap": 0.75, "cross_arms": 0.75}
"""The share of its reach from which a hand is up. These gestures stay up; others dip in mid-stroke."""
DEFAULT_RAISED_SHARE = 0.5


class Style(StrEnum):
    WHOLE = "whole"
    CUT = "cut"
    """Without raising, lowering or rest: the picture jumps into the gesture and out of it."""
    UP_BEFORE = "up before"
    UP_AFTER = "up after"
    UP_BOTH = "up before and after"
    THRICE = "thrice"
    """Three swipes, with the stroke played backwards as the return."""
    PROLONGED = "prolonged"
    """A wave that goes on, or arms that stay crossed."""
    FALSE_START = "false start"
    """The hand rises, waits and sinks again: no gesture."""


ONLY_FOR = {
    Style.THRICE: set(SWIPE_DIRECTIONS),
    Style.PROLONGED: {"wave", "cross_arms"},
    Style.FALSE_START: {"wave", "knock", "draw_x", "draw_triangle", *SWIPE_DIRECTIONS},
}


class Phase(NamedTuple):
    frames: Frames
    """The clip's frame at each tick."""
    labelled: bool = False


@dataclass(frozen=True)
class Turn:
    """One clip's appearance in a montage."""

    clip: Clip
    style: Style = Style.WHOLE
    speed: float = 1.0
    swipe_period_s: float = 1.0

    def phases(self, rng: np.random.Generator) -> list[Phase]:
        """What to show, in order. Each labelled phase becomes a span."""
        last = len(self.clip) - 1
        if self.style is Style.WHOLE or reach_m(self.clip).max() < MIN_REACH_M:
            return [Phase(self._play(0, last), labelled=True)]
        first_up, last_up = active_frames(self.clip)
        raising, lowering = self._play(0, first_up), self._play(last_up, last)
        active = self._play(first_up, last_up)
        before, after = (np.full(round(rng.uniform(*HOLD_S) * TICK_HZ), at) for at in (first_up, last_up))
        match self.style:
            case Style.CUT:
                return [Phase(active, labelled=True)]
            case Style.UP_BEFORE:
                return [Phase(np.r_[raising, before]), Phase(self._play(first_up, last), labelled=True)]
            case Style.UP_AFTER:
                return [Phase(self._play(0, last_up), labelled=True), Phase(np.r_[after, lowering])]
            case Style.UP_BOTH:
                return [Phase(np.r_[raising, before]), Phase(active, True), Phase(np.r_[after, lowering])]
            case Style.FALSE_START:
                return [Phase(np.r_[raising, before, raising[::-1]])]
            case Style.THRICE:
                period = round(self.swipe_period_s * TICK_HZ)
                stroke = _stretch(first_up, last_up, min(len(active), period // 2))
                back = Phase(_stretch(last_up, first_up, period - len(stroke)))
                opening, closing = np.r_[raising[:-1], stroke], np.r_[stroke, lowering[1:]]
                return [Phase(opening, True), back, Phase(stroke, True), back, Phase(closing, True)]
            case Style.PROLONGED:
                return [Phase(self._prolonged(first_up, last_up), labelled=True)]

    def _play(self, first: int, last: int) -> Frames:
        return _stretch(first, last, round((abs(last - first) + 1) * TICK_HZ / self.clip.fps / self.speed))

    def _prolonged(self, first_up: int, last_up: int) -> Frames:
        """To and fro between a wave's two ends, or within the middle of a held pose."""
        if self.clip.label == "wave":
            across = _leading_wrist(self.clip)[first_up : last_up + 1, 0]
            early, late = sorted(first_up + int(at) for at in (across.argmin(), across.argmax()))
        else:
            early, late = (first_up + last_up) // 2 - 1, (first_up + last_up) // 2 + 2
        cycle = np.r_[self._play(late, early)[1:], self._play(early, late)[1:]]
        missing = PROLONGED_S * TICK_HZ - len(self._play(first_up, last_up))
        cycles = np.tile(cycle, max(round(missing / max(len(cycle), 1)), 0))
        return np.concatenate([self._play(0, late), cycles, self._play(late, len(self.clip) - 1)[1:]])


def suits(style: Style, label: str) -> bool:
    return style not in ONLY_FOR or label in ONLY_FOR[style]


def reach_m(clip: Clip) -> Floats:
    """(frames,): how far the busier wrist is from where it rested."""
    return np.asarray(np.linalg.norm(_leading_wrist(clip), axis=1))


def active_frames(clip: Clip) -> tuple[int, int]:
    """The first and the last frame of the gesture proper: after the hand has risen, and before it sinks."""
    reach = reach_m(clip)
    up = np.flatnonzero(reach >= RAISED_SHARES.get(clip.label, DEFAULT_RAISED_SHARE) * reach.max())
    first, last = int(up[0]), int(up[-1])
    if clip.label not in SWIPE_DIRECTIONS:
        return first, last
    along = _leading_wrist(clip)[first : last + 1, 0] * SWIPE_DIRECTIONS[clip.label]
    end = int((along - np.minimum.accumulate(along)).argmax())
    low, high = along[: end + 1].min(), along[end]
    dwell = 0.04 * (high - low)
    start = int(np.flatnonzero(along[: end + 1] <= low + dwell)[-1])
    return first + start, first + start + int((along[start:] >= high - dwell).argmax())


def _leading_wrist(clip: Clip) -> Floats:
    """(frames, 3): the path of the wrist that moves more, from its place in the first frame."""
    paths = clip.wrists - clip.wrists[0]
    return np.asarray(paths[:, np.linalg.norm(paths, axis=2).sum(axis=0).argmax()])


def _stretch(first: int, last: int, ticks: int) -> Frames:
    return np.rint(np.linspace(first, last, max(ticks, 1))).astype(np.int64)
