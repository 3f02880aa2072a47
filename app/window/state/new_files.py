"""Names for the files that the window makes."""

import itertools
from datetime import datetime
from pathlib import Path

from app.settings import recordings_folder
from recognizer.sessions.labels import labels_path

MODEL_SUFFIX = ".kinesic"
"""The model file's own module cannot be asked: it imports torch."""


def new_recording_path(within: str = "", suffix: str = ".mkv") -> Path:
    """Named after the time, in the recordings folder or one within it, which it makes."""
    folder, stamp = recordings_folder() / within, f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / f"{stamp}{f'_{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists() and not labels_path(path).exists())
