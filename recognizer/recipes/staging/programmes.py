"""Which clips a montage shows, in what order and style."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from recognizer.recipes.staging.footage import Clip, Footage
from recognizer.recipes.staging.styles import Style, Turn, suits
from sensors.virtual.acting.scripts import GESTURES

GESTURE_SHARE = 0.62
TRAINING_STYLES = {
    Style.WHOLE: 4.0,
    Style.CUT: 1.5,
    Style.UP_BEFORE: 1.0,
    Style.UP_AFTER: 1.0,
    Style.UP_BOTH: 1.0,
    Style.THRICE: 4.0,
    Style.PROLONGED: 2.5,
    Style.FALSE_START: 1.0,
}
"""Weights among the styles that suit a clip."""


def shuffled(turns: Iterable[Turn], rng: np.random.Generator) -> list[Turn]:
    """A random order in which whoever sits down stands up next; either is left out without the other."""
    turns = list(turns)
    sitting, rising = (
        [turn for turn in turns if turn.clip.label == kind] for kind in ("sit_down", "stand_up")
    )
    groups = [[turn] for turn in turns if turn.clip.label not in ("sit_down", "stand_up")]
    groups += [list(pair) for pair in zip(sitting, rising, strict=False)]
    return [turn for index in rng.permutation(len(groups)) for turn in groups[index]]


def trials(footage: Footage, labels: Iterable[str], count: int, first: int = 0) -> list[Clip]:
    """Up to `count` different clips of each label, counting round from its trial `first`."""
    chosen = []
    for label in labels:
        clips = [clip for clip in footage.clips if clip.label == label]
        chosen += [clips[(first + trial) % len(clips)] for trial in range(min(count, len(clips)))]
    return chosen


def random_turns(footage: Footage, count: int, rng: np.random.Generator) -> list[Turn]:
    """About `count` gestures and other actions in every style, at half to double speed."""
    clips = footage.clips
    gestures = [clip for clip in clips if clip.label in GESTURES]
    others = [clip for clip in clips if clip.label not in (*GESTURES, "stand_up")]
    rising = [clip for clip in clips if clip.label == "stand_up"]
    turns = []
    for _ in range(count):
        clip = _any(gestures if rng.random() < GESTURE_SHARE else others, rng)
        styles = [style for style in TRAINING_STYLES if suits(style, clip.label)]
        weights = np.array([TRAINING_STYLES[style] for style in styles])
        style = styles[rng.choice(len(styles), p=weights / weights.sum())]
        speed = math.exp(rng.triangular(-1, 0, 1) * math.log(2))
        if clip.label != "sit_down":
            turns.append(Turn(clip, style, speed, swipe_period_s=rng.uniform(0.85, 1.5)))
        elif rising:
            turns += [Turn(clip, speed=speed), Turn(_any(rising, rng), speed=speed)]
    return turns


def _any(clips: Sequence[Clip], rng: np.random.Generator) -> Clip:
    return clips[int(rng.integers(len(clips)))]
