"""The Azure Kinect through pyk4a; also Orbbec's Femto, whose K4A wrapper takes the SDK's place."""

import os
from collections.abc import Generator
from contextlib import closing, suppress
from types import ModuleType
from typing import Any

import numpy as np

from sensors.accelerometer import Accelerometer
from sensors.azure_calibration import DEPTH_MODES, azure_calibration, azure_camera_id
from sensors.devices.camera import POLL_MS, Camera
from sensors.devices.clock import DeviceClock
from sensors.errors import SourceError
from sensors.frame import Frame

FIRST_SAMPLE_MS = 500
MAX_SAMPLES_A_FRAME = 1000


class AzureKinect(Camera):
    """libk4a delivers unmirrored millimetres."""

    kind = "azure"
    title = "Azure Kinect"
    module = "pyk4a"
    driver = "the Azure Kinect Sensor SDK (for a Femto, Orbbec's K4A wrapper)"
    usb_ids = ("045e:097c", "2bc5:066b", "2bc5:0669")  # its depth camera, Femto Bolt, Femto Mega
    numbered = True
    modes = tuple(DEPTH_MODES)

    def __init__(self, number: int = 0, mode: str | None = None) -> None:
        super().__init__(number, mode)
        self.fps = float(DEPTH_MODES[self.mode].max_fps)
        # Zones are looked up before the first frame. If this fails, `frames` says why and asks again.
        with suppress(SourceError), closing(self._open(self.binding())):
            pass

    @classmethod
    def binding(cls) -> ModuleType:
        # The SDK logs to standard output, where JSON goes, and blames the wrong causes.
        os.environ.setdefault("K4A_ENABLE_LOG_TO_STDOUT", "0")
        return super().binding()

    @classmethod
    def count(cls) -> int:
        return int(cls.binding().connected_device_count())

    def frames(self) -> Generator[Frame]:
        k4a = self.binding()
        device = self._open(k4a)
        try:
            self._start(k4a, device)
            yield from self._stream(k4a, device)
        except k4a.K4AException as error:
            raise self._lost() from error
        finally:
            with suppress(k4a.K4AException):
                if device.is_running:
                    device.stop()
                else:
                    device.close()

    def _open(self, k4a: ModuleType) -> Any:
        if self.number >= self.count():
            raise self._not_found()
        config = k4a.Config(
            color_resolution=k4a.ColorResolution.OFF,
            depth_mode=k4a.DepthMode[self.mode],
            camera_fps=k4a.FPS[f"FPS_{self.fps:.0f}"],
            synchronized_images_only=False,
        )
        # pyk4a's "thread safe" means holding the GIL while it waits for a frame.
        device = k4a.PyK4A(config, device_id=self.number, thread_safe=False)
        try:
            device.open()
        except k4a.K4AException as error:
            raise self._busy() from error
        with suppress(k4a.K4AException):
            self.camera_id = azure_camera_id(device.serial)
        return device

    def _start(self, k4a: ModuleType, device: Any) -> None:
        try:
            device.start()
        except k4a.K4AException as error:
            raise SourceError(
                self.usb_problem()
                or f"The {self.name} opened, but its depth camera did not start. Its depth engine needs "
                "a desktop session with OpenGL 4.4 (on Windows, DirectX 11), and the camera needs its "
                "power supply. Run `kinesic doctor`."
            ) from error

    def _stream(self, k4a: ModuleType, device: Any) -> Generator[Frame]:
        try:
            lens = azure_calibration(device.calibration_raw.encode(), self.mode)
        except SourceError as error:
            raise SourceError(f"{error} Unplug the {self.name} and plug it in again.") from error
        accelerometer = Accelerometer(lens)
        clock = DeviceClock(ticks_per_s=1_000_000, bits=64, fps=self.fps)
        readings = []
        gravity = None
        # A recording gets an accelerometer track only if its first frame has gravity.
        with suppress(k4a.K4AException):
            readings.append(device.get_imu_sample(timeout=FIRST_SAMPLE_MS)["acc_sample"])

        def poll() -> Frame | None:
            nonlocal gravity
            try:
                capture = device.get_capture(timeout=POLL_MS)
            except k4a.K4ATimeoutException:
                return None
            if capture.depth is None:
                return None
            readings.extend(_waiting_readings(k4a, device))
            if readings:
                gravity = accelerometer.gravity(np.mean(readings, axis=0)) or gravity
                readings.clear()
            return Frame(
                capture.depth.copy(), clock.timestamp_us(capture.depth_timestamp_usec), lens, gravity
            )

        yield from self._until_stalled(poll)


def _waiting_readings(k4a: ModuleType, device: Any) -> list[tuple[float, float, float]]:
    """The accelerometer's readings since the last frame: about 50."""
    readings: list[tuple[float, float, float]] = []
    # These calls do not wait. Releasing the GIL in each would mean queueing for it 50 times a frame.
    device.thread_safe = True
    with suppress(k4a.K4AException):
        while len(readings) < MAX_SAMPLES_A_FRAME:
            readings.append(device.get_imu_sample(timeout=0)["acc_sample"])
    device.thread_safe = False
    return readings
