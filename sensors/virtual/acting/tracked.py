"""Makes a Motion of a tracker's skeleton, which jitters, leans, stretches its bones and has no fingers."""

import numpy as np

from sensors.virtual.acting.performer import REFERENCE_HEIGHT_M
from sensors.virtual.acting.rig import (
    ANKLES,
    ELBOWS,
    FEET,
    HANDS,
    HIPS,
    KNEES,
    SHOULDERS,
    SIDES,
    WRISTS,
    X,
    Y,
    Z,
)
from sensors.virtual.acting.scripts import FINGERS
from sensors.virtual.acting.vectors import Floats, across, bend_limb, length, rotate, smoothstep, swing, unit
from sensors.virtual.motion import Joint, Motion

_UP = np.array([0.0, -1, 0])
_ANKLE_M = 0.075
_RAISED_FINGERS = {
    None: "relaxed",
    "knock": "fist",
    "draw_x": "point",
    "draw_triangle": "point",
}
_PALMS_INWARDS = ("clap", "cross_arms")


def stage_tracked(joints: Floats, fps: float, label: str | None = None) -> list[Motion]:
    """One Motion a person from (T, people, 20, 3) joints: unmirrored camera-frame metres, in Joint's order.

    The people are levelled together and stood on the floor, around the origin. One alone starts facing -z.
    `label` only shapes the hands. The pelvis, spine and feet are rebuilt, so they may hold anything.
    """
    joints = _level(_smooth(joints, fps))
    joints[..., ::2] -= joints[0][:, ANKLES].mean(axis=(0, 1))[::2]
    if joints.shape[1] == 1:
        leftwards = _leftwards(joints[:5, 0]).mean(axis=0)
        joints = rotate(joints, np.arctan2(leftwards[Z], leftwards[X]), Z, X)
    return [_rebuild(person, fps, label) for person in joints.swapaxes(0, 1)]


def _smooth(joints: Floats, fps: float) -> Floats:
    from scipy.ndimage import gaussian_filter1d

    # A median of three drops one-frame glitches. Arms are smoothed least: a knock lasts five frames.
    padded = np.concatenate([joints[:1], joints, joints[-1:]])
    a, b, c = padded[:-2], padded[1:-1], padded[2:]
    median = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    joints = np.where(length(joints - median) > 0.04, median, joints)
    smooth: Floats = gaussian_filter1d(joints.astype(float), 0.06 * fps, axis=0, mode="nearest")
    arms = [*ELBOWS, *WRISTS, *HANDS]
    smooth[:, :, arms] = gaussian_filter1d(
        joints[:, :, arms].astype(float), 0.028 * fps, axis=0, mode="nearest"
    )
    return smooth


def _level(joints: Floats) -> Floats:
    """Takes gravity from the frames in which each person stands tallest."""
    axis = joints[:, :, Joint.NECK] - joints[:, :, ANKLES].mean(axis=2)
    tall_m = length(axis)[..., 0]
    tallest = tall_m >= np.quantile(tall_m, 0.6, axis=0)
    return swing(joints, unit(np.median(axis[tallest], axis=0)), _UP)


def _leftwards(joints: Floats) -> Floats:
    sides = joints[:, SHOULDERS] + joints[:, HIPS]
    return across(sides[:, 0] - sides[:, 1], _UP)


def _bone_m(joints: Floats, inner: list[int], outer: list[int]) -> float:
    return float(np.median(length(joints[:, outer] - joints[:, inner])))


def _rebuild(joints: Floats, fps: float, label: str | None) -> Motion:
    leftwards = _leftwards(joints)[:, None]
    ahead, outwards = np.cross(leftwards, _UP), -SIDES[:, None] * leftwards
    seat = joints[:, HIPS].mean(axis=1)
    thigh_m, shin_m = _bone_m(joints, HIPS, KNEES), _bone_m(joints, KNEES, ANKLES)
    trunk_m = float(np.quantile(length(joints[:, Joint.HEAD] - seat), 0.7))
    height_m = (thigh_m + shin_m + trunk_m) / 0.895
    scale = height_m / REFERENCE_HEIGHT_M

    # Trackers put the shoulders too low or too near the neck; the bodies expect the rig's proportions.
    spine = unit(joints[:, Joint.NECK] - seat)
    joints[:, Joint.NECK] = seat + (trunk_m - 0.145 * scale**0.35) * spine
    joints[:, Joint.PELVIS] = seat + 0.04 * scale * spine
    joints[:, Joint.SPINE] = 0.55 * joints[:, Joint.PELVIS] + 0.45 * joints[:, Joint.NECK]
    middle = joints[:, Joint.NECK] - 0.075 * scale * spine
    joints[:, SHOULDERS] += (middle - joints[:, SHOULDERS].mean(axis=1))[:, None]
    joints[:, HIPS] = seat[:, None] + 0.09 * scale * outwards

    lowest = joints[:, ANKLES, Y].max(axis=1)
    joints[..., Y] -= np.median(lowest) + _ANKLE_M * scale
    joints[:, ANKLES, Y] = np.minimum(joints[:, ANKLES, Y], -_ANKLE_M * scale)
    _fit_limbs(joints, (HIPS, KNEES, ANKLES), thigh_m, shin_m, 0.04 * ahead)
    joints[..., Y] -= np.maximum(joints[:, ANKLES, Y].max(axis=1, keepdims=True) + _ANKLE_M * scale, 0)
    joints[:, FEET] = joints[:, ANKLES] + scale * (0.16 * ahead + 0.035 * outwards - 0.05 * _UP)

    fingers: Floats = joints[:, HANDS] - joints[:, WRISTS]
    upper_m, fore_m = _bone_m(joints, SHOULDERS, ELBOWS), _bone_m(joints, ELBOWS, WRISTS)
    _fit_limbs(joints, (SHOULDERS, ELBOWS, WRISTS), upper_m, fore_m, 0.01 * (outwards - ahead - _UP))
    fingers = unit(fingers + 0.04 * unit(joints[:, WRISTS] - joints[:, ELBOWS]))
    joints[:, HANDS] = joints[:, WRISTS] + 0.085 * scale * fingers

    # No tracker here reports palms: hanging ones face the thighs, and raised ones turn ahead and down.
    raised = smoothstep((middle[:, None, Y] - joints[:, HANDS, Y]) / scale, -0.45, -0.1)[..., None]
    turned = 0.1 if label in _PALMS_INWARDS else 0.75
    palms = across(turned * raised * (ahead - _UP) - (1 - turned * raised) * outwards, fingers)
    relaxed, shaped = np.array(FINGERS["relaxed"]), np.array(FINGERS[_RAISED_FINGERS.get(label, "open")])
    curls = relaxed + raised * (shaped - relaxed)
    return Motion(
        joints.astype(np.float32), palms.astype(np.float32), curls.astype(np.float32), fps, height_m
    )


def _fit_limbs(
    joints: Floats, chain: tuple[list[int], ...], upper_m: float, lower_m: float, usual_bend: Floats
) -> None:
    """Gives a pair of limbs fixed bone lengths. `usual_bend` decides the way a nearly straight one bends."""
    root, middle, end = (joints[:, pair] for pair in chain)
    pole = middle - (root + end) / 2 + usual_bend
    joints[:, chain[1]], joints[:, chain[2]] = bend_limb(root, end, pole, upper_m, lower_m)
