"""Small figures that show a visitor how to make each gesture."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.virtual.motion import Act, Joint, Motion

_TURN_RAD = {"push": 0.9, "knock": 0.9, "come": 0.9, "me": 1.2, "sorry": 0.7}
"""A movement towards the camera shows only from the side."""
_LEAD_S = 0.6
_TRAIL_S = 0.9
_SIDE_BODY_HEIGHTS = 0.64
_PAIR_TURN_RAD = 0.25
_MOVES_M = 0.15
_LIMB_ENDS = (Joint.LEFT_HAND, Joint.RIGHT_HAND, Joint.LEFT_FOOT, Joint.RIGHT_FOOT)

type Floats = NDArray[np.float32]


class Sign(NamedTuple):
    """A gesture that the fingers make."""

    how: str
    fingers: tuple[int, ...]
    """Those that matter. The thumb is 0."""
    turn_rad: float
    tilt_rad: float
    """With the turn, the view that shows them best."""


SIGNS = {
    "come": Sign("Beckon, palm down", (1, 2, 3, 4), 1.3, 0.5),
    "me": Sign("Point at your nose", (1,), 1.4, 0.0),
    "money": Sign("A ring, palm up", (0, 1), 2.1, -0.25),
    "peace": Sign("Two fingers up", (1, 2), 0.0, 0.0),
}


class Hand(NamedTuple):
    """A close-up of the right hand, in a square of its own."""

    joints: Floats
    """(frames, 5, 5, 3). For each finger, thumb first: the wrist, the knuckle and the ends of its three
    bones. The third coordinate is the depth."""
    sign: Sign


class Preview(NamedTuple):
    """As in a mirror, like the 3D view: a visitor copies it with the hand on the same side.

    Places are x to the right and y down, in a square from (0, 0) to (1, 1).
    """

    joints: Floats
    """(frames, people, 20, 2). One person's square holds the upper body; a pair's, both whole bodies."""
    fps: float
    stroke: range
    """The frames of the gesture itself."""
    limbs: tuple[tuple[int, Joint], ...]
    """The hands and feet that move, each after the number of its person."""
    metre: float
    """Its length in the square."""
    hand: Hand | None = None

    def frame_at(self, time_s: float) -> int:
        return int(time_s * self.fps) % len(self.joints)

    def trail(self, frame: int, person: int, end: Joint) -> Floats:
        """(points, 2): the way a limb has come, kept for a moment after the stroke."""
        lingering = frame < self.stroke.stop + _TRAIL_S * self.fps
        until = min(frame + 1, self.stroke.stop) if lingering else 0
        return self.joints[self.stroke.start : until, person, end]


def previews_of(labels: Iterable[str], *, pairs: bool = False) -> dict[str, Preview]:
    """For those labels that have a script."""
    from sensors.virtual.acting.duet_scripts import INTERACTIONS
    from sensors.virtual.acting.scripts import SCRIPTED

    scripted, make = (INTERACTIONS, _of_two) if pairs else (SCRIPTED, _of_one)
    return {label: make(label) for label in labels if label in scripted}


def _of_one(label: str) -> Preview:
    from sensors.virtual.acting.routines import preview

    motion = preview(label)
    shown, stroke = _frames(motion, motion.acts[0])
    joints = motion.joints[shown, None] - motion.joints[0, Joint.PELVIS]
    flat = _seen(joints, _TURN_RAD.get(label, 0))[..., :2]
    side_m = max(_SIDE_BODY_HEIGHTS * motion.height_m, 2.15 * float(np.abs(flat[..., 0]).max()))
    square = (flat / side_m + (0.5, 0.92)).astype(np.float32)
    hand = _close_up(motion, shown, stroke, SIGNS[label]) if label in SIGNS else None
    return Preview(square, motion.fps, stroke, _moving(joints), 1 / side_m, hand)


def _of_two(label: str) -> Preview:
    from sensors.virtual.acting.duet_routines import demo_duet
    from sensors.virtual.acting.duet_scripts import WALKS
    from sensors.virtual.acting.performer import Performer

    duet = demo_duet(0, label, [Performer(restlessness=0)] * 2)
    shown, stroke = _frames(duet[0], next(act for act in duet[0].acts if act.label == label))
    joints = np.stack([motion.joints[shown] for motion in duet], axis=1)
    flat = _seen(joints, _PAIR_TURN_RAD)[..., :2]
    low, high = flat.min(axis=(0, 1, 2)), flat.max(axis=(0, 1, 2))
    side_m = float(max(high - low)) + 0.3
    square = ((flat - ((low[0] + high[0]) / 2, high[1])) / side_m + (0.5, 0.96)).astype(np.float32)
    return Preview(square, duet[0].fps, stroke, () if label in WALKS else _moving(joints), 1 / side_m)


def _frames(motion: Motion, act: Act) -> tuple[slice, range]:
    """Those to show, and among these the act's own."""
    first = max(int((act.start_s - _LEAD_S) * motion.fps), 0)
    stroke = range(int(act.start_s * motion.fps) - first, int(act.end_s * motion.fps) - first + 1)
    return slice(first, int((act.end_s + _TRAIL_S) * motion.fps)), stroke


