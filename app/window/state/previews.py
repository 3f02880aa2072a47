"""Small stick figures that show a visitor how to make each gesture."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.virtual.motion import Joint, Motion

_TURN_RAD = {"push": 0.9, "knock": 0.9, "come": 0.9, "me": 0.9, "sorry": 0.7}
"""A movement towards the camera shows only from the side."""
_LEAD_S = 0.6
_TRAIL_S = 0.9
_SIDE_BODY_HEIGHTS = 0.64


class Preview(NamedTuple):
    """As in a mirror, like the 3D view: a visitor copies it with the hand on the same side."""

    joints: NDArray[np.float32]
    """(frames, 20, 2): x to the right and y down, in a square from (0, 0) to (1, 1) round the upper body."""
    fps: float
    stroke: range
    """The frames of the gesture itself."""
    hands: tuple[Joint, ...]
    """Those that move."""

    def frame_at(self, time_s: float) -> int:
        return int(time_s * self.fps) % len(self.joints)

    def trail(self, frame: int, hand: Joint) -> NDArray[np.float32]:
        """(points, 2): the way the hand has come, kept for a moment after the stroke."""
        lingering = frame < self.stroke.stop + _TRAIL_S * self.fps
        return self.joints[self.stroke.start : min(frame + 1, self.stroke.stop) if lingering else 0, hand]


def previews_of(labels: Iterable[str]) -> dict[str, Preview]:
    """For those labels that have a script."""
    from sensors.virtual.acting.routines import preview
    from sensors.virtual.acting.scripts import SCRIPTED

    return {label: _flatten(preview(label), _TURN_RAD.get(label, 0)) for label in labels if label in SCRIPTED}


def _flatten(motion: Motion, turn_rad: float) -> Preview:
    act = motion.acts[0]
    first = max(int((act.start_s - _LEAD_S) * motion.fps), 0)
    joints = motion.joints[first : int((act.end_s + _TRAIL_S) * motion.fps)]
    x, y, z = np.moveaxis(joints - motion.joints[0, Joint.PELVIS], -1, 0)
    flat = np.stack([-x * np.cos(turn_rad) - z * np.sin(turn_rad), y], axis=-1)
    side_m = max(_SIDE_BODY_HEIGHTS * motion.height_m, 2.15 * float(np.abs(flat[..., 0]).max()))
    square = flat / side_m + (0.5, 0.92)
    stroke = range(int(act.start_s * motion.fps) - first, int(act.end_s * motion.fps) - first + 1)
    hands = (Joint.LEFT_HAND, Joint.RIGHT_HAND)
    moving = tuple(hand for hand in hands if np.ptp(motion.joints[:, hand], axis=0).max() > 0.15)
    return Preview(square.astype(np.float32), motion.fps, stroke, moving)
