"""The labelled sessions that the Train view lists, and which of them are ticked."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from app.settings import recordings_folder
from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE
from recognizer.sessions.session import Session, find_sessions, labelled_in
from sensors.errors import SourceError

CORRECTIONS = "Corrections"


@dataclass(frozen=True)
class Entry:
    path: Path
    session: Session | None
    problem: str = ""
    """Why there is no session."""

    @property
    def is_correction(self) -> bool:
        return self.path.parent.name == CORRECTIONS

    @property
    def examples(self) -> Counter[tuple[str, str]]:
        """By gesture and person."""
        spans = self.session.spans if self.session else ()
        return Counter((span.label, span.person) for span in spans if span.label != IGNORE)


class Shelf:
    """`look` reads the disk. Each attribute is replaced whole, so that another thread may read it."""

    def __init__(self) -> None:
        self.entries: tuple[Entry, ...] = ()
        self.ticked: frozenset[Path] = frozenset()
        self.looked = False
        self._added: list[Path] = []

    @property
    def chosen(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.path in self.ticked]

    def tick(self, paths: Collection[Path], ticked: bool) -> None:
        self.ticked = self.ticked.union(paths) if ticked else self.ticked.difference(paths)

    def add(self, place: Path) -> None:
        """A session or a folder from elsewhere."""
        if not _recordings(place):
            raise DataError(f"No labelled session in {place}. Label its recordings in Replay first.")
        self._added.append(place)

    def look(self) -> None:
        """New sessions are ticked, except corrections of gestures that no other session has."""
        paths = dict.fromkeys(
            one for place in (recordings_folder(), *self._added) for one in _recordings(place)
        )
        entries = sorted(map(_entry, paths), key=lambda entry: (entry.is_correction, entry.path))
        recorded = {label for entry in entries if not entry.is_correction for label, _ in entry.examples}
        known = {entry.path for entry in self.entries if entry.session}
        self.ticked = frozenset(
            entry.path
            for entry in entries
            if entry.session
            and (
                entry.path in self.ticked
                if entry.path in known
                else all(label in recorded for label, _ in entry.examples)
            )
        )
        self.entries, self.looked = tuple(entries), True


def _recordings(place: Path) -> list[Path]:
    return [place.resolve()] if place.is_file() else labelled_in(place.resolve())


def _entry(path: Path) -> Entry:
    try:
        return Entry(path, find_sessions([path])[0])
    except (DataError, SourceError) as error:
        return Entry(path, None, str(error))
