"""The Azure Kinect's depth modes, and its factory calibration turned into a lens model."""

import json
from typing import NamedTuple

from sensors.calibration import Calibration, Distortion
from sensors.errors import MALFORMED_JSON, SourceError

DEFAULT_METRIC_RADIUS = 1.7


class DepthMode(NamedTuple):
    width: int
    height: int
    sensor_size: int
    crop_x: int
    crop_y: int
    max_fps: int


DEPTH_MODES = {
    "NFOV_UNBINNED": DepthMode(640, 576, 1024, 192, 180, 30),
    "NFOV_2X2BINNED": DepthMode(320, 288, 512, 96, 90, 30),
    "WFOV_2X2BINNED": DepthMode(512, 512, 512, 0, 0, 30),
    "WFOV_UNBINNED": DepthMode(1024, 1024, 1024, 0, 0, 15),
}


def azure_camera_id(serial_number: str) -> str:
    """The same for a live camera and for what k4arecorder recorded with it."""
    return f"azure:{serial_number}"


def azure_calibration(factory_json: bytes, mode_name: str) -> Calibration:
    """The depth camera of a `calibration.json`, in one of DEPTH_MODES."""
    mode = DEPTH_MODES[mode_name]
    try:
        cameras = json.loads(factory_json.rstrip(b"\0"))["CalibrationInformation"]["Cameras"]
        camera = next(camera for camera in cameras if camera["Location"].endswith("D0"))
        cx, cy, fx, fy, *radial, _, _, p2, p1 = map(float, camera["Intrinsics"]["ModelParameters"])
        k1, k2, k3, k4, k5, k6 = radial
        radius = float(camera["MetricRadius"])
    except (*MALFORMED_JSON, StopIteration) as error:
        raise SourceError("The calibration is damaged: it describes no depth camera.") from error
    return Calibration(
        mode.width,
        mode.height,
        fx=fx * mode.sensor_size,
        fy=fy * mode.sensor_size,
        cx=cx * mode.sensor_size - mode.crop_x - 0.5,
        cy=cy * mode.sensor_size - mode.crop_y - 0.5,
        distortion=Distortion(k1, k2, k3, k4, k5, k6, p1, p2),
        max_radius=DEFAULT_METRIC_RADIUS if radius <= 0.0001 else radius,
        azure_mode=mode_name,
        azure_json=factory_json,
    )
