"""The folder beside a model that holds its prepared takes and checkpoints while it is trained."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from recognizer.errors import DataError

MARKER, LOCK = "kinesic-training.txt", "lock"
OWN_FILE = re.compile(r"[0-9a-f]{20}\.(points|json|checkpoint)(\.part)?")


def folder_for(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.name}.training")


@contextmanager
def work_folder(model_path: Path) -> Iterator[Path]:
    """Held by one run at a time. It stays if work is broken off; otherwise what training put there goes."""
    folder = folder_for(model_path)
    if folder.exists() and not (folder / MARKER).is_file():
        raise DataError(
            f"Training needs the name {folder}, which is taken. Move it, or choose another --out."
        )
    folder.mkdir(exist_ok=True)
    (folder / MARKER).write_text("Lets `kinesic train` carry on. Delete this folder to start again.\n")
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise DataError(f"{model_path} is being trained already. Wait, or choose another --out.") from error
    try:
        yield folder
        for path in folder.iterdir():
            if OWN_FILE.fullmatch(path.name):
                path.unlink()
    finally:
        lock.release()
        if {path.name for path in folder.iterdir()} <= {MARKER, LOCK}:
            with suppress(OSError):  # a folder that lingers must not cost the result
                (folder / LOCK).unlink(missing_ok=True)
                (folder / MARKER).unlink()
                folder.rmdir()