def _seen(points: Floats, turn_rad: float, tilt_rad: float = 0.0) -> Floats:
    """(..., 3) of the stage's frame, mirrored, from the side and from above."""
    x, y, z = np.moveaxis(points, -1, 0)
    across, away = -x * np.cos(turn_rad) - z * np.sin(turn_rad), z * np.cos(turn_rad) - x * np.sin(turn_rad)
    down, away = (
        y * np.cos(tilt_rad) - away * np.sin(tilt_rad),
        away * np.cos(tilt_rad) + y * np.sin(tilt_rad),
    )
    return np.stack([across, down, away], axis=-1, dtype=np.float32)


def _moving(joints: Floats) -> tuple[tuple[int, Joint], ...]:
    """A foot counts only if it is lifted, as in a kick."""
    spans_m = np.ptp(joints - joints[:, :, Joint.PELVIS, None], axis=0)
    return tuple(
        (person, end)
        for person in range(joints.shape[1])
        for end in _LIMB_ENDS
        if (spans_m[person, end].max() if end in _LIMB_ENDS[:2] else spans_m[person, end, 1] / 2) > _MOVES_M
    )


def _close_up(motion: Motion, shown: slice, stroke: range, sign: Sign) -> Hand:
    """The hand keeps its last shape, so that this can be read at any time. One that beckons moves, though."""
    from sensors.virtual.body.bones import SIDE, Bone, bone_frames

    hands, middle = [], len(stroke) // 2
    beckons = np.ptp(motion.curls[shown][stroke.start + middle : stroke.stop], axis=0).max() > 0.1
    for frame in stroke if beckons else stroke[-1:]:
        joints, palms, curls = (
            np.array(track[shown][frame], np.float32) for track in (motion.joints, motion.palms, motion.curls)
        )
        bones = bone_frames(joints, palms, curls, 1.0)[SIDE:]
        wrist, starts = bones[Bone.PALM, 0], bones[Bone.FINGERS :, 0].reshape(5, 3, 3)
        tips = starts[:, -1:] + bones[Bone.FINGERS :, 1].reshape(5, 3, 3)[:, -1:]
        hands.append(np.concatenate([np.zeros((5, 1, 3)), starts - wrist, tips - wrist], axis=1))
    places = _seen(np.array(hands, np.float32), sign.turn_rad, sign.tilt_rad)
    low, high = places.min(axis=(0, 1, 2)), places.max(axis=(0, 1, 2))
    square = (places - (low + high) / 2) * 0.8 / max((high - low)[:2]) + 0.5
    held = np.clip(np.arange(len(motion.joints[shown])) - stroke.start, 0, len(hands) - 1)
    return Hand(np.asarray(square[held], np.float32), sign)
