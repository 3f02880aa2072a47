"""Reads the skeletons of four research sets, each from its folder as published. All four are mirrored."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensors.errors import SourceError
from sensors.virtual.acting.editing import trim
from sensors.virtual.acting.rig import ELBOWS, FPS, HANDS, WRISTS, Y
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.acting.strokes import find_act, hand_paths
from sensors.virtual.acting.tracked import stage_tracked
from sensors.virtual.acting.vectors import Floats
from sensors.virtual.motion import Act, Motion

_UNMIRROR_Y_DOWN = np.array([-1, -1, 1])
_UTD_LABELS = dict(zip((1, 2, 3, 4, 6, 8, 9, 10, 11, 18, 19), GESTURES, strict=True))
_KINDER_GESTURES = {
    "Wave": "wave",
    "Swipe": "swipe",
    "Draw-a-circle": "circle",
    "Draw-a-triangle": "draw_triangle",
    "Draw-the-letter-X": "draw_x",
}
# As negatives these would contradict the gestures.
_KINDER_NEAR_TWINS = (
    *("Draw", "Make-the-letter-X", "Signal-someone-to-stop", "Push", "Punch"),
    *("Raise-your-hand", "Raise-your-other-hand"),
)
_SBU_LABELS = ("approach", "depart", "kick", "push", "handshake", "hug", "give", "punch")
_K3HI_LABELS = {
    "approaching": "approach",
    "departing": "depart",
    "exchanging": "give",
    "kicking": "kick",
    "pointing": "point",
    "punching": "punch",
    "pushing": "push",
    "shaking": "handshake",
}
_K3HI_TO_SBU = [0, 1, 8, 2, 4, 6, 3, 5, 7, 9, 11, 13, 10, 12, 14]
_SBU_TO_JOINTS = [2, 2, 1, 0, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12, 13, 14, 14]


class SkeletonClip(NamedTuple):
    motion: Motion
    """Has one Act if the clip shows a gesture, and none if it is a negative."""
    person: str
    action: str
    """The set's own name or number for what was done."""


class PairClip(NamedTuple):
    motions: tuple[Motion, ...]
    """Two people on one stage. Each has the same Act, as long as the clip."""
    label: str
    people: tuple[str, ...]
    """Empty where the set does not say."""


def utd_mhad_clips(folder: Path, people: Collection[str]) -> list[SkeletonClip]:
    """The named people's clips, such as {"1", "3"}. Gestures that the tracker lost are left out."""
    from scipy.io import loadmat

    clips = []
    for path, name in _find(folder, "*.mat", r"a(\d+)_s(\d+)_t\d+_skeleton\.mat$"):
        if name[2] not in people:
            continue
        with _reading(path):
            joints = loadmat(path)["d_skel"].transpose(2, 0, 1)[:, [3, 2, 1, 0, *range(4, 20)]]
            label = _UTD_LABELS.get(int(name[1]))
            (motion,) = stage_tracked(joints[:, None] * _UNMIRROR_Y_DOWN, FPS, label)
        act = find_act(motion, re.sub("(?<=swipe)_.*|(?<=circle)_.*", "", label)) if label else None
        if (act and act.label) == label:
            clips.append(SkeletonClip(replace(motion, acts=(act,) if act else ()), name[2], name[1]))
    return clips


def kinder_gator_clips(folder: Path) -> list[SkeletonClip]:
    """Waves, swipes, circles, triangles and X's as gestures, and the rest as negatives.

    Near twins of our gestures are left out, as are gestures that the skeleton does not show exactly once.
    """
    clips = []
    for path, name in _find(folder, "*.csv", r"POSE-p(\d+)_\d+-(.*?)-+\d+\.csv$"):
        person, action = name.groups()
        kind = next((kind for start, kind in _KINDER_GESTURES.items() if action.startswith(start)), None)
        if kind is None and action.startswith(_KINDER_NEAR_TWINS):
            continue
        with _reading(path):
            rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(61), ndmin=2, encoding="utf-8")
            times_ms = np.arange(rows[0, 0], rows[-1, 0], 1000 / FPS)
            joints = np.stack([np.interp(times_ms, rows[:, 0], column) for column in rows.T[1:]], axis=1)
            (motion,) = stage_tracked(joints.reshape(-1, 1, 20, 3) * _UNMIRROR_Y_DOWN, FPS, kind)
        motion = _without_t_pose(motion)
        act = find_act(motion, kind) if kind else None
        if act or kind is None:
            clips.append(SkeletonClip(replace(motion, acts=(act,) if act else ()), person, action))
    return clips


def sbu_clips(folder: Path) -> list[PairClip]:
    clips = []
    for path, name in _find(folder, "skeleton_pos.txt", r"s0*(\d+)s0*(\d+)/0([1-8])/\d+/[^/]+$"):
        with _reading(path):
            joints = np.loadtxt(path, delimiter=",", ndmin=2)[:, 1:].reshape(-1, 2, 15, 3)
            clips.append(_pair(joints, 15, _SBU_LABELS[int(name[3]) - 1], (name[1], name[2])))
    return clips


def k3hi_clips(folder: Path) -> list[PairClip]:
    """The frame rate is not published. Clips have about twice the frames of SBU's, so 30 is assumed."""
    from scipy.io import loadmat

    clips = []
    for path, name in _find(folder, "skeleton_A.mat", rf"({'|'.join(_K3HI_LABELS)})/\d+/[^/]+$"):
        with _reading(path):
            curves = [loadmat(file)["curve_B"] for file in (path, path.with_name("skeleton_B.mat"))]
            joints = np.stack([curve.reshape(3, 15, -1).T[:, _K3HI_TO_SBU] for curve in curves], axis=1)
            clips.append(_pair(joints, 30, _K3HI_LABELS[name[1]], ()))
    return clips


def _find(folder: Path, glob: str, pattern: str) -> list[tuple[Path, re.Match[str]]]:
    paths = sorted(folder.rglob(glob))
    found = [(path, name) for path in paths if (name := re.search(pattern, path.as_posix()))]
    if not found:
        raise SourceError(f"{folder} holds none of this set's skeleton files. Unpack the set there.")
    return found


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from scipy.io.matlab import MatReadError

    try:
        yield
    except (OSError, ValueError, KeyError, IndexError, MatReadError) as error:
        raise SourceError(f"{path} is not a readable skeleton file. Unpack the set again.") from error


def _without_t_pose(motion: Motion) -> Motion:
    """Every Kinder-Gator clip opens with the arms held out; it is kept from where they have come down."""
    heights_m = hand_paths(motion)[: len(motion.joints) // 2 + 1, :, Y]
    lower_m, higher_m = heights_m.min(axis=1), heights_m.max(axis=1)
    down = lower_m < max(float(lower_m.min()) + 0.05, -0.5)
    first = int((down & (np.diff(higher_m, append=np.inf) * motion.fps > -0.15)).argmax())
    return trim(motion, first / motion.fps, motion.duration_s)


def _pair(normalised: Floats, fps: float, label: str, people: tuple[str, ...]) -> PairClip:
    """From (T, 2, 15, 3) joints in SBU's order and units."""
    joints = (normalised * [2.56, 1.92, 1.28])[:, :, _SBU_TO_JOINTS]
    joints[:, :, WRISTS] += 0.15 * (joints[:, :, ELBOWS] - joints[:, :, HANDS])
    acts = (Act(0, len(joints) / fps, label),)
    # Hands shaped by the label would give it away to a model that is scored on these clips.
    return PairClip(tuple(replace(one, acts=acts) for one in stage_tracked(joints, fps)), label, people)
