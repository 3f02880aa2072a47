"""The Kinect v2 on Linux and macOS, through pylibfreenect2."""

import ctypes
import warnings
from collections.abc import Generator
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import numpy as np

from sensors.calibration import Calibration, Distortion
from sensors.devices.camera import POLL_MS, Camera
from sensors.devices.clock import DeviceClock
from sensors.frame import Frame

WIDTH, HEIGHT = 512, 424
TICKS_PER_S = 8000


class Kinect2Libfreenect2(Camera):
    """libfreenect2 delivers mirrored millimetres, as floats."""

    kind = "kinect2"
    title = "Kinect v2"
    module = "pylibfreenect2"
    driver = "libfreenect2"
    built_by_hand = True
    usb_ids = ("045e:02c4", "045e:02d8")

    @classmethod
    def binding(cls) -> ModuleType:
        warnings.filterwarnings("ignore", "pkg_resources is deprecated", module=cls.module)
        freenect2 = super().binding()
        freenect2.setGlobalLogger(None)  # it logs to standard output, where JSON goes
        return freenect2

    @classmethod
    def count(cls) -> int:
        return int(cls.binding().Freenect2().enumerateDevices())

    def frames(self) -> Generator[Frame]:
        freenect2 = self.binding()
        driver = freenect2.Freenect2()  # owns the device, so it must outlive it
        if driver.enumerateDevices() < 1:
            raise self._not_found()
        listener = freenect2.SyncMultiFrameListener(freenect2.FrameType.Depth)
        device = driver.openDefaultDevice()  # with the fastest depth decoder that the library was built with
        if _is_null(device):
            raise self._busy()
        clock = DeviceClock(TICKS_PER_S, bits=32, fps=self.fps)

        def poll() -> Frame | None:
            images = listener.waitForNewFrame(milliseconds=POLL_MS)
            if images is None:
                return None
            try:
                image = images["depth"]
                depth = image.asarray()[:, ::-1]
                depth_mm = np.where((depth > 0) & (depth < 65535), depth + 0.5, 0).astype(np.uint16)
                return Frame(depth_mm, clock.timestamp_us(image.timestamp), lens)
            finally:
                listener.release(images)

        with ExitStack() as cleanup:
            cleanup.callback(device.close)
            device.setIrAndDepthFrameListener(listener)
            device.startStreams(rgb=False, depth=True)
            cleanup.callback(device.stop)
            mirrored = device.getIrCameraParams()  # read from the camera as it starts
            if not 1 < mirrored.fx < 10 * WIDTH:  # the binding drops startStreams' own verdict
                raise self._lost()
            lens = _unmirrored_lens(mirrored)
            yield from self._until_stalled(poll)


def _unmirrored_lens(mirrored: Any) -> Calibration:
    distortion = Distortion(k1=mirrored.k1, k2=mirrored.k2, k3=mirrored.k3, p1=mirrored.p1, p2=-mirrored.p2)
    return Calibration(
        WIDTH, HEIGHT, mirrored.fx, mirrored.fy, WIDTH - 1 - mirrored.cx, mirrored.cy, distortion
    )


def _is_null(device: object) -> bool:
    """Whether opening failed.

    The binding then wraps a null pointer, offers no way to ask, and crashes the process at the first call.
    That pointer is the object's only field, so it can be read directly.
    """
    kind, field_at = type(device), object.__basicsize__
    if kind.__dictoffset__ or kind.__basicsize__ != field_at + ctypes.sizeof(ctypes.c_void_p):
        return False
    return ctypes.c_void_p.from_address(id(device) + field_at).value is None
