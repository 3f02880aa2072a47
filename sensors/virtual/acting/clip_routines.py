"""Continuous performances made of recorded skeleton clips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sensors.virtual.acting.editing import cut_rest, join, mirror, rescale, retime, seat
from sensors.virtual.acting.performer import Seed
from sensors.virtual.acting.rig import FPS, KNEES, Y
from sensors.virtual.acting.vectors import drift, stack
from sensors.virtual.motion import Joint, Motion


def uses_legs(motion: Motion) -> bool:
    """Whether the hips or knees move too far for the motion to be done sitting."""
    return bool(np.ptp(motion.joints[:, [Joint.PELVIS, *KNEES]], axis=0).max() > 0.14 * motion.height_m)


def clip_routine(
    seed: Seed,
    motions: Sequence[Motion],
    *,
    height_m: float | None = None,
    seated: bool = False,
    cut_share: float = 0.3,
) -> Motion:
    """Each motion once, in order, with either hand and at half to double speed, joined by pauses and blends.

    At `cut_share` of the joins the rest phase is cut from one side or both, so the hands stay up.
    The height is the first motion's unless given. For `seated`, leave out motions that use the legs.
    """
    rng = np.random.default_rng(seed)
    cut = rng.random(len(motions) + 1) < cut_share
    pieces, pauses_s = [], []
    for index, motion in enumerate(motions):
        before, after = cut[index : index + 2] & (rng.random(2) < 0.75)
        # Arms that stayed crossed through a pause would go on making the gesture, unlabelled.
        if all(act.label != "cross_arms" for act in motion.acts):
            motion = cut_rest(motion, before=bool(before), after=bool(after))
        motion = retime(motion, float(np.clip(np.exp(rng.normal(-0.08, 0.28)), 0.5, 2)))
        motion = mirror(motion) if rng.random() < 0.5 else motion
        motion = rescale(motion, height_m or motions[0].height_m)
        pieces.append(seat(motion) if seated else motion)
        pauses_s.append(0.1 + rng.exponential(0.7))
    whole = join(pieces, pauses_s)

    # Without sway, a frozen pause would give the joins away.
    sway = drift(rng, np.arange(len(whole.joints)) / FPS, 2) * 0.005
    lean = stack(sway[:, :1], 0, sway[:, 1:]) * whole.joints[..., Y, None]
    return replace(whole, joints=(whole.joints + lean).astype(np.float32))
