"""kinect-next's own code runs here. Only the COM objects of Microsoft's runtime are stand-ins."""

import ctypes
import sys
from contextlib import closing
from unittest.mock import MagicMock

import numpy as np
import pytest

from sensors.calibration import Calibration, Distortion
from sensors.devices import kinect2_windows
from sensors.devices.kinect2_windows import Kinect2Windows
from sensors.errors import SourceError

kinect_sensor = pytest.importorskip("kinect_next.core.sensor")

MIRRORED_LENS = Calibration(512, 424, 365.4, 365.1, 259.3, 204.8, Distortion(0.09, -0.27, 0.095))
MIRRORED_DEPTH = np.tile(np.arange(1000, 1512, dtype=np.uint16), (424, 1))


def runtime_points(depth_mm):
    """Camera space: x to the camera's left, which is the mirrored image's right, and y up."""
    x, y = MIRRORED_LENS.rays
    return (np.dstack([x, -y, np.ones_like(x)]) * depth_mm[..., None] / 1000).astype(np.float32)


def com_object(**methods):
    stand_in = MagicMock(**{f"{name}.return_value": value for name, value in methods.items()})
    stand_in.__enter__.return_value = stand_in
    return stand_in


@pytest.fixture
def runtime(monkeypatch):
    """Sends three frames, and knows its lens only from the second on."""
    ticks, tables = (
        [],
        [np.full((424, 512, 3), -np.inf, np.float32), runtime_points(np.full((424, 512), 1000))],
    )

    def wait(handles, timeout_ms):
        ticks.append(len(ticks) * 333_330)
        return kinect_sensor.WAIT_OBJECT_0 if len(ticks) <= 3 else kinect_sensor.WAIT_TIMEOUT

    def copy_into(pointer, array):
        ctypes.memmove(pointer, array.tobytes(), array.nbytes)

    frame, mapper = com_object(), com_object()
    frame.get_relative_time = lambda: ticks[-1]
    frame.copy_frame_data_to_array = lambda count, pointer: copy_into(pointer, MIRRORED_DEPTH)
    mapper.map_depth_frame_to_camera_space = lambda count, depth, points: copy_into(points, tables.pop(0))
    frames = com_object(get_depth_frame_reference=com_object(acquire_frame=frame))
    reader = com_object(acquire_latest_frame=frames)
    sensor = com_object(
        is_available=True, get_coordinate_mapper=mapper, open_multi_source_frame_reader=reader
    )
    monkeypatch.setattr(kinect_sensor, "get_default_kinect_sensor", lambda: None)
    monkeypatch.setattr(kinect_sensor, "IKinectSensorNative", lambda pointer: sensor)
    monkeypatch.setattr(kinect_sensor, "create_event", lambda: 0)
    monkeypatch.setattr(kinect_sensor, "wait_for_multiple_objects", wait)
    monkeypatch.setattr(kinect2_windows, "APPEARS_WITHIN_S", 0.1)
    yield sensor
    assert sensor.close.call_count == sensor.open.call_count > 0


def test_it_delivers_the_runtimes_points_in_our_frame(runtime):
    with closing(Kinect2Windows().frames()) as frames:
        first, second = next(frames), next(frames)
    assert (first.timestamp_us, second.timestamp_us) == (33_333, 66_666)
    assert np.array_equal(first.depth_mm, MIRRORED_DEPTH[:, ::-1])
    expected = runtime_points(MIRRORED_DEPTH)[:, ::-1].reshape(-1, 3) * [-1, -1, 1]
    assert np.abs(first.cloud() - expected).max() < 0.0001


def test_a_stall_is_reported(runtime):
    with pytest.raises(SourceError, match="stopped sending depth"):
        list(Kinect2Windows().frames())


def test_the_runtime_opens_without_a_camera(runtime):
    assert Kinect2Windows.count() == 1
    runtime.is_available.return_value = False
    assert Kinect2Windows.count() == 0
    with pytest.raises(SourceError, match="No Kinect v2 is plugged in"):
        next(Kinect2Windows().frames())


@pytest.mark.skipif(sys.platform == "win32", reason="the runtime may be installed")
def test_a_missing_runtime_is_named():
    with pytest.raises(SourceError, match="Install the Kinect for Windows SDK"):
        next(Kinect2Windows().frames())
