"""Turns controls, such as where a hand is and how far the back bends, into joints.

Body frame: x to the performer's right, y up, z ahead; negated, it is the stage frame. Each arm is controlled
in its own frame, whose origin is between the shoulders and whose x points outwards on that arm's side, so
one script serves both arms. Controls are metres on the reference body, and degrees.
"""

from enum import IntEnum

import numpy as np

from sensors.virtual.acting.performer import REFERENCE_HEIGHT_M, Performer
from sensors.virtual.acting.vectors import (
    Floats,
    across,
    bend_limb,
    length,
    rotate,
    smoothstep,
    stack,
    swing,
    unit,
)
from sensors.virtual.motion import Act, Joint, Motion, Pose

FPS = 30.0
X, Y, Z = range(3)
LEFT, RIGHT = range(2)
SIDES = np.array([-1.0, 1.0])
SHOULDERS, ELBOWS, WRISTS, HANDS = ([Joint.LEFT_SHOULDER + n, Joint.RIGHT_SHOULDER + n] for n in range(4))
HIPS, KNEES, ANKLES, FEET = ([Joint.LEFT_HIP + n, Joint.RIGHT_HIP + n] for n in range(4))
SEAT_BEHIND_M = 0.4
"""How far the pelvis moves back from the feet on sitting down."""


class Arm(IntEnum):
    """An arm's controls are the knuckles' place, these, and five finger curls."""

    ELBOW = 3  # lifts the elbow outwards
    ROLL = 4  # with the forearm ahead, 0 is thumb up, 90 palm down and -90 palm up
    FLEX = 5  # bends the wrist towards the palm
    TILT = 6  # bends the wrist towards the thumb


PLACE, CURLS, ARM_CONTROLS = slice(0, 3), slice(7, 12), 12


class Body(IntEnum):
    RIGHT = 0  # where the feet are, in true metres
    AHEAD = 1
    HEADING = 2  # all turns and leans are to the right
    SIT = 3  # 0 to 1
    CROUCH = 4
    BEND = 5
    LEAN = 6
    TWIST = 7
    SHIFT = 8  # moves the hips sideways
    SHRUG = 9
    NOD = 10


def solve(arms: Floats, body: Floats, performer: Performer, acts: tuple[Act, ...] = ()) -> Motion:
    """Controls come at FPS: `arms` is (T, 2, ARM_CONTROLS), left first, and `body` is (T, len(Body))."""
    joints: Floats = np.empty((len(body), len(Joint), 3))
    steps = _steps(body, performer)
    _place_legs(joints, body, steps, performer)
    hands = arms[..., PLACE].copy()
    hanging = smoothstep(hands[..., Y], -0.5, -0.58) * smoothstep(hands[..., X], 0.15, 0.2)
    hands[..., Z] -= 0.6 * hanging * steps[..., Z] / performer.scale
    shoulders = _place_trunk(joints, body, hands, performer)
    palms = _place_arms(joints, arms, hands, shoulders, np.radians(body[:, Body.TWIST, None]), performer)

    heading = np.radians(body[:, Body.HEADING, None])
    joints = rotate(joints, heading, Z, X) + stack(body[:, Body.RIGHT], 0, body[:, Body.AHEAD])[:, None]
    palms = rotate(palms, heading, Z, X)
    curls = np.clip(arms[..., CURLS], 0, 1)
    return Motion(
        -joints.astype(np.float32),
        -palms.astype(np.float32),
        curls.astype(np.float32),
        FPS,
        performer.height_m,
        acts,
    )


def seat_height_m(pose: Pose, height_m: float) -> float:
    """How high the seat under a sitting performer is."""
    return float(-pose.joints[Joint.PELVIS, Y] - 0.125 * height_m / REFERENCE_HEIGHT_M)


