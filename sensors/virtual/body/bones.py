"""From a pose to a frame for each bone, down to the joints of the fingers.

A bone's y axis runs along it, z points forwards (out of the palm, for a hand), and x is y x z.
"""

from enum import IntEnum

import numpy as np
from numba import njit

from sensors.virtual.motion import Joint
from sensors.virtual.raster import Singles, Vector, cross


class Bone(IntEnum):
    """From COLLAR on these are the left side's. The right side's come SIDE later."""

    BELLY = 0
    CHEST = 1
    NECK = 2
    HEAD = 3
    SKIRT = 4
    COLLAR = 5
    UPPER_ARM = 6
    FOREARM = 7
    THIGH = 8
    SHIN = 9
    FOOT = 10
    PALM = 11
    FINGERS = 12  # three bones each, thumb first


SIDE = Bone.FINGERS + 15 - Bone.COLLAR
BONES = Bone.COLLAR + 2 * SIDE

# A right hand of a person 1.75 m tall, in the palm's frame: the thumb lies towards +x.
PALM_M = 0.095
KNUCKLES_M = np.array([[0.02, 0.02], [0.031, 0.093], [0.0105, 0.097], [-0.0105, 0.093], [-0.03, 0.085]])
FINGERS_M = np.array([0.105, 0.088, 0.096, 0.09, 0.072])
PHALANX_SHARES = np.array([0.45, 0.3, 0.25])
SPLAYS = np.array([0.0, 0.16, 0.02, -0.11, -0.27])
VEE_SPLAYS = np.array([0.0, 0.17, -0.27, 0.0, 0.0])
FIST_RAD = np.radians([80.0, 175.0, 235.0])
THUMB_OPEN = np.array([[0.75, 0.62, 0.2], [0.62, 0.77, 0.12], [0.6, 0.8, 0.0]])
THUMB_CLOSED = np.array([[0.35, 0.68, 0.65], [-0.25, 0.8, 0.55], [-0.85, 0.5, 0.15]])


@njit(cache=True, nogil=True)
def _row(table: Singles, index: int) -> Vector:
    return np.float64(table[index, 0]), np.float64(table[index, 1]), np.float64(table[index, 2])


@njit(cache=True, nogil=True)
def _add(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@njit(cache=True, nogil=True)
def _between(a: Vector, b: Vector, share: float) -> Vector:
    return _add(a, _add(b, a, -1.0), share)


@njit(cache=True, nogil=True)
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, nogil=True)
def _unit(a: Vector) -> Vector:
    return _add((0.0, 0.0, 0.0), a, 1 / np.sqrt(_dot(a, a) + 1e-18))


@njit(cache=True, nogil=True)
def _set(bone: Singles, start: Vector, end: Vector, hint: Vector, hint_is_x: bool) -> None:
    """Write a bone whose x or z axis lies as near to `hint` as it can."""
    span = _add(end, start, -1.0)
    y = _unit(_add(span, (1e-7, 2e-7, 3e-7), 1.0))  # tracked joints can coincide
    if hint_is_x:
        hint = cross(hint, y)
    x = _unit(cross(y, _add(hint, (3e-5, 1e-5, -2e-5), 1.0)))
    for index, vector in enumerate((start, span, x, y, cross(x, y))):
        bone[index, 0], bone[index, 1], bone[index, 2] = vector


@njit(cache=True, nogil=True)
def _set_fingers(bones: Singles, palm: Singles, curls: Singles, scale: float, thumb_side: float) -> None:
    wrist, x, y, z = (
        _row(palm, 0),
        _add((0.0, 0.0, 0.0), _row(palm, 2), thumb_side),
        _row(palm, 3),
        _row(palm, 4),
    )
    vee = max(curls[3] - curls[2], 0.0) ** 2  # index and middle finger part as the ring finger closes
    for finger in range(5):
        start = _add(_add(wrist, x, KNUCKLES_M[finger, 0] * scale), y, KNUCKLES_M[finger, 1] * scale)
        curl = np.float64(curls[finger])
        for part in range(3):
            if finger == 0:
                way = _unit(_between(_row(THUMB_OPEN, part), _row(THUMB_CLOSED, part), curl))
            else:
                bend = curl * FIST_RAD[part]
                splay = SPLAYS[finger] + vee * VEE_SPLAYS[finger]
                way = _unit((splay * (1 - curl) ** 2, np.cos(bend), np.sin(bend)))
            length = FINGERS_M[finger] * PHALANX_SHARES[part] * scale
            end = _add(_add(_add(start, x, way[0] * length), y, way[1] * length), z, way[2] * length)
            _set(bones[3 * finger + part], start, end, z if finger == 0 else x, finger > 0)
            start = end


