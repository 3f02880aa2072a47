"""Sessions on disk, and the little that training and scoring need from any labelled stream."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from models.limits import MAX_LABELS
from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE, Span, canonical_person, labels_path, read_labels
from sensors.frame import Frame
from sensors.mkv.reader import Recording
from sensors.wanted import Wanted, every_frame

LABELS_ENDING = ".labels.csv"


class Take(Protocol):
    """A stretch of continuous time with its labels. Cheap to make and to send to another process."""

    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """Changes whenever the frames would, so that work done on them can be cached."""

    @property
    def spans(self) -> Sequence[Span]:
        """In seconds from the first frame. Time that none covers holds no gesture."""

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        """The same frames on every call."""


@dataclass(frozen=True)
class Session:
    """A recording with its labels file."""

    path: Path
    spans: Sequence[Span]
    warning: str | None = None
    """For the user, if frames are missing: a gesture among them can be neither learnt nor recognised."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def identity(self) -> str:
        status = self.path.stat()
        return f"{self.path.resolve()} {status.st_size} {status.st_mtime_ns}"

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        with Recording(self.path) as recording:
            yield from recording.frames(wanted)


def people_of(takes: Iterable[Take]) -> set[str]:
    """Everyone who has a labelled span."""
    return {span.person for take in takes for span in take.spans if span.label != IGNORE}


def find_sessions(paths: Iterable[Path], people: set[str] | None = None) -> list[Session]:
    """The labelled sessions among `paths` and in the folders below them, each once.

    With `people`, only sessions in which one of them performs; anyone else's spans there become `ignore`.
    """
    paths = list(paths)
    recordings = {found.resolve(): found for path in paths for found in _labelled_recordings(path)}
    if not recordings:
        raise DataError(
            f"No labelled session in {', '.join(map(str, paths))}. A session is NAME.mkv with "
            f"NAME{LABELS_ENDING} beside it; `kinesic import` makes sessions from a data set."
        )
    sessions = [Session(path, read_labels(labels_path(path))) for path in recordings.values()]
    if people is not None:
        sessions = _only(sessions, {canonical_person(person) for person in people})
    if len(labels := {span.label for session in sessions for span in session.spans} - {IGNORE}) > MAX_LABELS:
        raise DataError(
            f"The sessions name {len(labels)} gestures, and a model can have {MAX_LABELS}. Use fewer."
        )
    return [_checked(session) for session in sessions]  # now, rather than an hour into training


def labelled_in(folder: Path) -> list[Path]:
    """The recordings that have a labels file, in this folder and those below it."""
    # On a USB stick, macOS keeps notes on each file in one named ._NAME.
    files = (found for found in folder.rglob("*") if not found.name.startswith("._"))
    return sorted(one for one in files if one.suffix.lower() == ".mkv" and labels_path(one).is_file())


def _labelled_recordings(path: Path) -> list[Path]:
    if path.is_dir():
        return labelled_in(path)
    if path.name.endswith(LABELS_ENDING):
        path = path.with_name(path.name.removesuffix(LABELS_ENDING) + ".mkv")
    if not path.exists():
        raise DataError(f"{path} does not exist. Give a session's .mkv file, or a folder of sessions.")
    if not labels_path(path).is_file():
        raise DataError(f"{path} has no labels. Put them beside it in {labels_path(path).name}.")
    return [path]


def _checked(session: Session) -> Session:
    with Recording(session.path) as recording:
        read_labels(labels_path(session.path), recording.duration_s)
        return replace(session, warning=recording.warning)


def _only(sessions: list[Session], people: set[str]) -> list[Session]:
    present = people_of(sessions)
    if missing := people - present:
        raise DataError(
            f"No session has the person {', '.join(sorted(missing))}. "
            f"Choose among: {', '.join(sorted(present - {''})) or 'nobody, as no row names a person'}."
        )
    return [
        replace(session, spans=[s if s.person in people else replace(s, label=IGNORE) for s in session.spans])
        for session in sessions
        if people & people_of([session])
    ]
