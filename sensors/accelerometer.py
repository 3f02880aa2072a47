"""Between an Azure Kinect's accelerometer readings and gravity in the depth camera's frame."""

import json
import math
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sensors.calibration import Calibration
from sensors.errors import MALFORMED_JSON

STANDARD_GRAVITY = 9.80665
MAX_SHAKE = 0.25
"""A reading that differs from gravity by more than this share says nothing about which way is down."""

# By design the accelerometer's axes point back, left and down, and the depth camera is tilted 6° down.
_SIN, _COS = math.sin(math.radians(6)), math.cos(math.radians(6))
NOMINAL_ROTATION = np.array([[0, _SIN, -_COS], [-1, 0, 0], [0, _COS, _SIN]])


class Accelerometer:
    """Mounted as the camera's factory calibration says, or as an Azure Kinect's is by design."""

    def __init__(self, calibration: Calibration) -> None:
        self._from_camera = _factory_rotation(calibration.azure_json or b"")

    def gravity(self, acceleration: ArrayLike) -> tuple[float, float, float] | None:
        """Down, as a unit vector in the camera's frame. At rest the reading (m/s²) points up."""
        reading = np.asarray(acceleration, dtype=np.float64)
        size = math.hypot(*reading.tolist())
        if not abs(size / STANDARD_GRAVITY - 1) <= MAX_SHAKE:
            return None
        x, y, z = (reading @ self._from_camera).tolist()
        return -x / size, -y / size, -z / size

    def acceleration(self, gravity: tuple[float, float, float]) -> NDArray[np.float64]:
        """The reading at rest, in m/s²."""
        return self._from_camera @ np.asarray(gravity, dtype=np.float64) * -STANDARD_GRAVITY


def _factory_rotation(factory_json: bytes) -> NDArray[np.float64]:
    with suppress(*MALFORMED_JSON):
        for sensor in json.loads(factory_json.rstrip(b"\0"))["CalibrationInformation"]["InertialSensors"]:
            if sensor["SensorType"].endswith("Accelerometer"):
                rotation = np.array(sensor["Rt"]["Rotation"], dtype=np.float64).reshape(3, 3)
                if np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3):
                    return rotation
    return NOMINAL_ROTATION
