"""A camera's captured empty room, kept from one run to the next as a recording of one frame."""

from pathlib import Path

from models.whole_file import replacing
from recognizer.errors import DataError
from recognizer.scene.zones import zones_path
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter


def empty_room_path(camera_id: str) -> Path:
    return zones_path(camera_id).with_suffix(".empty-room.mkv")


def load_empty_room(camera_id: str) -> Frame | None:
    path = empty_room_path(camera_id)
    if not path.exists():
        return None
    try:
        with Recording(path) as recording:
            return recording[0]
    except SourceError as error:
        raise DataError(
            f"The empty room in {path} cannot be read. Capture it again, or delete that file."
        ) from error


def save_empty_room(camera_id: str, frame: Frame | None) -> None:
    """None forgets it."""
    path = empty_room_path(camera_id)
    if frame is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(path) as draft,
        RecordingWriter(draft, frame.calibration, 30, overwrite=True, camera_id=camera_id) as writer,
    ):
        writer.write(frame)