def _steps(body: Floats, performer: Performer) -> Floats:
    """(T, 2, 3): how far walking moves each foot from under the body. The gait follows from the speed."""
    place = stack(body[:, Body.RIGHT], 0, body[:, Body.AHEAD])
    heading = np.radians(body[:, Body.HEADING])
    velocity = rotate(np.gradient(place, axis=0) * FPS, heading, X, Z)
    effort = (length(velocity)[:, 0] + 0.15 * np.abs(np.gradient(heading)) * FPS) / performer.scale
    cycles_hz = 0.65 + 0.22 * effort
    phase = (np.cumsum(cycles_hz)[:, None] / FPS + np.array([0, 0.5])) % 1
    grounded = 0.6
    flight = np.clip((phase - grounded) / (1 - grounded), 0, 1)
    # A grounded foot moves back exactly as fast as the body moves on, so it does not slide.
    lead_s = (grounded / 2 - phase + smoothstep(flight)) / cycles_hz[:, None]
    steps: Floats = velocity[:, None] * lead_s[..., None]
    steps[..., Y] = 0.11 * performer.scale * np.sin(np.pi * flight**0.7) * np.tanh(2 * effort)[:, None]
    return steps


def _place_legs(joints: Floats, body: Floats, steps: Floats, performer: Performer) -> None:
    scale = performer.scale
    thigh_m, shin_m, ankle_m = (bone * scale * performer.legs for bone in (0.43, 0.42, 0.075))
    sit, crouch_m = body[:, Body.SIT], body[:, Body.CROUCH] * scale
    ankles: Floats = steps + stack(SIDES * 0.105 * scale * performer.stance, ankle_m, 0)
    # The hips move back to balance a bend or a crouch.
    balance_m = 0.16 * scale * np.sin(np.radians(body[:, Body.BEND])) * (1 - sit) + 0.4 * crouch_m
    centre = stack(body[:, Body.SHIFT] * scale * (1 - sit), 0, -balance_m - SEAT_BEHIND_M * scale * sit)
    hips = centre[:, None] + stack(SIDES * 0.09 * scale, 0, 0)
    spread_m = length((hips - ankles)[..., ::2])[..., 0]
    upright_m = np.sqrt(np.maximum((0.997 * (thigh_m + shin_m)) ** 2 - spread_m**2, 0))
    # The trailing heel lifts in a long stride, which spares the hips half of the dip.
    ankles[..., Y] += 0.25 * np.maximum(-steps[..., Z] - 0.1 * scale, 0)
    standing_m = (ankles[..., Y] + upright_m).min(axis=1) - crouch_m
    seated_m = (shin_m + ankle_m + 0.04 * scale) * performer.seat
    hips[..., Y] = (standing_m + sit * (seated_m - standing_m))[:, None]
    knees, ankles = bend_limb(hips, ankles, stack(SIDES * 0.15 * performer.stance, 0.3, 1), thigh_m, shin_m)
    toes = ankles + scale * stack(SIDES * 0.035, -0.05, 0.16)
    joints[:, Joint.LEFT_HIP :] = np.stack([hips, knees, ankles, toes], axis=2).reshape(-1, 8, 3)
    joints[:, Joint.PELVIS] = hips.mean(axis=1) + np.array([0, 0.04 * scale, 0])


def _place_trunk(joints: Floats, body: Floats, hands: Floats, performer: Performer) -> Floats:
    """Places the spine and head, and returns the (T, 2, 3) shoulders as they are with the arms at rest."""
    scale = performer.scale
    neck_m = 1.26 * performer.head_m
    trunk_m = performer.height_m - performer.head_m - neck_m - (0.925 * performer.legs + 0.04) * scale
    # The trunk joins in: it turns after a hand that reaches ahead or across, and leans away from a high one.
    raised = smoothstep(hands[..., Y], -0.5, -0.1)
    follow_deg = (raised * (22 * (hands[..., X] - 0.2) - 14 * hands[..., Z])) @ SIDES
    away_deg = -5 * smoothstep(hands[..., Y], 0, 0.6) @ SIDES
    bend = np.radians(body[:, Body.BEND] + performer.slouch_deg)
    lean = np.radians(body[:, Body.LEAN] + away_deg - 70 * body[:, Body.SHIFT] * (1 - body[:, Body.SIT]))
    twist = np.radians(body[:, Body.TWIST] + follow_deg)

    def upwards(bend_rad: Floats, lean_rad: Floats) -> Floats:
        return rotate(rotate(np.array([0.0, 1, 0]), bend_rad, Y, Z), lean_rad, Y, X)

    chest = upwards(1.1 * bend, 1.25 * lean)
    joints[:, Joint.SPINE] = joints[:, Joint.PELVIS] + 0.45 * trunk_m * upwards(0.8 * bend, 0.7 * lean)
    joints[:, Joint.NECK] = joints[:, Joint.SPINE] + 0.55 * trunk_m * chest
    nod = 0.8 * bend + np.radians(body[:, Body.NOD] + 7)
    joints[:, Joint.HEAD] = joints[:, Joint.NECK] + neck_m * upwards(nod, 0.6 * lean)
    middle = joints[:, Joint.NECK] + (body[:, Body.SHRUG, None] - 0.07) * scale * chest
    rightwards = across(rotate(np.array([1.0, 0, 0]), twist, Z, X), chest)
    shoulders: Floats = (
        middle[:, None] + 0.18 * scale * performer.shoulders * SIDES[:, None] * rightwards[:, None]
    )
    return shoulders


