"""The empty room of the sensor in Live: the countdown to its capture, and the frame once it is taken."""

import math
import time
from collections.abc import Callable

from app.empty_room import load_empty_room, save_empty_room
from app.window.state.chores import Chores
from app.window.state.notices import Notices
from sensors.frame import Frame
from sensors.source import Source

LEAVE_ROOM_S = 5.0


class EmptyRoom:
    """Only a camera's is remembered: the virtual Kinect's scenes are different rooms under one name."""

    def __init__(
        self, source: Source, on_change: Callable[[], None], saves: Chores, notices: Notices
    ) -> None:
        self.frame: Frame | None = None
        self._camera_id = source.camera_id if source.live else None
        self._on_change, self._saves = on_change, saves
        self._capture_at_s: float | None = None
        if self._camera_id:
            with notices.reporting():
                self.frame = load_empty_room(self._camera_id)

    @property
    def countdown_s(self) -> int:
        """Whole seconds until the capture; 0 if there is going to be none."""
        at_s = self._capture_at_s
        return 0 if at_s is None else max(math.ceil(at_s - time.monotonic()), 1)

    def capture(self) -> None:
        """After a countdown, so that whoever clicked can leave the camera's view."""
        self._capture_at_s = time.monotonic() + LEAVE_ROOM_S

    def cancel(self) -> None:
        self._capture_at_s = None

    def forget(self) -> None:
        self._keep(None)

    def offer(self, frame: Frame) -> None:
        at_s = self._capture_at_s
        if at_s is not None and time.monotonic() >= at_s:
            self._keep(frame)

    def _keep(self, frame: Frame | None) -> None:
        self.frame, self._capture_at_s = frame, None
        self._on_change()
        if camera_id := self._camera_id:
            self._saves.do(lambda: save_empty_room(camera_id, frame))
