"""What UTD-MHAD and MSR Action3D share: a mirrored Kinect v1, and files named by action and person."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.errors import DataError
from sensors.calibration import Calibration

# The published centre is (160, 120); unmirroring moves column 160 to 159.
CALIBRATION = Calibration(320, 240, fx=285.63, fy=285.63, cx=159.0, cy=120.0)


class ClipFile(NamedTuple):
    path: Path
    name: str
    label: str
    person: str


def find_clip_files(src: Path, pattern: str, actions: Sequence[str], example: str) -> list[ClipFile]:
    """The files in or below `src` whose name matches `pattern`, with its groups name, action and person."""
    if not src.exists():
        raise DataError(f"{src} does not exist. Give the data set's folder.")
    files: dict[str, ClipFile] = {}
    for path in sorted(src.rglob("*")) if src.is_dir() else [src]:
        if match := re.fullmatch(pattern, path.name, re.IGNORECASE):
            action = int(match["action"])
            if not 1 <= action <= len(actions):
                raise DataError(f"{path} is action {action}, but this set has {len(actions)}. Check KIND.")
            name = match["name"].lower()
            files.setdefault(name, ClipFile(path, name, actions[action - 1], str(int(match["person"]))))
    if not files:
        raise DataError(
            f"{src} holds no file named like {example}. Check KIND, and unpack the data set first."
        )
    return list(files.values())


def read_mat(path: Path, key: str) -> NDArray[np.number]:
    """One array of a MATLAB file."""
    from scipy.io import loadmat

    try:
        return np.asarray(loadmat(path, variable_names=[key])[key])
    except Exception as error:  # scipy reports damage by whatever its parser happens to trip over
        raise DataError(f"{path} is damaged, or no MATLAB file with `{key}`. Download it again.") from error


def unmirrored_mm(path: Path, depth: NDArray[np.number], mm_per_unit: int) -> NDArray[np.uint16]:
    """Published (240, 320, frames) depth as (frames, 240, 320) millimetres, unmirrored."""
    depth = np.atleast_3d(depth)  # MATLAB drops the last axis of a single frame
    if depth.shape[:-1] != (240, 320) or depth.size == 0 or depth.dtype.kind not in "iuf":
        raise DataError(f"{path} does not hold 320x240 depth images. Check KIND, or download it again.")
    if not 0 <= depth.min() <= depth.max() <= np.iinfo(np.uint16).max // mm_per_unit:
        raise DataError(f"{path} holds values that are no distances. Download it again.")
    depth_mm = np.array(depth.transpose(2, 0, 1)[:, :, ::-1], np.uint16, order="C")
    depth_mm *= np.uint16(mm_per_unit)
    return depth_mm
