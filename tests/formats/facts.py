"""All that a recording's frames hold, in a form that can be stored beside it."""

import hashlib


def facts(frames):
    lens = frames[0].calibration
    return {
        "lens": [lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, *lens.distortion],
        "mode": lens.azure_mode,
        "timestamps_us": [frame.timestamp_us for frame in frames],
        "gravity": [[round(part, 4) + 0.0 for part in frame.gravity] for frame in frames],
        "sha256": [hashlib.sha256(frame.depth_mm.astype("<u2")).hexdigest() for frame in frames],
    }
