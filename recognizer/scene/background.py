"""What is known of the room behind the people. Never needed, but it settles doubtful cases."""

import numpy as np
from numpy.typing import NDArray

from models.relief import BODY, REACH_M
from recognizer.scene.kernel import kernel
from recognizer.scene.limbs import NOT_THEIRS
from recognizer.scene.patch import cut
from recognizer.scene.sight import Sight, noise_m, sight_of
from recognizer.scene.sighting import SURE_LOGIT, Sighting
from sensors.calibration import Calibration
from sensors.frame import Frame

FORGET_MM_PER_S = 40  # so that a moved chair soon counts as part of the room
BANDS = 4  # one is learnt an update: the whole image would push the networks out of the cache
SPARSE_STEP = 211
SHIFTED_SHARE = 0.02
ARRIVED_M = 0.2
ARRIVED_LOGIT = 3.0
ROOM_SHARE = 0.6
ROOM_LOGIT = -10.0


class Background:
    def __init__(self) -> None:
        self._lens: Calibration | None = None
        self._farthest_mm: NDArray[np.uint16] = np.zeros(0, np.uint16)
        self._sparse_mm: NDArray[np.uint16] = np.zeros(0, np.uint16)
        """The same for a few pixels, learnt in every update."""
        self._band = self._forgotten_us = 0
        self.empty_room: Frame | None = None
        """A frame that the user says holds nobody."""

    def learn(self, frame: Frame) -> None:
        """Remember the farthest recent reading of each pixel."""
        depth_mm = frame.depth_mm.reshape(-1)
        sparse_mm = depth_mm[::SPARSE_STEP].copy()
        continues = frame.calibration == self._lens and 0 <= frame.timestamp_us - self._forgotten_us < 5e6
        if not continues or _view_shifted(self._sparse_mm, sparse_mm):
            self._lens, self._forgotten_us = frame.calibration, frame.timestamp_us
            self._farthest_mm, self._sparse_mm = depth_mm.copy(), sparse_mm
        elif frame.timestamp_us - self._forgotten_us >= 1e6:
            _forget(self._farthest_mm)
            _forget(self._sparse_mm)
            self._forgotten_us += 1_000_000
        self._band = (self._band + 1) % BANDS
        band = slice(len(depth_mm) * self._band // BANDS, len(depth_mm) * (self._band + 1) // BANDS)
        np.maximum(self._farthest_mm[band], depth_mm[band], out=self._farthest_mm[band])
        np.maximum(self._sparse_mm, sparse_mm, out=self._sparse_mm)

    def weigh(self, sighting: Sighting, sight: Sight) -> None:
        """Favour what stands where there was free space; rule out what was in the empty room."""
        body, anchors, down = sighting.claims > 0, sighting.anchor[None], sighting.axes[1]
        if not np.count_nonzero(body):
            sighting.logit = ROOM_LOGIT
            return
        if abs(sighting.logit) < SURE_LOGIT:
            farthest_mm = self._farthest_mm.view()
            farthest_mm.flags.writeable = False  # as a frame is: numba would compile all again for this
            farthest = cut(sight._replace(depth_mm=farthest_mm), anchors, down, BODY)[0]
            arrived = float(np.mean(farthest[body] - sighting.relief[body] > ARRIVED_M))
            sighting.logit += ARRIVED_LOGIT * min(max(2 * arrived - 0.4, 0), 1)
        if self.empty_room is not None:
            room = cut(sight_of(self.empty_room), anchors, down, BODY)[0]
            same = np.abs(room - sighting.relief) < noise_m(sighting.origin[2])
            same &= np.abs(room) < REACH_M - 0.01
            sighting.claims[same] = NOT_THEIRS
            if np.mean(same[body]) > ROOM_SHARE:
                sighting.logit = ROOM_LOGIT


@kernel
def _forget(farthest_mm: NDArray[np.uint16]) -> None:
    for pixel in range(len(farthest_mm)):
        farthest_mm[pixel] -= min(farthest_mm[pixel], np.uint16(FORGET_MM_PER_S))


@kernel
def _view_shifted(farthest_mm: NDArray[np.uint16], depth_mm: NDArray[np.uint16]) -> bool:
    """Only a camera that moves uncovers much at once. All furniture would then seem to have arrived."""
    uncovered = 0
    for pixel in range(len(depth_mm)):
        uncovered += (farthest_mm[pixel] > 0) & (depth_mm[pixel] > farthest_mm[pixel] + 2000 * ARRIVED_M)
    return uncovered > SHIFTED_SHARE * len(depth_mm)
