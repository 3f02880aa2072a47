"""The Record view's state: the session under way, the last one, and one that could be resumed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from app import prompts
from app.settings import recordings_folder
from app.window.state.chores import Chores
from app.window.state.new_files import new_recording_path
from app.window.state.notices import Notices
from app.window.state.previews import Preview, previews_of
from recognizer.errors import DataError
from recognizer.sessions.guided.plan import PLAN_ENDING, Course, Plan, load_course, new_course
from recognizer.sessions.guided.studio import Studio
from sensors.mkv.writer import spare_bytes

if TYPE_CHECKING:
    from app.window.state.live import Live


class Booth:
    """Everything returns at once."""

    def __init__(self, live: Callable[[], Live | None], chores: Chores, notices: Notices) -> None:
        self.gestures: tuple[str, ...] = ()
        """Those named so far."""
        self.previews: dict[str, Preview] = {}
        self.finished: Studio | None = None
        self.unfinished: tuple[Course, int] | None = None
        """The newest guided session, if it lacks something, and its number of takes."""
        self.spare_bytes: int | None = None
        self._live, self._chores, self._notices = live, chores, notices

    @property
    def studio(self) -> Studio | None:
        live = self._live()
        return live.studio if live else None

    def name(self, gestures: tuple[str, ...]) -> None:
        self.gestures = gestures
        self._chores.do(self._draw_previews)

    def look_around(self) -> None:
        self._chores.do(self._look_around)

    def start(self, plan: Plan, *, compact: bool) -> None:
        self._chores.do(lambda: self._start(new_course(new_recording_path(), plan), compact))

    def resume(self, *, compact: bool) -> None:
        if unfinished := self.unfinished:
            self._chores.do(lambda: self._start(load_course(unfinished[0].path).continued(), compact))

    def _start(self, course: Course, compact: bool) -> None:
        live = self._live()
        if live is None or live.recorder:
            return
        self._notices.dismiss()
        studio = Studio(
            course, live.source, compact=compact, on_finished=lambda _: self._conclude(live, studio)
        )
        self.finished = None
        self.name(course.plan.gestures)
        live.guide(studio)

    def _conclude(self, live: Live, studio: Studio) -> None:
        self.finished = studio if studio.recorder.written else None
        live.guide(None)
        if studio.problem:
            self._notices.report(
                DataError(f"The recording has stopped. {studio.problem} {prompts.summary(studio)}")
            )
        self.look_around()

    def _draw_previews(self) -> None:
        self.previews = self.previews | previews_of(set(self.gestures) - set(self.previews))

    def _look_around(self) -> None:
        folder = recordings_folder()
        self.spare_bytes = spare_bytes(next(place for place in (folder, *folder.parents) if place.is_dir()))
        newest = max(folder.glob(f"*{PLAN_ENDING}"), key=lambda path: path.stat().st_mtime_ns, default=None)
        unfinished = None
        with suppress(DataError):  # nobody has asked for that session, so its faults are no news
            if newest and any(map(Path.exists, (course := load_course(newest)).recordings)):
                owed = course.owed(np.random.default_rng())
                unfinished = (
                    (course, course.plan.takes - len(owed)) if owed or course.natural_owed_s else None
                )
        self.unfinished = unfinished
