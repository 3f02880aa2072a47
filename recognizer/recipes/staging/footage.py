"""One person's clips: where the body and the hands are in each, and the depth, loaded late and cropped.

Positions are metres in the unmirrored frame of the camera that filmed them.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from recognizer.errors import DataError
from recognizer.sessions.importers import msr_action3d, utd_mhad
from recognizer.sessions.importers.research import CALIBRATION, ClipFile, read_mat
from sensors.calibration import Floats
from sensors.frame import Frame

type Depth = NDArray[np.uint16]

CACHED_CLIPS = 512  # about 1 MB each; a person of UTD-MHAD has 108
NECK, TORSO, WRISTS, ANKLES = 1, [1, 2, 3], [6, 10], [14, 18]  # in UTD-MHAD's skeleton
SKELETON_LEAD_FRAMES = 2  # the wrist joint lies closest to the depth of two frames later
ANKLE_HEIGHT_M = 0.07
STILL_M = 0.04


@dataclass(frozen=True, eq=False)
class Clip:
    """One action, from rest to rest."""

    file: ClipFile
    read_depth: Callable[[Path], Depth] = field(repr=False)
    fps: float
    torso: Floats = field(repr=False)
    """(frames, 3)."""
    wrists: Floats = field(repr=False)
    """(frames, 2, 3), from the torso. Zeros where no skeleton is at hand."""
    opening_rest: int
    """How many of the first frames show no movement: at least one."""
    closing_rest: int

    def __len__(self) -> int:
        return len(self.torso)

    @property
    def label(self) -> str:
        return self.file.label

    @property
    def standing_frame(self) -> int:
        return -1 if self.label == "stand_up" else 0

    def crop(self, frame: int) -> tuple[int, int, Depth]:
        """The top row, the left column and the pixels of the smallest box around the person."""
        return _crops(self.read_depth, self.file.path)[frame]


@dataclass(frozen=True, eq=False)
class Footage:
    person: str
    clips: tuple[Clip, ...]
    home: Floats
    """(3,): where the torso usually is while they stand."""
    upright: Floats
    """(4, 4): stands someone whose torso is at `home` on the stage's origin."""


def utd_footage(data: Path, person: str) -> Footage:
    """`data` is the folder that holds utd-mhad/, with its Depth/ and Skeleton/."""
    if not (files := [file for file in _utd_files(data) if file.person == person]):
        people = ", ".join(sorted({file.person for file in _utd_files(data)}))
        raise DataError(f"{data / 'utd-mhad'} has no person {person}. Choose among: {people}.")
    return _utd_footage(tuple(files))


def msr_footage(data: Path, person: str, labels: Collection[str]) -> Footage:
    """The first trial of each label. With no skeleton to level them by, these stay out of rooms."""
    files = [file for file in msr_action3d.find_files(data / "msr-action3d") if file.person == person]
    clips = []
    for file in {file.label: file for file in reversed(files) if file.label in labels}.values():
        images = msr_action3d.read_depth(file.path)
        clouds = [Frame(image, 0, CALIBRATION).cloud() for image in images]
        if all(len(cloud) for cloud in clouds):  # a few clips lose their person
            torso = np.array([np.median(cloud, axis=0) for cloud in clouds], np.float64)
            wrists = np.zeros((len(torso), 2, 3))
            clips.append(Clip(file, msr_action3d.read_depth, msr_action3d.FPS, torso, wrists, 2, 2))
    if not clips:
        raise DataError(f"{data / 'msr-action3d'} has no clips of person {person}. Unpack the whole set.")
    return Footage(person, tuple(clips), _home(clips), np.eye(4))


@cache
def _utd_files(data: Path) -> list[ClipFile]:
    return utd_mhad.find_files(data / "utd-mhad")


@cache
def _utd_footage(files: tuple[ClipFile, ...]) -> Footage:
    clips, standing = [], []
    for file in files:
        skeleton = read_mat(file.path.parents[1] / "Skeleton" / f"{file.name}_skeleton.mat", "d_skel")
        joints = np.asarray(skeleton, np.float64).transpose(2, 0, 1) * [-1, -1, 1]  # was mirrored, y up
        joints = joints[np.maximum(np.arange(len(joints)) - SKELETON_LEAD_FRAMES, 0)]
        torso = joints[:, TORSO].mean(axis=1)
        limbs = joints[:, [NECK, *WRISTS, *ANKLES]]
        wrists = joints[:, WRISTS] - torso[:, None]
        rests = _still_frames(limbs), _still_frames(limbs[::-1])
        clips.append(Clip(file, utd_mhad.read_depth, utd_mhad.FPS, torso, wrists, *rests))
        standing.append(joints[clips[-1].standing_frame] - torso[clips[-1].standing_frame])
    home, pose = _home(clips), np.median(standing, axis=0)
    ankles = pose[ANKLES].mean(axis=0)
    rotation = Rotation.align_vectors([[0, 1, 0]], [ankles - pose[NECK]])[0].as_matrix()
    upright = np.eye(4)
    upright[:3, :3] = rotation
    upright[:3, 3] = -rotation @ home - [0, (rotation @ ankles)[1] + ANKLE_HEIGHT_M, 0]
    return Footage(files[0].person, tuple(clips), home, upright)


def _home(clips: list[Clip]) -> Floats:
    return np.asarray(np.median([clip.torso[clip.standing_frame] for clip in clips], axis=0))


def _still_frames(joints: Floats) -> int:
    moved = np.linalg.norm(joints - joints[0], axis=2).max(axis=1) > STILL_M
    return int(moved.argmax()) if moved.any() else len(joints)


@lru_cache(maxsize=CACHED_CLIPS)
def _crops(read_depth: Callable[[Path], Depth], path: Path) -> list[tuple[int, int, Depth]]:
    crops = []
    for image in read_depth(path):
        rows, columns = np.flatnonzero(image.any(axis=1)), np.flatnonzero(image.any(axis=0))
        top, bottom, left, right = (rows[0], rows[-1], columns[0], columns[-1]) if len(rows) else (0, 0, 0, 0)
        crops.append((int(top), int(left), image[top : bottom + 1, left : right + 1].copy()))
    return crops
