"""What the reader and the writer agree on: names, the lens attachment, and the limits of a recording."""

import json
import math
import struct
from typing import Any

from sensors.calibration import Calibration, Distortion
from sensors.errors import MALFORMED_JSON, SourceError

FORMAT_VERSION = 1
APP = "kinesic"

MAX_FRAMES = 1_000_000
MAX_SPAN_DAYS = 7
MAX_SPAN_US = MAX_SPAN_DAYS * 86_400_000_000
MAX_HEADER_BYTES = 64 << 20
MIN_FPS, MAX_FPS = 0.01, 1000

TICK_NS = 1000

DEPTH_TRACK_NAME = "DEPTH"
RAW_CODEC = "V_MS/VFW/FOURCC"
FFV1_CODEC = "V_FFV1"
IMU_CODEC = "S_K4A/IMU"

BITMAP_HEADER = struct.Struct("<IIIHH4sI16x")
"""Its own size, width, height, planes, bits a pixel, FOURCC, bytes an image."""
IMU_SAMPLE = struct.Struct("<Q3fQ3f")
"""Nanoseconds and acceleration in m/s², then nanoseconds and the gyroscope's reading."""

AZURE_LENS_FILE = "calibration.json"
LENS_FILE = "kinesic-lens.json"

DEPTH_TRACK_TAG = "K4A_DEPTH_TRACK"
DEPTH_MODE_TAG = "K4A_DEPTH_MODE"
START_OFFSET_TAG = "K4A_START_OFFSET_NS"
LENS_FILE_TAG = "K4A_CALIBRATION_FILE"
SERIAL_TAG = "K4A_DEVICE_SERIAL_NUMBER"
VERSION_TAG = "KINESIC_FORMAT"
CAMERA_TAG = "KINESIC_CAMERA_ID"
FIRST_TIMESTAMP_TAG = "KINESIC_FIRST_TIMESTAMP_US"
FPS_TAG = "KINESIC_FPS"


def lens_to_json(lens: Calibration) -> bytes:
    """The attachment of a camera that has no Azure Kinect calibration."""
    fields: dict[str, Any] = {"fx": lens.fx, "fy": lens.fy, "cx": lens.cx, "cy": lens.cy}
    fields["distortion"] = lens.distortion._asdict()
    if math.isfinite(lens.max_radius):
        fields["max_radius"] = lens.max_radius
    return json.dumps(fields, default=float).encode()


def lens_from_json(attachment: bytes, width: int, height: int) -> Calibration:
    try:
        fields = json.loads(attachment)
        fx, fy, cx, cy = (float(fields[name]) for name in ("fx", "fy", "cx", "cy"))
        distortion = Distortion(*(float(fields["distortion"][name]) for name in Distortion._fields))
        max_radius = float(fields.get("max_radius", math.inf))
    except MALFORMED_JSON as error:
        raise SourceError("The calibration is damaged: it describes no lens.") from error
    return Calibration(width, height, fx, fy, cx, cy, distortion, max_radius)
