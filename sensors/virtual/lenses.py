"""Nominal lenses for the virtual Kinect. None is the calibration of a real device."""

import json
import math

from sensors.azure_calibration import azure_calibration
from sensors.calibration import Calibration
from sensors.devices.kinect1 import NOMINAL_LENS

KINECT_1 = NOMINAL_LENS
KINECT_2 = Calibration(512, 424, fx=365.5, fy=365.5, cx=255.5, cy=211.5)

# The Azure Kinect's lens is close to an equidistant fisheye. These are k1 to k6 of atan(r) / r's Padé form.
FISHEYE = (7 / 9, 64 / 945, 0, 10 / 9, 5 / 21, 0)
FOCAL_LENGTH = 504 / 1024
HALF_FIELD_RAD = math.radians(60)
AT_THE_ORIGIN = {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [0, 0, 0]}


def azure_lens(mode: str = "NFOV_UNBINNED") -> Calibration:
    """A nominal Azure Kinect, with a factory calibration that the SDK accepts in a recording.

    The colour camera and the inertial sensors are placeholders: the SDK logs errors without them.
    """
    factory = {
        "Cameras": [
            _camera("D0", "Depth", 1024, 1024, FISHEYE),
            _camera("PV0", "PhotoVideo", 4096, 3072, (0,) * 6),
        ],
        "InertialSensors": [_inertial_sensor("Gyro"), _inertial_sensor("Accelerometer")],
    }
    return azure_calibration(json.dumps({"CalibrationInformation": factory}).encode(), mode)


def _camera(
    location: str, purpose: str, width: int, height: int, radial: tuple[float, ...]
) -> dict[str, object]:
    return {
        "Intrinsics": {
            "ModelParameterCount": 14,
            "ModelParameters": [0.5, 0.5, FOCAL_LENGTH, FOCAL_LENGTH * width / height, *radial, 0, 0, 0, 0],
            "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
        },
        "Location": f"CALIBRATION_CameraLocation{location}",
        "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
        "MetricRadius": math.tan(HALF_FIELD_RAD),
        "Rt": AT_THE_ORIGIN,
        "SensorHeight": height,
        "SensorWidth": width,
    }


def _inertial_sensor(kind: str) -> dict[str, object]:
    return {
        "SensorType": f"CALIBRATION_InertialSensorType_{kind}",
        "BiasTemperatureModel": [0] * 12,
        "BiasUncertainty": [0] * 3,
        "MixingMatrixTemperatureModel": [
            term for one in AT_THE_ORIGIN["Rotation"] for term in (one, 0, 0, 0)
        ],
        "ModelTypeMask": 0,
        "Noise": [0] * 6,
        "Rt": AT_THE_ORIGIN,
        "SecondOrderScaling": [0] * 9,
        "TemperatureBounds": [0, 60],
        "TemperatureC": 0,
    }
