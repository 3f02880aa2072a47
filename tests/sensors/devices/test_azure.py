"""pyk4a's own Python code runs here. Only the C extension under it, `k4a_module`, is a stand-in."""

import importlib.util
import itertools
import os
import sys
from collections import deque
from contextlib import closing

import numpy as np
import pytest

from sensors.azure_calibration import DEPTH_MODES
from sensors.catalog import list_sensors, open_source
from sensors.errors import SourceError
from tests.sensors.samples import azure_lens, factory_json, make_frame

SUCCESS, FAILED, TIMEOUT = 0, 1, 2
MODES = {1: "NFOV_2X2BINNED", 2: "NFOV_UNBINNED", 3: "WFOV_2X2BINNED", 4: "WFOV_UNBINNED"}
RATES = (5, 15, 30)


class K4aModule:
    """Follows pyk4a.cpp's signatures, and refuses what libk4a refuses."""

    def __init__(self):
        self.installed = 1
        self.can_open = self.can_start = True
        self.opened = set()
        self.captures = itertools.count()
        """Frame numbers, None for a capture without depth, or a result code as text."""
        self.acceleration = (0.0, 0.0, -9.81)
        self.samples = deque()

    def device_get_installed_count(self):
        return self.installed

    def device_open(self, number, holds_gil):
        assert not holds_gil
        if not self.can_open or number >= self.installed or number in self.opened:
            return FAILED, None
        self.opened.add(number)
        return SUCCESS, number

    def device_close(self, handle, holds_gil):
        self.opened.remove(handle)
        return SUCCESS

    def device_get_serialnum(self, handle, holds_gil):
        return f"00012{handle}"

    def device_get_raw_calibration(self, handle, holds_gil):
        return factory_json().decode()

    def device_get_calibration(self, handle, holds_gil, depth_mode, color_resolution):
        return SUCCESS, object()

    def device_start_cameras(self, handle, holds_gil, _format, colour, depth_mode, rate, synchronized, *_):
        assert not colour
        self.mode, self.fps = MODES[depth_mode], RATES[rate]
        too_fast = self.mode == "WFOV_UNBINNED" and self.fps == 30
        return FAILED if synchronized or too_fast or not self.can_start else SUCCESS

    def device_start_imu(self, handle, holds_gil):
        return SUCCESS

    device_stop_imu = device_stop_cameras = device_start_imu

    def device_get_capture(self, handle, holds_gil, timeout_ms):
        assert not holds_gil
        assert 0 < timeout_ms < 1000
        capture = next(self.captures, "timeout")
        if isinstance(capture, str):
            return {"timeout": TIMEOUT, "failed": FAILED}[capture], None
        self.samples.extend([self.acceleration] * 53)
        return SUCCESS, capture

    def capture_get_depth_image(self, capture, holds_gil):
        if capture is None:
            return None, 0, 0
        frame = make_frame(capture, azure_lens(self.mode), start_us=200_000)
        return frame.depth_mm.copy(), frame.timestamp_us, 0

    def device_get_imu_sample(self, handle, holds_gil, timeout_ms):
        assert timeout_ms == 0 or (timeout_ms > 0 and not holds_gil)
        return (SUCCESS, {"acc_sample": self.samples.popleft()}) if self.samples else (TIMEOUT, None)


@pytest.fixture
def k4a(sdk_folder, monkeypatch):
    stand_in = K4aModule()
    monkeypatch.setitem(sys.modules, "k4a_module", stand_in)
    spec = importlib.util.spec_from_file_location("pyk4a", next(sdk_folder.glob("lib/*/*/pyk4a/__init__.py")))
    sys.modules["pyk4a"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pyk4a"])
    yield stand_in
    for name in [name for name in sys.modules if name.partition(".")[0] == "pyk4a"]:
        del sys.modules[name]
    assert not stand_in.opened, "the device was left open"


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_every_mode_arrives_unchanged_at_its_top_rate(k4a, mode):
    source = open_source("azure", mode)
    with closing(source.frames()) as frames:
        frame = next(frames)
    assert (k4a.mode, k4a.fps, source.fps) == (mode, *[DEPTH_MODES[mode].max_fps] * 2)
    assert (frame.calibration, frame.timestamp_us) == (azure_lens(mode), 200_000)
    assert np.array_equal(frame.depth_mm, make_frame(0, azure_lens(mode)).depth_mm)


def test_gravity_follows_the_accelerometer_but_not_a_knock(k4a):
    downs = []
    with closing(open_source("azure").frames()) as frames:
        for k4a.acceleration in [(0, 0, -9.81), (0, 9.81, 0), (40, 0, 0)]:
            downs.append(next(frames).gravity)
    assert np.allclose(downs, [(0, 0.9945, 0.1045), (1, 0, 0), (1, 0, 0)], atol=1e-3)
    assert not k4a.samples


def test_gaps_are_skipped_and_a_stall_is_reported(k4a):
    k4a.captures = iter([None, 0, "timeout", None, 3])
    frames = open_source("azure").frames()
    assert [next(frames).timestamp_us for _ in range(2)] == [200_000, 299_999]
    with pytest.raises(SourceError, match="stopped sending depth"):
        next(frames)


def test_an_unplugged_camera_can_be_opened_again(k4a, plug_in):
    plug_in("1d6b:0003")
    k4a.captures = iter([0, "failed", 1])
    source = open_source("azure")
    with pytest.raises(SourceError, match="was unplugged"):
        list(source.frames())
    with closing(source.frames()) as frames:
        assert next(frames).timestamp_us == 233_333


@pytest.mark.parametrize(
    ("state", "usb", "message"),
    [
        ({"installed": 0}, None, "No Azure Kinect is plugged in.*virtual"),
        ({"installed": 0}, {}, "plugged in, but .* does not see it"),
        ({"can_open": False}, None, "Another program"),
        ({"can_open": False}, {}, "Another program"),
        ({"can_open": False}, {"permitted": False}, "no permission.*sudo cp .*70-kinesic.rules"),
        ({"can_start": False}, {"speed": "480"}, "USB 2"),
        ({"can_start": False}, {}, "OpenGL 4.4"),
    ],
)
def test_a_failure_to_start_names_the_likely_cause(k4a, plug_in, state, usb, message):
    vars(k4a).update(state)
    if usb is not None:
        plug_in("045e:097c", **usb)
    with pytest.raises(SourceError, match=message):
        next(open_source("azure").frames())


def test_each_camera_is_listed_and_known_by_its_serial_number(k4a):
    k4a.installed = 2
    entries = list_sensors()[:2]
    assert [(entry.spec, len(entry.modes)) for entry in entries] == [("azure", 4), ("azure:1", 4)]
    assert [open_source(entry.spec).camera_id for entry in entries] == ["azure:000120", "azure:000121"]


def test_the_real_sdk_fails_as_the_stand_in_does_and_prints_nothing(k4a, run_with_sdk, monkeypatch):
    monkeypatch.delenv("K4A_ENABLE_LOG_TO_STDOUT", raising=False)
    open_source("azure")
    settings = {name: value for name, value in os.environ.items() if name.startswith("K4A_")}
    script = f"""
import os
os.environ.update({settings})
import pyk4a
try:
    pyk4a.PyK4A(device_id=pyk4a.connected_device_count(), thread_safe=False).open()
except pyk4a.K4AException:
    print("refused")
"""
    assert run_with_sdk("-c", script) == "refused\n"
