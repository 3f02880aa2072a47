"""Nominal lenses for the virtual Kinect. None is the calibration of a real device."""

import json
import math

from sensors.azure_calibration import azure_calibration
from sensors.calibration import Calibration

KINECT_1 = Calibration(640, 480, fx=575.8, fy=575.8, cx=319.5, cy=239.5)
KINECT_2 = Calibration(512, 424, fx=365.5, fy=365.5, cx=255.5, cy=211.5)

# The Azure Kinect's lens is close to an equidistant fisheye. These are k1 to k6 of atan(r) / r's Padé form.
FISHEYE = (7 / 9, 64 / 945, 0, 10 / 9, 5 / 21, 0)
FOCAL_LENGTH = 504 / 1024
HALF_FIELD_RAD = math.radians(60)


def azure_lens(mode: str = "NFOV_UNBINNED") -> Calibration:
    """A nominal Azure Kinect, with a factory calibration that the SDK accepts in a recording."""
    depth_camera = {
        "Intrinsics": {
            "ModelParameterCount": 14,
            "ModelParameters": [0.5, 0.5, FOCAL_LENGTH, FOCAL_LENGTH, *FISHEYE, 0, 0, 0, 0],
            "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
        },
        "Location": "CALIBRATION_CameraLocationD0",
        "Purpose": "CALIBRATION_CameraPurposeDepth",
        "MetricRadius": math.tan(HALF_FIELD_RAD),
        "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [0, 0, 0]},
        "SensorHeight": 1024,
        "SensorWidth": 1024,
    }
    factory = {
        "Cameras": [depth_camera, {"Location": "CALIBRATION_CameraLocationPV0"}],
        "InertialSensors": [
            {"SensorType": "CALIBRATION_InertialSensorType_Gyro"},
            {"SensorType": "CALIBRATION_InertialSensorType_Accelerometer"},
        ],
    }
    return azure_calibration(json.dumps({"CalibrationInformation": factory}).encode(), mode)
