"""UTD-MHAD (Chen, Jafari and Kehtarnavaz, 2015): 27 actions, one person at about 2.8 m, no background."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognizer.sessions.importers.clips import Clip
from recognizer.sessions.importers.research import (
    CALIBRATION,
    ClipFile,
    find_clip_files,
    read_mat,
    unmirrored_mm,
)

FPS = 30.0
ACTIONS = (
    *("swipe_left", "swipe_right", "wave", "clap", "throw", "cross_arms", "basketball_shoot", "draw_x"),
    *("circle_clockwise", "circle_counterclockwise", "draw_triangle", "bowling", "boxing", "baseball_swing"),
    *("tennis_swing", "arm_curl", "tennis_serve", "push", "knock", "catch", "pick_up_and_throw", "jog"),
    *("walk", "stand_up", "sit_down", "lunge", "squat"),
)


def find_files(src: Path) -> list[ClipFile]:
    pattern = r"(?P<name>a(?P<action>\d+)_s(?P<person>\d+)_t\d+)_depth\.mat"
    return find_clip_files(src, pattern, ACTIONS, "a1_s1_t1_depth.mat")


def read_depth(path: Path) -> NDArray[np.uint16]:
    """(frames, 240, 320) millimetres, unmirrored."""
    return unmirrored_mm(path, read_mat(path, "d_depth"), 1)


def find_clips(src: Path) -> list[Clip]:
    return [
        Clip(file.name, partial(read_depth, file.path), CALIBRATION, FPS, file.label, file.person)
        for file in find_files(src)
    ]
