"""Operations on whole Motions. Acts follow along."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sensors.virtual.acting.performer import REFERENCE_HEIGHT_M, Performer
from sensors.virtual.acting.rig import ELBOWS, FPS, HANDS, SHOULDERS, WRISTS, X, Y, Z
from sensors.virtual.acting.scripts import mirrored_label
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.acting.vectors import Floats, bend_limb, length, smoothstep, unit
from sensors.virtual.motion import Act, Joint, Motion

_OTHER_SIDE = [*range(4), *range(8, 12), *range(4, 8), *range(16, 20), *range(12, 16)]


def mirror(motion: Motion) -> Motion:
    """The same with the other hand, which swaps left with right and clockwise with counterclockwise."""
    flip = np.array([-1, 1, 1], np.float32)
    return replace(
        motion,
        joints=motion.joints[:, _OTHER_SIDE] * flip,
        palms=motion.palms[:, ::-1] * flip,
        curls=motion.curls[:, ::-1].copy(),
        acts=tuple(act._replace(label=mirrored_label(act.label)) for act in motion.acts),
    )


def retime(motion: Motion, speed: float) -> Motion:
    """Played `speed` times as fast, and resampled at FPS."""
    last = len(motion.joints) - 1
    positions = np.arange(0, last + 1e-6, speed * motion.fps / FPS)
    before = positions.astype(int)
    share = (positions - before).astype(np.float32)[:, None, None]
    joints, palms, curls = (
        track[before] + share * (track[np.minimum(before + 1, last)] - track[before])
        for track in (motion.joints, motion.palms, motion.curls)
    )
    acts = tuple(Act(act.start_s / speed, act.end_s / speed, act.label) for act in motion.acts)
    return Motion(joints, unit(palms).astype(np.float32), curls, FPS, motion.height_m, acts)


def rescale(motion: Motion, height_m: float) -> Motion:
    return replace(motion, joints=motion.joints * np.float32(height_m / motion.height_m), height_m=height_m)


def trim(motion: Motion, start_s: float, end_s: float) -> Motion:
    first = max(round(start_s * motion.fps), 0)
    kept = slice(first, max(round(end_s * motion.fps), first) + 1)
    cut = replace(motion, joints=motion.joints[kept], palms=motion.palms[kept], curls=motion.curls[kept])
    acts = [
        Act(max(act.start_s, 0), min(act.end_s, cut.duration_s), act.label)
        for act in _delayed(motion.acts, -first / motion.fps)
    ]
    return replace(cut, acts=tuple(act for act in acts if act.start_s < act.end_s))


def cut_rest(motion: Motion, *, before: bool = True, after: bool = True) -> Motion:
    """Without what precedes the first Act and follows the last; with no Act, without the still ends."""
    if motion.acts:
        start_s, end_s = motion.acts[0].start_s, motion.acts[-1].end_s
    else:
        away_m = length(motion.joints[:, None] - motion.joints[[0, -1]]).max(axis=(2, 3))
        moved = away_m >= 0.2 * away_m.max(axis=0)
        start_s, end_s = sorted(
            np.array([moved[:, 0].argmax(), np.flatnonzero(moved[:, 1])[-1]]) / motion.fps
        )
    return trim(motion, start_s if before else 0, end_s if after else motion.duration_s)


def seat(motion: Motion) -> Motion:
    """A standing motion's upper body on seated legs, with the pelvis above the origin."""
    seated = Timeline(0, Performer(motion.height_m), seated=True)
    seated.advance(0)
    legs = seated.motion().joints[0]
    joints = motion.joints - motion.joints[:, None, Joint.PELVIS] + legs[Joint.PELVIS]
    joints[:, Joint.LEFT_HIP :] = legs[Joint.LEFT_HIP :]
    return replace(motion, joints=joints)


def join(motions: Sequence[Motion], pauses_s: Sequence[float]) -> Motion:
    """One after another, at the first one's height: after each, its pause and then a blend into the next."""
    height_m = motions[0].height_m
    motions = [retime(rescale(motion, height_m), 1) for motion in motions]
    pieces: list[Sequence[Floats]] = []
    acts: list[Act] = []
    frames = 0
    for motion, pause_s, following in zip(motions, pauses_s, [*motions[1:], None], strict=True):
        acts += _delayed(motion.acts, frames / FPS)
        tracks = (motion.joints, motion.palms, motion.curls)
        added: list[Sequence[Floats]] = [tracks]
        added.append([np.repeat(track[-1:], round(pause_s * FPS), axis=0) for track in tracks])
        if following is not None:
            added.append(_blend(motion, following))
        frames += sum(len(piece[0]) for piece in added)
        pieces += added
    joints, palms, curls = (np.concatenate(track, dtype=np.float32) for track in zip(*pieces, strict=True))
    return Motion(joints, palms, curls, FPS, height_m, tuple(acts))


def _delayed(acts: Sequence[Act], delay_s: float) -> list[Act]:
    return [Act(act.start_s + delay_s, act.end_s + delay_s, act.label) for act in acts]


def _blend(first: Motion, second: Motion) -> tuple[Floats, Floats, Floats]:
    """Joints, palms and curls from one's last pose to the other's first, too slowly to be a gesture."""
    ends = np.stack([first.joints[-1], second.joints[0]])
    shift = np.abs(ends[1] - ends[0])
    duration_s = 0.3 + 0.7 * float((shift @ [1.5, 1, 1]).max()) * REFERENCE_HEIGHT_M / first.height_m
    share = smoothstep(np.linspace(0, 1, round(duration_s * FPS) + 2)[1:-1])[:, None, None]

    def between(start: Floats, end: Floats) -> Floats:
        return start + share * (end - start)

    # A straight line would shorten the arms and drag the hands through the chest.
    joints = between(*ends)
    bulge = 4 * share * (1 - share)
    goal = joints[:, WRISTS].copy()
    goal[..., Z] -= 0.2 * bulge[..., 0] * shift[WRISTS, Y]
    goal[..., Y] += 0.2 * bulge[..., 0] * shift[WRISTS, X]
    upper_m, fore_m, hand_m = (
        between(*length(ends[:, outer] - ends[:, inner]))
        for inner, outer in ((SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (WRISTS, HANDS))
    )
    pole = joints[:, ELBOWS] - (joints[:, SHOULDERS] + joints[:, WRISTS]) / 2 + bulge * [0, 0.02, 0.02]
    elbows, wrists = bend_limb(joints[:, SHOULDERS], goal, pole, upper_m, fore_m)
    fingers = unit(joints[:, HANDS] - joints[:, WRISTS] + 0.1 * bulge * unit(wrists - elbows))
    joints[:, ELBOWS], joints[:, WRISTS], joints[:, HANDS] = elbows, wrists, wrists + hand_m * fingers
    return joints, unit(between(first.palms[-1], second.palms[0])), between(first.curls[-1], second.curls[0])
