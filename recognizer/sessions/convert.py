"""Copies a session from uncompressed to compact storage, or back."""

from collections.abc import Callable
from pathlib import Path

from models.whole_file import draft_of, replacing, write_whole
from recognizer.errors import DataError
from recognizer.sessions.labels import labels_path
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter


def convert_session(
    recording: Recording, out: Path, *, compact: bool, on_progress: Callable[[float, float], None]
) -> None:
    """Replaces `out` and its labels, but only by a whole copy. Raise from `on_progress` to cancel."""
    if labels_path(out).resolve() == labels_path(recording.path).resolve() or any(
        written.exists() and written.samefile(recording.path) for written in (out, draft_of(out))
    ):
        raise DataError(f"{out} has the name of the recording being read. Choose another.")
    labels = labels_path(recording.path).read_bytes() if labels_path(recording.path).exists() else None
    lens, fps, camera_id = recording.calibration, recording.fps, recording.camera_id
    with replacing(out) as draft:
        with RecordingWriter(
            draft, lens, fps, compact=compact, overwrite=True, camera_id=camera_id, draft_for=out
        ) as writer:
            for frame in recording.frames():
                writer.write(frame)
                on_progress(writer.frame_count, len(recording))
        labels_path(out).unlink(missing_ok=True)  # at no moment may the copy stand beside another's labels
    if labels is not None:
        write_whole(labels_path(out), labels)
