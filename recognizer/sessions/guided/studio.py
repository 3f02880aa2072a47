"""One sitting: a recorder, a guide and their labels. The window and the command line both run this."""

import queue
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from recognizer.errors import DataError
from recognizer.sessions.guided.free import FreeGuide
from recognizer.sessions.guided.guide import Guide, PromptingGuide
from recognizer.sessions.guided.logbook import Logbook
from recognizer.sessions.guided.plan import Course
from recognizer.sessions.guided.prompt import Phase, Prompt
from recognizer.sessions.guided.watching import Watcher
from recognizer.sessions.labels import IGNORE, labels_path
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.recorder import Recorder
from sensors.source import Directable, Idling, Source

if TYPE_CHECKING:
    from recognizer.scene.scene import Scene

MAX_LOST_S = 1.0
"""A take with more than this in dropped frames is made again."""


class Studio:
    """Records the course's last recording. Every frame goes to `recorder`, and about 15 a second to `push`.

    `on_finished(problem)` is called once, on the recorder's thread, when all files are closed.
    """

    def __init__(
        self,
        course: Course,
        source: Source,
        *,
        compact: bool = False,
        overwrite: bool = False,
        on_finished: Callable[[str | None], None] = lambda problem: None,
    ) -> None:
        self.plan, path = course.plan, course.recordings[-1]
        for taken in (path, labels_path(path)):
            if taken.exists() and not overwrite:
                raise DataError(f"{taken} already exists. Choose another name.")
        self._guide = _guide_for(course)
        self._made_before = self._guide.prompt.made
        self._figure = source if isinstance(source, Directable) else None
        if self._figure and (unknown := set(self.plan.gestures) - set(self._figure.labels)):
            raise DataError(
                f"The simulated performer cannot make {', '.join(sorted(unknown))}. "
                f"It can make: {', '.join(self._figure.labels) or 'nothing, as this scene is empty'}."
            )
        self.problem: str | None = None
        self._watcher = Watcher(pair=self.plan.pair)
        self._logbook = Logbook(course)
        self._keys: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._fps = source.fps
        self._dropped_before_take = 0
        self._on_finished = on_finished
        self.recorder = Recorder(
            path, source, compact=compact, overwrite=overwrite, on_written=self._log, on_finished=self._close
        )
        self._direct(Prompt())

    @property
    def prompt(self) -> Prompt:
        return self._guide.prompt

    @property
    def course(self) -> Course:
        return self._logbook.course

    @property
    def saved_takes(self) -> int:
        """In this recording's labels file."""
        return sum(span.label != IGNORE for span in self._logbook.rows)

    @property
    def resumable(self) -> bool:
        """Once it has finished: whether the plan asks for more."""
        short = self._made_before + self.saved_takes < self.plan.takes or self.course.natural_owed_s > 0
        return short and self.recorder.written > 0 and not self.plan.free

    def redo(self) -> None:
        """Like `press` and `stop`, from any thread."""
        self._keys.put(self._guide.redo)

    def press(self, number: int) -> None:
        self._keys.put(partial(self._guide.press, number))

    def stop(self) -> None:
        self.recorder.finish()

    def push(self, frame: Frame, scene: Scene) -> None:
        first_us, guide = self.recorder.first_us, self._guide
        if first_us is None or frame.timestamp_us < first_us or not self.recorder.recording:
            return
        if guide.resting:
            self._dropped_before_take = self.recorder.dropped
        lost_s = (self.recorder.dropped - self._dropped_before_take) / self._fps
        sample = self._watcher.look(
            (frame.timestamp_us - first_us) / 1e6, frame, scene, resting=guide.resting
        )
        before = guide.prompt
        guide.push(sample, losing_frames=lost_s > MAX_LOST_S)
        while not self._keys.empty():
            self._keys.get()()
        if (before.phase, before.label) != (guide.prompt.phase, guide.prompt.label):
            self._direct(guide.prompt)
        if guide.prompt.phase is Phase.DONE:
            self.recorder.finish(guide.problem)

    def _direct(self, prompt: Prompt) -> None:
        """A simulated performer follows the prompts."""
        if self._figure and self.recorder.recording:
            self._figure.idle(Idling.MOVE if prompt.phase is Phase.NATURAL else Idling.STAND)
            if prompt.phase is Phase.GO and prompt.label:
                self._figure.request(prompt.label)

    def _log(self, *, closed: bool = False) -> None:
        marks = self._guide.marks
        if closed and self.prompt.phase in (Phase.WAITING, Phase.DONE) and not self._guide.problem:
            marks = marks.settled(self.recorder.duration_s)
        try:
            self._logbook.update(marks, self.recorder.duration_s, closed=closed)
        except OSError as error:
            raise SourceError(
                f"Cannot save the labels of {self.recorder.path}: {error.strerror}. Free some space."
            ) from error

    def _close(self, problem: str | None) -> None:
        try:
            if self.recorder.written:
                self._log(closed=True)
        except SourceError as error:
            problem = problem or str(error)
        if self._figure:
            self._figure.idle(Idling.PERFORM)
        self.problem = problem
        self._on_finished(problem)


def _guide_for(course: Course) -> Guide:
    if course.plan.free:
        return FreeGuide(course.plan)
    # The recording that is about to be made may replace an older one, whose takes must not count.
    earlier = Course(course.path, course.plan, course.recordings[:-1])
    owed = earlier.owed(np.random.default_rng())
    if not owed and not course.natural_owed_s:
        raise DataError(f"The session of {course.path} is complete. Start a new one to record more.")
    return PromptingGuide(course.plan, owed, course.natural_owed_s)
