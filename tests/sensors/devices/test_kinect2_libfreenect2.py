"""A stand-in that follows pylibfreenect2 0.1.4's libfreenect2.pyx."""

import sys
from contextlib import closing
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import pytest

from sensors.calibration import Calibration, Distortion
from sensors.devices.kinect2_libfreenect2 import Kinect2Libfreenect2
from sensors.errors import SourceError

PARAMETERS = dict(fx=365.4, fy=365.1, cx=259.3, cy=204.8, k1=0.09, k2=-0.27, k3=0.095, p1=0.001, p2=0.002)  # noqa: C408


class Freenect2Device:
    """One pointer and nothing else, like the binding's. It is null if the camera could not be opened."""

    __slots__ = ("ptr",)

    def __getattr__(self, name):
        assert name != "ptr", "the real binding would have crashed"
        return getattr(self.ptr, name)


class Binding:
    FrameType = IntEnum("FrameType", {"Color": 1, "Ir": 2, "Depth": 4})

    def __init__(self):
        self.count, self.busy, self.starts = 1, False, True
        self.ticks = [2**32 - 266, 1]
        self.calls = []
        self.buffer = np.zeros((424, 512), np.float32)
        self.Freenect2 = lambda: SimpleNamespace(
            enumerateDevices=lambda: self.count, openDefaultDevice=self.open
        )
        self.SyncMultiFrameListener = self.listener
        self.setGlobalLogger = lambda logger: None

    def open(self):
        device = Freenect2Device()
        if not self.busy:
            device.ptr = SimpleNamespace(
                setIrAndDepthFrameListener=lambda listener: self.calls.append("listen"),
                startStreams=lambda rgb, depth: self.calls.append(f"start {rgb=} {depth=}"),
                getIrCameraParams=self.parameters,
                stop=lambda: self.calls.append("stop"),
                close=lambda: self.calls.append("close"),
            )
        return device

    def parameters(self):
        started = self.starts and self.calls[-1].startswith("start")
        return SimpleNamespace(**{name: value * started for name, value in PARAMETERS.items()})

    def listener(self, frame_types):
        assert frame_types == self.FrameType.Depth
        return SimpleNamespace(waitForNewFrame=self.wait, release=lambda images: self.buffer.fill(-7))

    def wait(self, frame_map=None, milliseconds=-1):
        assert milliseconds >= 0
        if not self.ticks:
            return None
        self.buffer[:] = 0
        self.buffer[10, :4] = 1500.6, np.nan, np.inf, -1
        return {"depth": SimpleNamespace(asarray=lambda: self.buffer, timestamp=self.ticks.pop(0))}


@pytest.fixture
def binding(monkeypatch):
    monkeypatch.setitem(sys.modules, "pylibfreenect2", Binding())
    return sys.modules["pylibfreenect2"]


def test_image_and_lens_are_unmirrored_together(binding):
    with closing(Kinect2Libfreenect2().frames()) as frames:
        first, second = next(frames), next(frames)
    assert binding.calls == ["listen", "start rgb=False depth=True", "stop", "close"]
    assert second.timestamp_us - first.timestamp_us == 33_375
    assert first.depth_mm[10, 511] == first.depth_mm.sum() == 1501
    values = list(PARAMETERS.values())
    mirrored = Calibration(512, 424, *values[:4], Distortion(*values[4:7], p1=values[7], p2=values[8]))
    assert np.allclose(first.calibration.rays, mirrored.rays[:, :, ::-1] * [[[-1]], [[1]]], atol=1e-5)
    assert first.calibration.valid.all()


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"count": 0}, "No Kinect v2"),
        ({"busy": True}, "Another program"),
        ({"starts": False}, "power"),
        ({}, "stopped"),
    ],
)
def test_failures_name_the_likely_cause(binding, state, message):
    vars(binding).update(state)
    with pytest.raises(SourceError, match=message):
        list(Kinect2Libfreenect2().frames())
    assert binding.calls[-1:] in ([], ["close"])