@njit(cache=True, nogil=True)
def bone_frames(joints: Singles, palms: Singles, curls: Singles, scale: float) -> Singles:
    """(BONES, 5, 3): each bone's start, its span to its end, and its x, y and z axes.

    Takes a Pose's arrays, and the performer's height as a share of 1.75 m.
    """
    bones = np.empty((BONES, 5, 3), np.float32)
    left_hip, right_hip = _row(joints, Joint.LEFT_HIP.value), _row(joints, Joint.RIGHT_HIP.value)
    left_shoulder = _row(joints, Joint.LEFT_SHOULDER.value)
    right_shoulder = _row(joints, Joint.RIGHT_SHOULDER.value)
    left_knee, right_knee = _row(joints, Joint.LEFT_KNEE.value), _row(joints, Joint.RIGHT_KNEE.value)
    hips, shoulders = _between(left_hip, right_hip, 0.5), _between(left_shoulder, right_shoulder, 0.5)
    hip_line, shoulder_line = _add(left_hip, right_hip, -1.0), _add(left_shoulder, right_shoulder, -1.0)

    # Trackers put the spine joint at different heights, so only its bend away from the straight line is used.
    up = _unit(_add(shoulders, hips, -1.0))
    bend = _add(_row(joints, Joint.SPINE.value), hips, -1.0)
    waist = _add(_between(hips, shoulders, 0.45), _add(bend, up, -_dot(bend, up)), 0.6)
    head = _row(joints, Joint.HEAD.value)
    crown = _add(_add(head, _unit(_add(head, _row(joints, Joint.NECK.value), -1.0)), 1.0), up, 0.3)
    _set(bones[Bone.BELLY.value], hips, waist, _add(hip_line, shoulder_line, 0.2), True)
    _set(bones[Bone.CHEST.value], waist, shoulders, shoulder_line, True)
    _set(bones[Bone.NECK.value], shoulders, head, shoulder_line, True)
    _set(bones[Bone.HEAD.value], head, crown, shoulder_line, True)
    forward, chest_up = _row(bones[Bone.CHEST.value], 4), _row(bones[Bone.CHEST.value], 3)

    skirt = bones[Bone.SKIRT.value]
    _set(skirt, _between(left_knee, right_knee, 0.5), hips, hip_line, True)
    for axis in (2, 4):  # the cloth stretches over parted knees, and lies flat on a lap
        apart = abs(_dot(_add(left_knee, right_knee, -1.0), _row(skirt, axis))) / scale
        slack = 1 - 0.35 * abs(skirt[axis, 1])
        for component in range(3):
            skirt[axis, component] *= max(1.0, 0.65 + 2 * apart) * slack

    for side in range(2):
        arm, leg = Joint.LEFT_SHOULDER.value + 4 * side, Joint.LEFT_HIP.value + 4 * side
        own = bones[side * SIDE :]
        shoulder, elbow, wrist = _row(joints, arm), _row(joints, arm + 1), _row(joints, arm + 2)
        knuckles = _add(wrist, _unit(_add(_row(joints, arm + 3), wrist, -1.0)), PALM_M * scale)
        palm = _row(palms, side)
        _set(own[Bone.COLLAR.value], _add(shoulders, chest_up, 0.05 * scale), shoulder, forward, False)
        _set(own[Bone.UPPER_ARM.value], shoulder, elbow, forward, False)
        _set(own[Bone.FOREARM.value], elbow, wrist, palm, False)
        _set(own[Bone.PALM.value], wrist, knuckles, palm, False)
        _set_fingers(own[Bone.FINGERS.value :], own[Bone.PALM.value], curls[side], scale, 2.0 * side - 1)
        for part in range(3):
            _set(
                own[Bone.THIGH.value + part],
                _row(joints, leg + part),
                _row(joints, leg + part + 1),
                hip_line,
                True,
            )
    return bones
