"""What is known of the room behind the people. Never needed, but it settles doubtful cases."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from models.relief import BODY, REACH_M
from recognizer.scene.limbs import NOT_THEIRS
from recognizer.scene.patch import cut
from recognizer.scene.sight import Sight, sight_of
from recognizer.scene.sighting import SURE_LOGIT, Sighting
from sensors.calibration import Calibration
from sensors.frame import Frame

FORGET_MM_PER_S = 40  # so that a moved chair soon counts as part of the room
SPARSE_STEP = 211
SHIFTED_SHARE = 0.02
ARRIVED_M = 0.2
ARRIVED_LOGIT = 3.0
SAME_M = 0.04
SAME_PER_M2 = 0.004  # a Kinect v1's steps grow with the square of the distance
ROOM_SHARE = 0.6
ROOM_LOGIT = -10.0


class Background:
    def __init__(self) -> None:
        self._lens: Calibration | None = None
        self._farthest_mm: NDArray[np.uint16] = np.zeros(0, np.uint16)
        self._forgotten_us = 0
        self.empty_room: Frame | None = None
        """A frame that the user says holds nobody."""

    def learn(self, frame: Frame) -> None:
        """Remember the farthest recent reading of each pixel."""
        depth_mm = frame.depth_mm.reshape(-1)
        continues = frame.calibration == self._lens and 0 <= frame.timestamp_us - self._forgotten_us < 5e6
        if not continues or self._view_shifted(depth_mm):
            self._lens, self._farthest_mm = frame.calibration, depth_mm.copy()
            self._forgotten_us = frame.timestamp_us
        elif frame.timestamp_us - self._forgotten_us >= 1e6:
            self._farthest_mm -= np.minimum(self._farthest_mm, FORGET_MM_PER_S)
            self._forgotten_us += 1_000_000
        np.maximum(self._farthest_mm, depth_mm, out=self._farthest_mm)

    def _view_shifted(self, depth_mm: NDArray[np.uint16]) -> bool:
        """Only a camera that moves uncovers much at once. All furniture would then seem to have arrived."""
        farthest_mm = self._farthest_mm[::SPARSE_STEP].astype(np.int32)
        uncovered = (depth_mm[::SPARSE_STEP] - farthest_mm > 2000 * ARRIVED_M) & (farthest_mm > 0)
        return bool(np.count_nonzero(uncovered) > SHIFTED_SHARE * len(uncovered))

    def weigh(self, sighting: Sighting, sight: Sight) -> Sighting:
        """Favour what stands where there was free space; rule out what was in the empty room."""
        body, anchors, down = sighting.body, sighting.anchor[None], sighting.axes[1]
        if not body.any():
            return replace(sighting, logit=ROOM_LOGIT)
        logit = sighting.logit
        if abs(logit) < SURE_LOGIT:
            farthest = cut(sight._replace(depth_mm=self._farthest_mm), anchors, down, BODY)[0]
            arrived = float(np.mean(farthest[body] - sighting.relief[body] > ARRIVED_M))
            logit += ARRIVED_LOGIT * min(max(2 * arrived - 0.4, 0), 1)
        if self.empty_room is None:
            return replace(sighting, logit=logit)
        room = cut(sight_of(self.empty_room), anchors, down, BODY)[0]
        same = np.abs(room - sighting.relief) < SAME_M + SAME_PER_M2 * sighting.origin[2] ** 2
        same &= np.abs(room) < REACH_M - 0.01
        return replace(
            sighting,
            logit=ROOM_LOGIT if np.mean(same[body]) > ROOM_SHARE else logit,
            claims=np.where(same, np.float32(NOT_THEIRS), sighting.claims),
        )
