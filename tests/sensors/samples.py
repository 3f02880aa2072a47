"""Small frames, files and sources for the tests of this folder."""

import json
import time

import numpy as np

from sensors.azure_calibration import azure_calibration
from sensors.calibration import Calibration, Distortion
from sensors.frame import Frame
from sensors.mkv.writer import RecordingWriter

SMALL = Calibration(64, 48, 60.0, 61.0, 31.5, 23.25, Distortion(k1=0.05, p2=-0.001))
PERIOD_US = 33_333


def factory_json():
    """The least that the SDK accepts, with made-up numbers."""
    depth_camera = {
        "Intrinsics": {
            "ModelParameterCount": 14,
            "ModelParameters": [0.51, 0.49, 0.49, 0.5, 0.5, 0, 0, 0.85, 0.08, 0, 0, 0, 0.0001, -0.0002],
            "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
        },
        "Location": "CALIBRATION_CameraLocationD0",
        "Purpose": "CALIBRATION_CameraPurposeDepth",
        "MetricRadius": 1.7,
        "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [0, 0, 0]},
        "SensorHeight": 1024,
        "SensorWidth": 1024,
    }
    cameras = [depth_camera, {"Location": "CALIBRATION_CameraLocationPV0"}]
    inertial = [
        {"SensorType": f"CALIBRATION_InertialSensorType_{name}"} for name in ("Gyro", "Accelerometer")
    ]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras, "InertialSensors": inertial}}).encode()


def azure_lens(mode="NFOV_2X2BINNED"):
    return azure_calibration(factory_json(), mode)


def make_frame(number, lens=SMALL, start_us=0, gravity=None):
    """Noise over all 16 bits, the hardest thing to compress or to tell from a header."""
    depth_mm = np.random.default_rng(number).integers(0, 65536, (lens.height, lens.width), dtype=np.uint16)
    return Frame(depth_mm, start_us + number * PERIOD_US, lens, gravity)


def make_frames(count, **options):
    return [make_frame(number, **options) for number in range(count)]


def write(path, frames, fps=30, **options):
    with RecordingWriter(path, frames[0].calibration, fps, **options) as writer:
        for frame in frames:
            writer.write(frame)
    return path


def contents(frames):
    return [(frame.timestamp_us, frame.depth_mm.tobytes()) for frame in frames]


def wait_until(condition, timeout_s=20):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.005)


class ScriptedSource:
    """Each call of `frames` plays the next script: frames are delivered, errors raised, functions called."""

    name = "Test camera"
    camera_id = "test:1"
    fps = 30.0

    def __init__(self, *scripts, live=True):
        self.scripts = list(scripts)
        self.live = live
        self.open_count = 0
        self.is_open = False

    def frames(self):
        script = self.scripts[min(self.open_count, len(self.scripts) - 1)]
        self.open_count += 1
        self.is_open = True
        try:
            for step in script:
                if isinstance(step, Exception):
                    raise step
                if callable(step):
                    step()
                else:
                    yield step
        finally:
            self.is_open = False
