"""One person's clips joined into continuous time, so that no join tells where an action begins or ends.

A clip's own rest runs on, back and forth, beyond both its ends, so cuts fall at random moments of a pause.
Pauses also hold cuts to the rest of unrelated clips, and the body is moved to the same place at every cut.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognizer.recipes.staging.footage import Clip, Footage
from recognizer.recipes.staging.styles import TICK_HZ, Frames, Turn
from recognizer.sessions.labels import Span
from sensors.calibration import Floats

LEAD_IN_S = 1.0
SHOT_OF_REST_S = (0.3, 0.9)
SETTLING_S = 1.0
MAX_CORRECTION_M = 0.1
SWAY_M = 0.006


class Shot(NamedTuple):
    clip: Clip
    frames: Frames


@dataclass(frozen=True, eq=False)
class Montage:
    """What to show at each tick of TICK_HZ."""

    footage: Footage
    clips: Sequence[Clip]
    frames: Frames
    shifts: Floats
    """(ticks, 3): how far to move the person, in the frame of the camera that filmed them."""
    spans: tuple[Span, ...]

    @property
    def duration_s(self) -> float:
        return len(self.frames) / TICK_HZ

    @property
    def fingerprint(self) -> str:
        shown = "".join(clip.file.name for clip in self.clips).encode() + self.frames.tobytes()
        return hashlib.sha256(shown + self.shifts.tobytes()).hexdigest()

    def at(self, time_s: float) -> tuple[Clip, int, Floats]:
        """The clip, its frame and the shift."""
        tick = min(round(time_s * TICK_HZ), len(self.frames) - 1)
        return self.clips[tick], int(self.frames[tick]), self.shifts[tick]


def edit(
    footage: Footage,
    turns: Sequence[Turn],
    rng: np.random.Generator,
    pause_s: tuple[float, float] = (0.6, 1.8),
    margins_s: tuple[float, float] = (0.0, 0.0),
) -> Montage:
    """`margins_s` widen a span before and after, at each end where its clip's rest was cut off."""
    shots: list[Shot] = []
    spans = []
    previous = None
    for turn in turns:
        length_s = rng.uniform(*pause_s) + (0 if previous else LEAD_IN_S)
        shots += _pause(footage, previous, turn.clip, length_s, rng)
        for frames, labelled in turn.phases(rng):
            if labelled:
                start_s = sum(len(shot.frames) for shot in shots) / TICK_HZ
                end_s = start_s + len(frames) / TICK_HZ + margins_s[1] * (frames[-1] < len(turn.clip) - 1)
                start_s -= margins_s[0] * (frames[0] > 0)
                spans.append(Span(float(start_s), float(end_s), turn.clip.label, footage.person))
            shots.append(Shot(turn.clip, frames))
        previous = turn.clip
    shots += _pause(footage, previous, None, pause_s[1], rng)
    clips = [shot.clip for shot in shots for _ in shot.frames]
    frames = np.concatenate([shot.frames for shot in shots])
    return Montage(footage, clips, frames, _shifts(footage.home, shots, rng), tuple(spans))


def _pause(
    footage: Footage, previous: Clip | None, coming: Clip | None, length_s: float, rng: np.random.Generator
) -> list[Shot]:
    seated = previous is not None and previous.label == "sit_down"
    others = [clip for clip in footage.clips if (clip.label == "stand_up") == seated] or footage.clips
    count = max(round(length_s / rng.uniform(*SHOT_OF_REST_S)), 2)
    ticks = np.maximum(np.rint(rng.dirichlet(np.full(count, 3.0)) * length_s * TICK_HZ).astype(int), 1)
    shots = []
    for index, length in enumerate(ticks):
        if previous and index == 0:
            shots.append(Shot(previous, len(previous) - 1 - _to_and_fro(previous.closing_rest, length, rng)))
        else:
            clip = coming if coming and index == count - 1 else others[rng.integers(len(others))]
            shots.append(Shot(clip, _to_and_fro(clip.opening_rest, length, rng)[::-1]))
    return shots


def _to_and_fro(frames: int, ticks: int, rng: np.random.Generator) -> Frames:
    """From frame 0 up to the last of `frames` and back, again and again."""
    turn = max(frames - 1, 0.4)
    travelled = np.arange(1, ticks + 1) * rng.uniform(0.4, 1.0)
    return np.rint(turn - np.abs(travelled % (2 * turn) - turn)).astype(np.int64)


def _shifts(home: Floats, shots: Sequence[Shot], rng: np.random.Generator) -> Floats:
    """Each clip stands at `home`. What still differs at a cut is made up at once, and fades away."""
    pieces = []
    correction, torso = np.zeros(3), home
    for index, (clip, frames) in enumerate(shots):
        to_home = home - clip.torso[clip.standing_frame]
        if index and clip is not shots[index - 1].clip:
            correction = np.clip(torso - clip.torso[frames[0]] - to_home, -MAX_CORRECTION_M, MAX_CORRECTION_M)
        fading = correction * np.exp(-np.arange(len(frames)) / (SETTLING_S * TICK_HZ))[:, None]
        pieces.append(to_home + fading)
        correction, torso = fading[-1], clip.torso[frames[-1]] + pieces[-1][-1]
    shifts = np.concatenate(pieces)
    # Nobody stands quite still, not even with a hand held up on one frozen frame.
    times_s = np.arange(len(shifts))[:, None] / TICK_HZ
    sway = np.sin(2 * np.pi * (times_s * rng.uniform(0.15, 0.4, 3) + rng.random(3))) * [SWAY_M, 0, SWAY_M]
    return np.asarray(shifts + sway)
