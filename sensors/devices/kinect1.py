"""The Kinect v1 (Xbox 360, and Kinect for Windows) through libfreenect."""

from collections import deque
from collections.abc import Generator
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensors.calibration import Calibration
from sensors.devices.camera import Camera
from sensors.devices.clock import DeviceClock
from sensors.errors import SourceError
from sensors.frame import Frame

NOMINAL_LENS = Calibration(640, 480, fx=571.26, fy=571.26, cx=319.5, cy=239.5)
"""Microsoft's figures: the binding does not expose a unit's own."""
MAX_DEPTH_MM = 10_000


def _millimetres_by_disparity() -> NDArray[np.uint16]:
    """Inverse depth is linear in the 11-bit disparity. The constants are a widely used fit to one unit."""
    depth_mm = 1000 / (3.3309495161 - 0.0030711016 * np.arange(2048))
    return np.where((depth_mm > 0) & (depth_mm <= MAX_DEPTH_MM), depth_mm.round(), 0).astype(np.uint16)


DEPTH_MM = _millimetres_by_disparity()


class Kinect1(Camera):
    """libfreenect turns the camera's own mirroring off whenever it starts the depth stream."""

    kind = "kinect1"
    title = "Kinect v1"
    module = "freenect"
    driver = "libfreenect"
    usb_ids = ("045e:02ae", "045e:02bf")
    needs_usb3 = False

    @classmethod
    def count(cls) -> int:
        freenect = cls.binding()
        with ExitStack() as cleanup:
            return max(0, int(freenect.num_devices(_open_context(freenect, cleanup))))

    def frames(self) -> Generator[Frame]:
        # Not sync_get_depth: that waits for ever on a stalled camera, and prints to standard output.
        freenect = self.binding()
        clock = DeviceClock(ticks_per_s=60_000_000, bits=32, fps=self.fps)
        arrived: deque[Frame] = deque(maxlen=4)

        def on_depth(_device: object, disparity: NDArray[np.uint16], ticks: int) -> None:
            arrived.append(
                Frame(DEPTH_MM.take(disparity, mode="clip"), clock.timestamp_us(ticks), NOMINAL_LENS)
            )

        def poll() -> Frame | None:
            if not arrived and not _process_events(freenect, context):
                raise self._lost()
            return arrived.popleft() if arrived else None

        with ExitStack() as cleanup:
            context = _open_context(freenect, cleanup)
            if freenect.num_devices(context) < 1:
                raise self._not_found()
            device = freenect.open_device(context, 0)
            if device is None:
                raise self._busy()
            cleanup.callback(freenect.close_device, device)
            # Not DEPTH_MM: fakenect 0.5 aborts on it, so that path could be neither replayed nor tested.
            freenect.set_depth_mode(device, freenect.RESOLUTION_MEDIUM, freenect.DEPTH_11BIT)
            freenect.set_depth_callback(device, on_depth)
            if freenect.start_depth(device) < 0:
                raise self._busy()
            cleanup.callback(freenect.stop_depth, device)
            yield from self._until_stalled(poll)


def _open_context(freenect: ModuleType, cleanup: ExitStack) -> Any:
    context = freenect.init()
    if context is None:
        raise SourceError(
            "No Kinect v1 can be reached: libfreenect finds no USB system. Run `kinesic doctor`."
        )
    cleanup.callback(freenect.shutdown, context)
    return context


def _process_events(freenect: ModuleType, context: Any) -> bool:
    """One round of USB events; False if the camera is gone. Only the run loop releases the GIL for it."""
    survived = False

    def leave(_context: object) -> None:
        nonlocal survived
        survived = True
        raise freenect.Kill

    freenect.base_runloop(context, leave)
    return survived
