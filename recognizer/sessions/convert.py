"""Copies a session from uncompressed to compact storage, or back."""

import shutil
from collections.abc import Callable
from pathlib import Path

from recognizer.errors import DataError
from recognizer.sessions.labels import labels_path
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter


def convert_session(
    recording: Recording, out: Path, *, compact: bool, on_progress: Callable[[float, float], None]
) -> None:
    """Replaces `out` and its labels, but only by a whole copy. Raise from `on_progress` to cancel."""
    if labels_path(out).resolve() == labels_path(recording.path).resolve() or (
        out.exists() and out.samefile(recording.path)
    ):
        raise DataError(f"{out} has the name of the recording being read. Choose another.")
    recording[0]  # if the first frame is damaged, the copy's times would no longer fit the labels
    draft = out.with_name(out.name + ".part")
    lens, fps, camera_id = recording.calibration, recording.fps, recording.camera_id
    try:
        with RecordingWriter(
            draft, lens, fps, compact=compact, overwrite=True, camera_id=camera_id
        ) as writer:
            for frame in recording.frames():
                writer.write(frame)
                on_progress(writer.frame_count, len(recording))
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
    labels_path(out).unlink(missing_ok=True)
    if labels_path(recording.path).exists():
        shutil.copyfile(labels_path(recording.path), labels_path(out))
