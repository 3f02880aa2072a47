import json
import math
from dataclasses import replace

import numpy as np
import pytest

from sensors.accelerometer import NOMINAL_ROTATION, Accelerometer
from sensors.azure_calibration import DEPTH_MODES, azure_calibration
from sensors.calibration import Calibration, Distortion
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.mkv.reader import Recording
from tests.sensors.samples import SMALL, factory_json


def points_mm(lens, depth_mm):
    return np.dstack([*(lens.rays * depth_mm), lens.valid * depth_mm])


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_the_lens_agrees_with_the_sdk(data, golden, mode):
    lens = azure_calibration((data / "k4a" / "calibration.json").read_bytes(), mode)
    assert lens.valid.sum() == golden[f"{mode}_valid_count"]
    assert (lens.valid[::16, ::16] == golden[f"{mode}_valid"]).all()
    assert np.abs(points_mm(lens, 4000.0)[::16, ::16] - golden[f"{mode}_xyz_mm"]).max() <= 0.51


def test_the_real_frame_gives_the_sdks_points(data, golden):
    with Recording(data / "k4a" / "recording.mkv") as recording:
        frame = recording[0]
    image = np.zeros((576, 640, 3))
    image[frame.depth_mm > 0] = frame.cloud() * 1000
    assert np.abs(image[::16, ::16] - golden["frame0_xyz_mm"]).max() <= 0.51


@pytest.mark.parametrize("seed", range(10))
def test_each_ray_projects_onto_its_own_pixel(seed):
    rng = np.random.default_rng(seed)
    distortion = Distortion(*rng.uniform(-0.03, 0.03, 6), *rng.uniform(-0.002, 0.002, 2))
    lens = Calibration(211, 97, *rng.uniform(150, 250, 2), *rng.uniform(45, 100, 2), distortion)
    column, row = lens.project(*lens.rays.astype(float))
    assert lens.valid.all()
    assert np.abs([row, column] - np.indices(row.shape)).max() < 0.002


def test_a_cloud_holds_readings_inside_the_field_only():
    lens = Calibration(3, 1, fx=2, fy=2, cx=0, cy=1, max_radius=0.8)
    assert Frame(np.array([[0, 2000, 3000]], np.uint16), 0, lens).cloud().tolist() == [[1, -1, 2]]


@pytest.mark.parametrize(
    "nonsense",
    [
        {"width": 0},
        {"height": 100_000},
        {"fx": 0},
        {"fx": 0.49},
        {"fy": -500},
        {"fy": math.nan},
        {"cx": math.inf},
        {"cy": math.nan},
        {"distortion": Distortion(k2=math.nan)},
        {"max_radius": 0},
    ],
)
def test_a_nonsense_lens_is_refused(nonsense):
    with pytest.raises(SourceError):
        replace(SMALL, **nonsense)


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b"[]",
        b"\xff\xfe",
        b"[" * 100_000,
        factory_json()[:200],
        factory_json().replace(b"D0", b"D1"),
        factory_json().replace(b"0.51, ", b""),
        factory_json().replace(b"0.85", b"NaN"),
        factory_json().replace(b"1.7", b"NaN"),
    ],
    ids=range(9),
)
def test_a_damaged_factory_calibration_is_refused(damaged):
    with pytest.raises(SourceError, match="calibration"):
        azure_calibration(damaged, "NFOV_UNBINNED")


def test_a_femtos_zero_radius_means_the_default():
    assert azure_calibration(factory_json().replace(b"1.7", b"0") + b"\0", "WFOV_UNBINNED").max_radius == 1.7


def test_a_frame_is_read_only_and_in_c_order():
    frame = Frame(np.zeros((48, 64), np.uint16)[:, ::-1], 0, SMALL)
    assert frame.depth_mm.flags.c_contiguous
    assert not frame.depth_mm.flags.writeable


@pytest.mark.parametrize("depth", [np.zeros((64, 48), np.uint16), np.zeros((48, 64), np.float32)])
def test_a_frame_must_match_its_lens(depth):
    with pytest.raises(ValueError, match="uint16"):
        Frame(depth, 0, SMALL)


def test_the_nominal_accelerometer_is_mounted_like_the_real_ones(data):
    for name in ("calibration.json", "calibration_second_device.json"):
        sensors = json.loads((data / "k4a" / name).read_bytes())["CalibrationInformation"]["InertialSensors"]
        assert np.reshape(sensors[1]["Rt"]["Rotation"], (3, 3)) == pytest.approx(NOMINAL_ROTATION, abs=0.03)


def test_a_level_azure_kinect_looks_six_degrees_down():
    gravity = Accelerometer(SMALL).gravity((0, 0, -9.81))
    assert gravity == pytest.approx((0, math.cos(math.radians(6)), math.sin(math.radians(6))))


@pytest.mark.parametrize("reading", [(0, 0, 0), (0, 0, -30), (math.nan, 0, -9.8), (math.inf, 0, 0)])
def test_a_shaken_accelerometer_gives_no_gravity(reading):
    assert Accelerometer(SMALL).gravity(reading) is None
