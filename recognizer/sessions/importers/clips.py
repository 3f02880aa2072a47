"""What every importer produces, and the writing of it."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class Imported(NamedTuple):
    written: int
    kept: int
    """Clips whose recording was there already."""
    problems: list[str]
    """One message for each clip that could not be read."""


def import_clips(
    clips: Sequence[Clip],
    dest: Path,
    *,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Imported:
    """Write each clip into `dest`, losslessly compressed. An import that was interrupted carries on."""
    if dest.exists() and not dest.is_dir():
        raise DataError(f"{dest} is a file. Give a folder for the sessions.")
    dest.mkdir(parents=True, exist_ok=True)
    wanted = [clip for clip in clips if overwrite or not (dest / f"{clip.name}.mkv").exists()]
    problems = []
    for done, problem in enumerate(map_on_all_cores(partial(_write, dest, overwrite), wanted), 1):
        if problem:
            problems.append(problem)
        on_progress(done, len(wanted))
    return Imported(len(wanted) - len(problems), len(clips) - len(wanted), problems)


def _write(dest: Path, overwrite: bool, clip: Clip) -> str | None:
    """The recording takes its name last of all, so one that has it is whole."""
    path = dest / f"{clip.name}.mkv"
    draft = dest / f"{clip.name}.mkv.part"
    counter = itertools.count()
    try:
        with RecordingWriter(draft, clip.calibration, clip.fps, compact=True, overwrite=True) as writer:
            for depth_mm in clip.read():
                writer.write(Frame(depth_mm, round(next(counter) * 1e6 / clip.fps), clip.calibration))
        if clip.label and (overwrite or not labels_path(path).exists()):
            write_labels(labels_path(path), [Span(0.0, next(counter) / clip.fps, clip.label, clip.person)])
        draft.replace(path)
    except DataError as error:
        return str(error)
    finally:
        draft.unlink(missing_ok=True)
    return None
