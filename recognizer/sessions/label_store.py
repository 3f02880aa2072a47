"""Saves edited labels without ever losing what somebody else wrote into the file."""

import itertools
from pathlib import Path

from models.whole_file import write_whole
from recognizer.errors import DataError
from recognizer.sessions.editing import Labels
from recognizer.sessions.labels import labels_file, labels_path, read_labels, write_labels


def backup_path(labels: Path) -> Path:
    """One that is still free."""
    backups = (labels.with_name(f"{labels.name}.{number}.bak") for number in itertools.count(1))
    return next(path for path in backups if not path.exists())


class LabelStore:
    def __init__(self, recording: Path, duration_s: float) -> None:
        self.path = labels_path(recording)
        self._duration_s = duration_s
        self._stamp: tuple[int, int] | None = None
        self._foreign = False

    @property
    def changed_elsewhere(self) -> bool:
        """Since it was last loaded or saved."""
        return self._stamp_now() != self._stamp

    def load(self) -> Labels:
        """Raises DataError for a file that cannot be read."""
        self._stamp, self._foreign = self._stamp_now(), True
        if self._stamp is None:
            self._foreign = False
            return None
        spans = read_labels(self.path, self._duration_s)
        self._foreign = self.path.read_bytes() != labels_file(read_labels(self.path))
        return tuple(spans)

    def save(self, labels: Labels) -> Path | None:
        """A file that Kinesic would not have written so, with a column of notes perhaps, is first copied.

        Returns that copy's path.
        """
        backup = None
        try:
            if (self._foreign or self.changed_elsewhere) and self.path.exists():
                write_whole(backup := backup_path(self.path), self.path.read_bytes())
                self._stamp, self._foreign = self._stamp_now(), False
            if labels is None:
                self.path.unlink(missing_ok=True)
            else:
                write_labels(self.path, labels)
        except OSError as error:
            raise DataError(
                f"The labels cannot be saved to {self.path}: {error.strerror}. "
                "Close any program that has the file open, and check the folder's permissions and space."
            ) from error
        self._stamp = self._stamp_now()
        return backup

    def _stamp_now(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size
