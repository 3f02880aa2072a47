"""Teaching and training as the window does them: in a process of their own, so that Live keeps its pace."""

import multiprocessing
import os
import signal
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, cast

from app.failures import describe
from recognizer.errors import DataError
from recognizer.evaluation.summary import Summary, summarise
from recognizer.parallel import ctrl_c_deferred, worker_count
from recognizer.sessions.session import Session, Take
from recognizer.training.splits import Split, labels_of, split_takes

if TYPE_CHECKING:
    from models.model_file import Model
    from recognizer.training.progress import Progress

_POLL_S = 0.1
_PATIENCE_S = 20.0
"""For a cancelled process to write its checkpoint."""
_HURRY_S = 0.4
"""The same when the window closes. After that, a training resumes from its checkpoint before."""
_NICENESS = 5


@dataclass(frozen=True)
class Update:
    stage: str
    done: float
    total: float
    loss: float | None = None
    f1: float | None = None


@dataclass(frozen=True)
class Made:
    """The model file is written."""

    warnings: tuple[str, ...] = ()


type News = Update | Made | Summary
type Tell = Callable[[News], None]


@dataclass(frozen=True)
class Lesson(ABC):
    sessions: tuple[Session, ...]
    corrections: tuple[Session, ...]
    """Learnt from like the others, but too short to be held out."""
    folder: Path
    """For prepared sessions and checkpoints."""

    def split(self) -> Split:
        split = split_takes(self.sessions) if self.sessions else Split([], [], "nothing")
        return replace(split, training=[*split.training, *self.corrections])

    @abstractmethod
    def give(self, out: Path, tell: Tell) -> None:
        """Write the model to `out`, then test it."""

    def _report(self, model: Model, tell: Tell, remark: str) -> None:
        from recognizer.evaluation.evaluate import evaluate

        split = self.split()
        takes = split.validation or split.training
        tell(Update("Testing", 0, len(takes)))
        report = evaluate(takes, model, lambda done, total: tell(Update("Testing", done, total)))
        summary = summarise(report, model.labels, model.card)
        if split.validation:
            words = f"Tested on {split.held_out}, {remark}. {summary.basis.words}"
            summary = replace(summary, basis=replace(summary.basis, words=words))
        tell(summary)


@dataclass(frozen=True)
class Teaching(Lesson):
    base: str
    keep: bool
    tested: bool = True

    def give(self, out: Path, tell: Tell) -> None:
        from models.model_file import load_model, save_model
        from recognizer.teaching.teach import Taught, teach

        base = load_model(self.base)

        def taught_from(takes: list[Take], stage: str) -> Taught:
            return teach(takes, base, self.folder, self.keep, lambda done, of: tell(Update(stage, done, of)))

        taught = taught_from([*self.sessions, *self.corrections], "Teaching")
        save_model(taught.model, out)
        tell(Made(taught.warnings))
        if self.tested:
            split = self.split()
            if split.validation:
                taught = taught_from(list(split.training), "Testing")
            self._report(taught.model, tell, "by a copy that was taught from the rest")


@dataclass(frozen=True)
class Training(Lesson):
    architecture: str

    def give(self, out: Path, tell: Tell) -> None:
        from models.model_file import save_model
        from recognizer.training.recipe import RECIPES
        from recognizer.training.train import train
        from recognizer.training.work_folder import work_folder

        def show(now: Progress) -> None:
            tell(
                Update(
                    now.stage, now.done, now.total, now.loss, now.validation.f1 if now.validation else None
                )
            )

        if lower_priority := getattr(os, "nice", None):  # not for teaching, which someone is waiting for
            lower_priority(_NICENESS)
        recipe = replace(RECIPES[self.architecture], cools_down_on_all=False)
        with work_folder(self.folder.with_suffix("")) as folder:
            model = train(self.split(), labels_of([*self.sessions, *self.corrections]), recipe, folder, show)
            save_model(model, out)
        tell(Made())
        self._report(model, tell, "which only chose the threshold")


def give_in_process(
    lesson: Lesson, out: Path, cancelled: Callable[[], bool], hurried: Callable[[], bool]
) -> Generator[News]:
    """What the process tells, until it is done or cancelled. Raises DataError if it fails."""
    context = multiprocessing.get_context("spawn")
    news, its_end = context.Pipe(duplex=False)
    process = context.Process(target=_give, args=(lesson, out, max(worker_count() - 1, 1), its_end))
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # its first start would undo the deferral
    with ctrl_c_deferred():
        process.start()
    its_end.close()
    try:
        while not cancelled():
            if news.poll(_POLL_S):
                if isinstance(told := news.recv(), DataError):
                    raise told
                yield cast(News, told)
    except EOFError, BrokenPipeError:
        process.join()
        if process.exitcode:
            raise DataError(
                f"The learning process was ended from outside (code {process.exitcode}), "
                "most likely for lack of memory. Close other programs, and start it again."
            ) from None
    finally:
        news.close()  # its next word now fails, which ends it as the end of this process would
        began_s = time.monotonic()
        while process.is_alive() and time.monotonic() - began_s < (_HURRY_S if hurried() else _PATIENCE_S):
            process.join(_POLL_S)
        process.kill()
        process.join()


def _give(lesson: Lesson, out: Path, cores: int, news: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C closes the window, which cancels
    os.environ.update(KINESIC_WORKERS=str(cores), OMP_NUM_THREADS=str(cores))
    with news, suppress(BrokenPipeError):
        try:
            lesson.give(out, news.send)
        except Exception as error:
            news.send(DataError(describe(error)))
