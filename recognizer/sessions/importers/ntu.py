"""NTU RGB+D 60 and 120 (Shahroudy and others, 2016; Liu and others, 2019): the two-person classes."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognizer.errors import DataError
from recognizer.sessions.importers.clips import Clip
from recognizer.sessions.importers.png import read_image
from recognizer.sessions.ntu_splits import ClipName, parse_name
from sensors.calibration import Calibration

FPS = 30.0
# No calibration was published. This is what published code uses, with column 257.346 unmirrored.
CALIBRATION = Calibration(512, 424, fx=365.481, fy=365.481, cx=511 - 257.346, cy=210.347)
ACTIONS = {
    **dict(enumerate(("punch", "kick", "push", "pat_on_back", "point", "hug", "give"), start=50)),
    **dict(enumerate(("touch_pocket", "handshake", "approach", "depart"), start=57)),
    **dict(enumerate(("hit_with_object", "wield_knife", "knock_over", "grab_stuff", "shoot"), start=106)),
    **dict(enumerate(("step_on_foot", "high_five", "cheers", "carry_together", "take_photo"), start=111)),
    **dict(enumerate(("follow", "whisper", "exchange", "support", "rock_paper_scissors"), start=116)),
}
FRAME_NAME = re.compile(r"M?Depth-(\d+)\.png", re.IGNORECASE)


def find_clips(src: Path) -> list[Clip]:
    """No image is looked at yet: the set has millions. The 94 one-person classes are passed over."""
    if not src.is_dir():
        raise DataError(f"{src} is not a folder. Give the folder that holds the unpacked data set.")
    clips: dict[str, Clip] = {}
    for folder, name in _clip_folders(src):
        if name.action in ACTIONS:
            stem, label = folder.name.upper(), ACTIONS[name.action]
            if stem in clips:
                raise DataError(
                    f"{src} holds {stem} twice. Import masked and whole-room frames into separate folders."
                )
            clips[stem] = Clip(stem, partial(read_depth, folder), CALIBRATION, FPS, label, str(name.person))
    if not clips:
        raise DataError(
            f"{src} holds no folder named like S001C001P001R001A050 of a two-person class "
            "(A050 to A060, A106 to A120). Check KIND, and unpack the data set first."
        )
    return list(clips.values())


def read_depth(folder: Path) -> Iterator[NDArray[np.uint16]]:
    """Each frame as (424, 512) millimetres, unmirrored."""
    frames = sorted(
        (int(match[1]), path) for path in folder.iterdir() if (match := FRAME_NAME.fullmatch(path.name))
    )
    if not frames:
        raise DataError(f"{folder} holds no MDepth-00000001.png or Depth-00000001.png. Unpack it again.")
    if [number - frames[0][0] for number, _ in frames] != list(range(len(frames))):
        raise DataError(f"{folder} lacks some frames, or holds both kinds. Unpack it again, by itself.")
    for _, path in frames:
        depth_mm = read_image(path)
        if depth_mm.shape != (CALIBRATION.height, CALIBRATION.width):
            raise DataError(f"{path} is not 512x424. For another camera's images, use `import png`.")
        yield depth_mm[:, ::-1]


def _clip_folders(src: Path) -> Iterator[tuple[Path, ClipName]]:
    src = src.resolve()
    if name := parse_name(src.name):
        yield src, name
        return
    for parent, folders, _ in src.walk():
        names = {folder: parse_name(folder) for folder in sorted(folders)}
        yield from ((parent / folder, name) for folder, name in names.items() if name)
        folders[:] = [folder for folder, name in names.items() if not name and folder != "__MACOSX"]
