"""Run in the SDK's environment: prints what libk4arecord finds in each file named."""

import hashlib
import json
import os
import sys

os.environ["K4A_ENABLE_LOG_TO_STDOUT"] = "0"

import pyk4a


def until_end(read):
    while True:
        try:
            yield read()
        except (EOFError, pyk4a.K4AException):
            return


def describe(path):
    playback = pyk4a.PyK4APlayback(path)
    playback.open()
    captures = list(until_end(playback.get_next_capture))
    found = {
        "mode": playback.configuration["depth_mode"].name,
        "fps": playback.configuration["camera_fps"].name,
        "length_us": playback.length,
        "calibration": playback.calibration_raw,
        "times_us": [capture.depth_timestamp_usec for capture in captures],
        "hashes": [hashlib.sha256(capture.depth.tobytes()).hexdigest() for capture in captures],
        "points_mm": captures[0].depth_point_cloud[::16, ::16].tolist(),
    }
    if playback.configuration["imu_track_enabled"]:
        found["accelerations"] = [sample["acc_sample"] for sample in until_end(playback.get_next_imu_sample)]
    playback.seek(captures[-1].depth_timestamp_usec - captures[0].depth_timestamp_usec - 1)
    found["after_seek_us"] = playback.get_next_capture().depth_timestamp_usec
    playback.close()
    return found


if __name__ == "__main__":
    print(json.dumps([describe(path) for path in sys.argv[1:]]))
