"""Operations on two people's motion: placing it, fitting it to other bodies, and joining it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sensors.virtual.acting.couple import SHUFFLE_M, Couple, Duet, Stance
from sensors.virtual.acting.editing import mirror, rescale, retime
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import FPS, HIPS, SHOULDERS, X, Z
from sensors.virtual.acting.vectors import Floats, rotate, smoothstep, stack, unit
from sensors.virtual.motion import Act, Joint, Motion, Pose

STRAY_DEG = 12
"""How far the line between the two may turn from one piece of a chain to the next."""


def stance_at(duet: Duet, frame: int) -> Stance:
    joints = np.array([motion.joints[frame] for motion in duet], np.float64)
    sides = joints[:, SHOULDERS] + joints[:, HIPS]
    leftwards = sides[:, 0] - sides[:, 1]
    return Stance(joints[:, Joint.PELVIS, ::2], np.degrees(np.arctan2(-leftwards[:, Z], leftwards[:, X])))


def moved(motion: Motion, source: Floats, target: Floats, turn_deg: float = 0.0) -> Motion:
    """Turned about the x and z `source`, which is then carried to `target`."""
    turn_rad = math.radians(turn_deg)
    joints = rotate(motion.joints - stack(source[0], 0, source[1]), turn_rad, Z, X) + stack(
        target[0], 0, target[1]
    )
    palms = rotate(motion.palms, turn_rad, Z, X)
    return replace(motion, joints=joints.astype(np.float32), palms=palms.astype(np.float32))


def aligned(duet: Duet, place: Floats, share: float = 0.5, turn_deg: float = 0.0) -> Duet:
    """Starting with the second person towards +x of the first, and `share` of the way between at `place`."""
    first, second = stance_at(duet, 0).places
    turn_deg += math.degrees(math.atan2(*(second - first)[::-1]))
    source = first + share * (second - first)
    return moved(duet[0], source, place, turn_deg), moved(duet[1], source, place, turn_deg)


def recast(duet: Duet, heights_m: Sequence[float], rng: np.random.Generator, max_speed: float) -> Duet:
    """Recorded motion on bodies of these heights: in either order, with either hand, at another speed."""
    cast = list(duet[:: rng.choice([-1, 1])])
    cast = [mirror(motion) for motion in cast] if rng.random() < 0.5 else cast
    scales = np.divide(heights_m, [motion.height_m for motion in cast])
    speed = max_speed ** rng.uniform(-1, 1)
    places = stance_at((cast[0], cast[1]), 0).places
    # Skeleton trackers keep people who touch too far apart.
    spread = scales.mean() * rng.uniform(0.88, 1.02)
    first, second = (
        moved(rescale(retime(motion, speed), height_m), place * scale, place * spread)
        for motion, height_m, place, scale in zip(cast, heights_m, places, scales, strict=True)
    )
    return first, second


def chain(rng: np.random.Generator, pieces: Sequence[Duet], performers: Sequence[Performer]) -> Duet:
    """One after another along the x axis. Between two, the performers rest, walk if need be, and turn."""
    played = [aligned(pieces[0], np.zeros(2))]
    for piece in pieces[1:]:
        before = stance_at(played[-1], -1)
        piece = _placed_after(before, piece, rng)
        couple = Couple(rng, performers, before)
        couple.wait(rng.uniform(0.3, 0.8))
        couple.take_up(stance_at(piece, 0))
        couple.wait(0.1 + rng.exponential(0.25))
        first, second = (
            _eased(bridge, last.pose_at(math.inf), following.pose_at(0), rng)
            for bridge, last, following in zip(couple.duet(), played[-1], piece, strict=True)
        )
        played += [(first, second), piece]
    return _joined([piece[0] for piece in played]), _joined([piece[1] for piece in played])


def _placed_after(before: Stance, piece: Duet, rng: np.random.Generator) -> Duet:
    """With one performer, or their midpoint, staying put. The choice leans towards the stage's middle."""
    change_m = abs(stance_at(piece, 0).gap_m - before.gap_m)
    shares = [0.0, 1.0] if SHUFFLE_M < change_m < 2.2 * SHUFFLE_M else [0.0, 0.5, 1.0]
    way = before.places[1] - before.places[0]
    line_deg = -math.degrees(math.atan2(way[1], way[0]))
    turn_deg = line_deg - np.clip(line_deg + rng.normal(0, STRAY_DEG), -STRAY_DEG, STRAY_DEG)
    options = [aligned(piece, before.places[0] + share * way, share, turn_deg) for share in shares]
    return min(
        options, key=lambda one: math.hypot(*stance_at(one, -1).places.mean(axis=0)) + 0.4 * rng.random()
    )


def _eased(motion: Motion, first: Pose, last: Pose, rng: np.random.Generator) -> Motion:
    """Starting and ending in these poses instead of its own."""
    times_s = (np.arange(len(motion.joints)) / FPS)[:, None, None]
    leaving = smoothstep(times_s, rng.uniform(0.5, 0.9), 0)
    arriving = smoothstep(times_s[::-1], rng.uniform(0.4, 0.8), 0)
    joints, palms, curls = (
        (track + leaving * (start - track[0]) + arriving * (end - track[-1])).astype(np.float32)
        for track, start, end in zip((motion.joints, motion.palms, motion.curls), first, last, strict=True)
    )
    return replace(motion, joints=joints, palms=unit(palms).astype(np.float32), curls=curls.clip(0, 1))


def _joined(motions: Sequence[Motion]) -> Motion:
    starts_s = np.cumsum([0, *(motion.duration_s for motion in motions[:-1])]).tolist()
    acts = [
        Act(start_s + act.start_s, start_s + act.end_s, act.label)
        for motion, start_s in zip(motions, starts_s, strict=True)
        for act in motion.acts
    ]
    tracks = zip(*((motion.joints, motion.palms, motion.curls) for motion in motions), strict=True)
    joints, palms, curls = map(np.concatenate, tracks)
    return Motion(joints, palms, curls, FPS, motions[0].height_m, tuple(acts))