def _place_arms(
    joints: Floats, arms: Floats, hands: Floats, shoulders: Floats, twist_rad: Floats, performer: Performer
) -> Floats:
    """Places both arms, and returns the (T, 2, 3) palm normals."""
    scale = performer.scale
    upper_m, fore_m, hand_m = (bone * scale * performer.arms for bone in (0.3, 0.255, 0.09))
    origin, outwards = shoulders.mean(axis=1, keepdims=True), stack(SIDES, 1, 1)

    def to_arm(points: Floats) -> Floats:
        return rotate(points - origin, twist_rad, X, Z) * outwards

    goal = hands * scale * np.array([performer.shoulders**0.5, performer.arms, performer.arms])
    goal = _keep_out(goal, np.array([0, -0.3, 0]) * scale, np.array([0.18, 0.5, 0.135]) * scale)
    goal = _keep_out(
        goal, to_arm(joints[:, None, Joint.HEAD]), np.array([0.9, 1.15, 1.05]) * performer.head_m
    )
    crossing = smoothstep(hands[..., X], 0.15, -0.25)
    girdle = stack(
        -0.025 * crossing,
        0.055 * smoothstep(hands[..., Y], -0.05, 0.6),
        0.04 * smoothstep(hands[..., Z], 0.25, 0.65) + 0.04 * crossing,
    )
    shoulder = to_arm(shoulders) + scale * girdle

    # "Down" and "out" are carried along from an arm held ahead, so the elbow never flips.
    direction, ahead = unit(goal - shoulder), np.array([0.0, 0, 1])
    down, out = (swing(np.array(axis), ahead, direction) for axis in ([0, -1.0, 0], [1.0, 0, 0]))
    lift = np.radians(arms[..., Arm.ELBOW] + performer.elbows_out_deg + 22 * crossing)[..., None]
    pole, inwards = np.cos(lift) * down + np.sin(lift) * out, np.sin(lift) * down - np.cos(lift) * out
    elbow, end = bend_limb(shoulder, goal, pole, upper_m, fore_m + hand_m)
    forearm = unit(end - elbow)
    wrist = elbow + fore_m * forearm

    roll, flex, tilt = (np.radians(arms[..., control, None]) for control in (Arm.ROLL, Arm.FLEX, Arm.TILT))
    thumbwards = np.cross(inwards, forearm)
    palm = np.cos(roll) * inwards - np.sin(roll) * thumbwards
    thumbwards = np.cos(roll) * thumbwards + np.sin(roll) * inwards
    fingers = np.cos(tilt) * forearm + np.sin(tilt) * thumbwards
    fingers, palm = np.cos(flex) * fingers + np.sin(flex) * palm, np.cos(flex) * palm - np.sin(flex) * fingers

    chain = np.stack([shoulder, elbow, wrist, wrist + hand_m * fingers], axis=2) * outwards[:, None]
    joints[:, Joint.LEFT_SHOULDER : Joint.LEFT_HIP] = (
        rotate(chain.reshape(-1, 8, 3), twist_rad, Z, X) + origin
    )
    return rotate(palm * outwards, twist_rad, Z, X)


def _keep_out(points: Floats, centre: Floats, radii: Floats) -> Floats:
    """Moves points that lie inside an ellipsoid to its surface."""
    offset = points - centre
    return centre + offset / np.clip(length(offset / radii), 1e-6, 1)
