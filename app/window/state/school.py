"""What the Train view shows and starts: one lesson at a time, its progress, and its report."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from app.settings import recordings_folder
from app.window.state.chores import Chores
from app.window.state.lessons import Lesson, Made, Teaching, Training, Update, give_in_process
from app.window.state.new_files import MODEL_SUFFIX, new_recording_path
from app.window.state.notices import Notices
from app.window.state.shelf import CORRECTIONS, Shelf
from recognizer.errors import DataError
from recognizer.evaluation.page import write_report
from recognizer.evaluation.summary import Summary
from recognizer.sessions.session import Session, find_sessions
from recognizer.teaching.corrections import Excerpt, save_correction
from recognizer.training.provenance import digest

MODELS = "Models"
_ESTIMATE_AFTER_S = 3.0


class School:
    """Its methods return at once."""

    def __init__(self, notices: Notices, in_use: Callable[[], str], use: Callable[[str], None]) -> None:
        """`in_use` names the window's model, and `use` replaces it."""
        self.shelf = Shelf()
        self.keep = False
        self.architecture = "gesture"
        self.busy = False
        self.update: Update | None = None
        self.losses: tuple[tuple[float, float], ...] = ()
        self.f1s: tuple[tuple[float, float], ...] = ()
        self.made: Path | None = None
        self.warnings: tuple[str, ...] = ()
        self.summary: Summary | None = None
        self.resumable = False
        self._notices, self._in_use, self._use = notices, in_use, use
        self._base: str | None = None
        self._lesson: Lesson | None = None
        self._taught: dict[str, Teaching] = {}
        self._stage_began = 0.0, 0.0
        self._cancelled, self._closing = threading.Event(), threading.Event()
        self._prepared: TemporaryDirectory[str] | None = None
        self._chores, self._lessons = Chores("sessions", notices), Chores("lessons", notices)

    @property
    def base(self) -> str:
        """Unless one is chosen: the model in use, or what it was taught on."""
        taught = self._taught.get(self._in_use())
        return self._base or (taught.base if taught else self._in_use())

    @base.setter
    def base(self, name: str) -> None:
        self._base = name

    @property
    def training(self) -> bool:
        return self.busy and isinstance(self._lesson, Training)

    @property
    def cancelling(self) -> bool:
        return self.busy and self._cancelled.is_set()

    @property
    def left_s(self) -> float | None:
        """Of the present stage, at its pace so far."""
        update, (began_s, done) = self.update, self._stage_began
        taken_s = time.monotonic() - began_s
        if update is None or update.done <= done or taken_s < _ESTIMATE_AFTER_S:
            return None
        return taken_s * (update.total - update.done) / (update.done - done)

    def look(self, also: Path | None = None) -> None:
        """List the sessions anew, with those of another folder from now on."""
        if also:
            self._chores.do(lambda: self.shelf.add(also))
        self._chores.do(self.shelf.look)
        self.reconsider()

    def reconsider(self) -> None:
        """After a change of the ticks or of the architecture."""
        self._chores.do(lambda: setattr(self, "resumable", self._training().folder.exists()))

    def teach(self, only: Sequence[Path] = ()) -> None:
        """From the ticked sessions, or from these alone. The model is put to use as soon as it is made."""

        def plan() -> Lesson:
            for path in only:
                self.shelf.add(path)
            self.shelf.look()
            if only:
                self.shelf.ticked = frozenset(path.resolve() for path in only)
            return Teaching(*self._chosen(), self._prepared_folder(), self.base, self.keep)

        self._begin(plan)

    def train(self) -> None:
        """From scratch, or from where the same training was broken off."""

        def plan() -> Lesson:
            self.shelf.look()
            return self._training()

        self._begin(plan)

    def correct(self, excerpt: Excerpt, missed: str | None) -> None:
        """Save the excerpt as a missed gesture, or as a false alarm, and teach the model in use again."""
        model = self._in_use()

        def plan() -> Lesson:
            path = new_recording_path(CORRECTIONS)
            save_correction(excerpt, missed, path)
            self._notices.tell(f"Saved as {f'missed: {missed}' if missed else 'a false alarm'}. Teaching…")
            last = self._taught.get(model) or Teaching((), (), self._prepared_folder(), model, keep=True)
            sessions, corrections = (_read_again(some) for some in (last.sessions, last.corrections))
            corrections += tuple(find_sessions([path]))
            return replace(last, sessions=sessions, corrections=corrections, tested=False)

        self._begin(plan)

    def save_report(self, path: Path) -> None:
        if (summary := self.summary) and (made := self.made):
            self._chores.do(lambda: write_report(path, summary, made.name))

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self._closing.set()
        self.cancel()
        self._lessons.close()
        if self._prepared:
            self._prepared.cleanup()
        self._chores.close()

    def _begin(self, plan: Callable[[], Lesson]) -> None:
        if self.busy:
            self._notices.tell("Kinesic is still learning. Wait, or cancel that in the Train view.")
            return
        self.busy = True
        self._cancelled.clear()
        self._lessons.do(lambda: self._give(plan))

    def _give(self, plan: Callable[[], Lesson]) -> None:
        try:
            lesson = plan()
            if not lesson.sessions and not lesson.corrections:
                raise DataError("No session is ticked. Record one, or add a folder in the Train view.")
            if lesson != self._lesson:  # a resumed training carries on with its curves
                self.losses = self.f1s = ()
            self._lesson, self.summary, self.warnings = lesson, None, ()
            out = new_recording_path(MODELS, MODEL_SUFFIX)
            with closing(give_in_process(lesson, out, self._cancelled.is_set, self._closing.is_set)) as told:
                for news in told:
                    if isinstance(news, Update):
                        self._note(news)
                    elif isinstance(news, Made):
                        self._put_to_use(lesson, out, news.warnings)
                    else:
                        self.summary = news
        finally:
            self.resumable = self._training().folder.exists()
            self.update, self.busy = None, False

    def _note(self, update: Update) -> None:
        if self.update is None or self.update.stage != update.stage:
            self._stage_began = time.monotonic(), update.done
        self.update = update
        if update.loss is not None and (not self.losses or update.loss != self.losses[-1][1]):
            self.losses = (*(one for one in self.losses if one[0] < update.done), (update.done, update.loss))
        if update.f1 is not None:
            self.f1s = (*(one for one in self.f1s if one[0] < update.done), (update.done, update.f1))

    def _put_to_use(self, lesson: Lesson, out: Path, warnings: tuple[str, ...]) -> None:
        if isinstance(lesson, Teaching):
            self._taught[str(out)] = lesson
        self.made, self.warnings = out, warnings
        self._use(str(out))
        self._notices.tell(f"The new model is in use, and saved as {out}")

    def _chosen(self) -> tuple[tuple[Session, ...], tuple[Session, ...]]:
        """The ticked sessions, and the ticked corrections."""
        chosen = [(entry.session, entry.is_correction) for entry in self.shelf.chosen if entry.session]
        return tuple(one for one, short in chosen if not short), tuple(one for one, short in chosen if short)

    def _training(self) -> Training:
        chosen = self._chosen()
        folder = recordings_folder() / MODELS / f"{digest((chosen, self.architecture))}.training"
        return Training(*chosen, folder, self.architecture)

    def _prepared_folder(self) -> Path:
        """Kept while the window is open, so that teaching again reads only what is new."""
        self._prepared = self._prepared or TemporaryDirectory(prefix="kinesic-")
        return Path(self._prepared.name)


def _read_again(sessions: Sequence[Session]) -> tuple[Session, ...]:
    """Their labels may have been edited in Replay."""
    return tuple(find_sessions([session.path for session in sessions])) if sessions else ()
