"""What every importer produces, and the writing of it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.whole_file import draft_of, replacing
from recognizer.errors import DataError
from recognizer.parallel import map_on_all_cores
from recognizer.sessions.labels import Span, labels_path, write_labels
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.mkv.writer import RecordingWriter


@dataclass(frozen=True)
class Clip:
    """One future session. It is sent to another process, so `read` must be picklable."""

    name: str
    read: Callable[[], Iterable[NDArray[np.uint16]]]
    """Gives unmirrored (height, width) images in millimetres, at least one. Raises DataError."""
    calibration: Calibration
    fps: float
    label: str | None = None
    """What the whole clip shows. Without it, the recording is left unlabelled."""
    person: str = ""


class LateClip(NamedTuple):
    """A clip whose camera shows only in its frames, which are not to be read until its turn."""

    name: str
    make: Callable[[], Clip]


class Imported(NamedTuple):
    written: int
    kept: int
    """Clips whose recording was there already."""
    problems: list[str]
    """One message for each clip that could not be read."""


def import_clips(
    clips: Sequence[Clip | LateClip],
    dest: Path,
    *,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Imported:
    """Write each clip into `dest`, losslessly compressed. An import that was interrupted carries on."""
    if dest.exists() and not dest.is_dir():
        raise DataError(f"{dest} is a file. Give a folder for the sessions.")
    dest.mkdir(parents=True, exist_ok=True)
    if not os.access(dest, os.W_OK):
        raise DataError(f"You may not write to {dest.resolve()}. Choose another, or change its permissions.")
    wanted = [clip for clip in clips if overwrite or not _path(dest, clip).exists()]
    problems = []
    try:
        for done, problem in enumerate(map_on_all_cores(partial(_write, dest, overwrite), wanted), 1):
            if problem:
                problems.append(problem)
            on_progress(done, len(wanted))
    except BaseException:
        for clip in wanted:  # Ctrl+C ends the workers at once, before they can tidy up
            draft_of(_path(dest, clip)).unlink(missing_ok=True)
        raise
    return Imported(len(wanted) - len(problems), len(clips) - len(wanted), problems)


def _path(dest: Path, clip: Clip | LateClip) -> Path:
    return dest / f"{clip.name}.mkv"


def _write(dest: Path, overwrite: bool, job: Clip | LateClip) -> str | None:
    """The recording takes its name last of all, so one that has it is whole and has its labels."""
    path = _path(dest, job)
    try:
        clip = job.make() if isinstance(job, LateClip) else job
        with replacing(path) as draft:
            with RecordingWriter(
                draft, clip.calibration, clip.fps, compact=True, overwrite=True, draft_for=path
            ) as writer:
                for number, depth_mm in enumerate(clip.read()):
                    writer.write(Frame(depth_mm, round(number * 1e6 / clip.fps), clip.calibration))
            if clip.label and (overwrite or not labels_path(path).exists()):
                span = Span(0.0, writer.frame_count / clip.fps, clip.label, clip.person)
                write_labels(labels_path(path), [span])
    except DataError as error:
        return str(error)
    return None
