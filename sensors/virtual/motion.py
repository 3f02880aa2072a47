"""A skeleton in motion: what scripts and skeleton files produce, and what bodies are drawn around.

Stage frame, in metres: x right, y down, z forward, like the camera's. The floor is y = 0, so a head has
negative y. A performer at rest stands at the origin facing -z, with their right hand at negative x.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Joint(IntEnum):
    PELVIS = 0
    SPINE = 1
    NECK = 2
    HEAD = 3  # the middle of the skull
    LEFT_SHOULDER = 4
    LEFT_ELBOW = 5
    LEFT_WRIST = 6
    LEFT_HAND = 7  # the knuckles
    RIGHT_SHOULDER = 8
    RIGHT_ELBOW = 9
    RIGHT_WRIST = 10
    RIGHT_HAND = 11
    LEFT_HIP = 12
    LEFT_KNEE = 13
    LEFT_ANKLE = 14
    LEFT_FOOT = 15  # the toes
    RIGHT_HIP = 16
    RIGHT_KNEE = 17
    RIGHT_ANKLE = 18
    RIGHT_FOOT = 19


class Pose(NamedTuple):
    joints: NDArray[np.float32]
    """(20, 3), in Joint's order."""
    palms: NDArray[np.float32]
    """(2, 3): the unit vector out of the left and the right palm."""
    curls: NDArray[np.float32]
    """(2, 5): thumb to little finger, from 0 (straight) to 1 (closed)."""


class Act(NamedTuple):
    """Something that the performer really did, and when."""

    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses at a fixed rate: Pose's arrays, each with time as a first axis."""

    joints: NDArray[np.float32]
    palms: NDArray[np.float32]
    curls: NDArray[np.float32]
    fps: float
    height_m: float
    """The performer's standing height."""
    acts: tuple[Act, ...] = ()

    @property
    def duration_s(self) -> float:
        return len(self.joints) / self.fps

    def pose_at(self, time_s: float) -> Pose:
        """The pose at any time; the first and last ones hold beyond the ends."""
        position = min(max(time_s * self.fps, 0), len(self.joints) - 1)
        before = int(position)
        after = min(before + 1, len(self.joints) - 1)
        share = np.float32(position - before)
        tracks = (self.joints, self.palms, self.curls)
        return Pose(*(track[before] + share * (track[after] - track[before]) for track in tracks))
