"""The Kinect v2 on Windows, through kinect-next and Microsoft's runtime."""

import time
from collections.abc import Generator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensors.calibration import Calibration, Distortion
from sensors.devices.camera import POLL_MS, Camera
from sensors.devices.clock import DeviceClock
from sensors.errors import SourceError
from sensors.frame import Frame

APPEARS_WITHIN_S = 3.0
"""The runtime opens with or without a camera, and finds one only some time later."""
FIT_EVERY_PX = 8


class Kinect2Windows(Camera):
    """Microsoft's runtime delivers mirrored millimetres, and shares the camera between programs."""

    kind = "kinect2"
    title = "Kinect v2"
    module = "kinect_next"
    driver = "the Kinect for Windows SDK 2.0"
    usb_ids = ()

    @classmethod
    def count(cls) -> int:
        with cls._open(cls.binding()) as sensor:
            return int(_appears(sensor))

    def frames(self) -> Generator[Frame]:
        kinect = self.binding()
        clock = DeviceClock(ticks_per_s=1_000_000_000, bits=64, fps=self.fps)
        lens = None

        def poll() -> Frame | None:
            nonlocal lens
            try:
                depth = sensor.wait_for_frames(timeout_ms=POLL_MS).depth
            except kinect.KinectTimeoutError:
                return None
            if depth is None:
                return None
            if lens is None:  # the runtime learns the lens only once the camera runs
                wall = sensor.mapper.map_depth_frame_to_camera_space(np.full_like(depth.data, 1000))
                if (lens := _fit_lens(wall[:, ::-1])) is None:
                    return None
            return Frame(depth.data[:, ::-1], clock.timestamp_us(depth.relative_time_ns), lens)

        with self._open(kinect) as sensor:
            if not _appears(sensor):
                raise self._not_found()
            try:
                yield from self._until_stalled(poll)
            except kinect.KinectError as error:
                raise self._lost() from error

    @classmethod
    def _open(cls, kinect: ModuleType) -> Any:
        try:
            return kinect.KinectSensor(streams=kinect.StreamType.DEPTH)
        except (kinect.KinectError, OSError) as error:
            raise SourceError(
                f"The Kinect v2's runtime does not start ({error}). Install {cls.driver}."
            ) from error


def _appears(sensor: Any) -> bool:
    deadline_s = time.monotonic() + APPEARS_WITHIN_S
    while not sensor.is_available and time.monotonic() < deadline_s:
        time.sleep(0.05)
    return bool(sensor.is_available)


def _fit_lens(points: NDArray[np.float32]) -> Calibration | None:
    """The lens that sees (height, width, 3) `points`, whose x is left and y up. None if there are none.

    The binding leaves distortion out of its intrinsics, but the runtime's points include it.
    """
    height, width, _ = points.shape
    row, column = np.mgrid[:height:FIT_EVERY_PX, :width:FIT_EVERY_PX]
    sampled = points[row, column].astype(np.float64)
    known = np.isfinite(sampled).all(axis=-1) & (sampled[..., 2] > 0)
    if known.mean() < 0.5:
        return None
    x, y = -sampled[known, :2].T / sampled[known, 2]
    r2, one = x * x + y * y, np.ones_like(x)
    cx, fx, *radial = np.linalg.lstsq(np.c_[one, x, x * r2, x * r2**2, x * r2**3], column[known])[0].tolist()
    if not abs(fx) >= 1:
        return None
    distortion = Distortion(*(term / fx for term in radial))
    cy, fy = np.linalg.lstsq(np.c_[one, distortion.apply(x, y)[1]], row[known])[0].tolist()
    return Calibration(width, height, abs(fx), abs(fy), cx, cy, distortion)
