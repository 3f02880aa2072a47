"""MSR Action3D (Li, Zhang and Liu, 2010): 20 actions, as the original .bin files or converted to .mat."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognizer.errors import DataError
from recognizer.sessions.importers.clips import Clip
from recognizer.sessions.importers.research import (
    CALIBRATION,
    ClipFile,
    find_clip_files,
    read_mat,
    unmirrored_mm,
)

FPS = 15.0
MM_PER_UNIT = 5  # not published: estimated from the size of the bodies
ACTIONS = (
    *("high_wave", "horizontal_wave", "hammer", "hand_catch", "forward_punch", "high_throw", "draw_x"),
    *("draw_tick", "draw_circle", "clap", "two_hand_wave", "side_boxing", "bend", "forward_kick"),
    *("side_kick", "jog", "tennis_swing", "tennis_serve", "golf_swing", "pick_up_and_throw"),
)


def find_files(src: Path) -> list[ClipFile]:
    pattern = r"(?P<name>a(?P<action>\d+)_s(?P<person>\d+)_e\d+)_sdepth\.(mat|bin)"
    return find_clip_files(src, pattern, ACTIONS, "a01_s01_e01_sdepth.bin or .mat")


def read_depth(path: Path) -> NDArray[np.uint16]:
    """(frames, 240, 320) millimetres, unmirrored."""
    depth = _read_bin(path) if path.suffix.lower() == ".bin" else read_mat(path, "depth")
    return unmirrored_mm(path, depth, MM_PER_UNIT)


def find_clips(src: Path) -> list[Clip]:
    return [
        Clip(file.name, partial(read_depth, file.path), CALIBRATION, FPS, file.label, file.person)
        for file in find_files(src)
    ]


def _read_bin(path: Path) -> NDArray[np.int32]:
    """Little-endian int32 throughout: frames, columns, rows, then the pixels row by row."""
    header = np.fromfile(path, "<i4", count=3).tolist()
    frames, columns, rows = header if len(header) == 3 else (0, 0, 0)
    if min(frames, columns, rows) < 1 or path.stat().st_size != 4 * (3 + frames * columns * rows):
        raise DataError(f"{path} is cut off, or no MSR Action3D depth file. Download it again.")
    return np.fromfile(path, "<i4", offset=12).reshape(frames, rows, columns).transpose(1, 2, 0)
