"""Lets one endless show move two people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensors.virtual.acting.duet_routines import demo_duet
from sensors.virtual.acting.performer import Performer
from sensors.virtual.body.actor import Moving
from sensors.virtual.motion import Motion, Pose


def duet_piece(performers: Sequence[Performer], rng: np.random.Generator, label: str) -> Motion:
    """Both people as one Motion, whose tracks have a second axis for the person. `Partner` parts them."""
    duet = demo_duet(rng, label, performers)
    tracks = zip(*((motion.joints, motion.palms, motion.curls) for motion in duet), strict=True)
    joints, palms, curls = (np.stack(both, axis=1) for both in tracks)
    return replace(duet[0], joints=joints, palms=palms, curls=curls)


@dataclass(frozen=True)
class Partner:
    show: Moving
    index: int

    def pose_at(self, time_s: float) -> Pose:
        return Pose(*(track[self.index] for track in self.show.pose_at(time_s)))
