"""Writes any file whole or not at all. It stands here as the lowest layer that needs it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def draft_of(path: Path) -> Path:
    """Always the same name, so that the next attempt clears up after one that was killed."""
    target = path.resolve()  # a link stays a link
    return target.with_name(f"{target.name}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write. It takes the place of `path` in one step, if the block ends well."""
    draft, target = draft_of(path), path.resolve()
    if target.exists() and not os.access(target, os.W_OK):  # renaming would ask only the folder
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # a kiosk is often turned off at the wall
        with suppress(OSError):  # the file may be new, and some disks know no permissions
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
