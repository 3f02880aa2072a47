"""`kinesic record`."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    ForceOption,
    SecondsOption,
    SourceArgument,
    check_output,
    limit_seconds,
    progress,
    tell,
)
from recognizer.errors import DataError
from sensors.errors import SourceError

if TYPE_CHECKING:
    from recognizer.sessions.guided.plan import Course
    from sensors.frame import Frame
    from sensors.recorder import Recorder
    from sensors.source import Source


def record(
    source: SourceArgument,
    out: Annotated[Path, typer.Argument(help="The .mkv file to write.")],
    seconds: SecondsOption = None,
    mode: Annotated[
        str | None, typer.Option("--mode", help="An Azure Kinect depth mode, such as WFOV_2X2BINNED.")
    ] = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Compress without loss. The Azure Kinect SDK cannot read that.")
    ] = False,
    force: ForceOption = False,
    gestures: Annotated[
        str | None,
        typer.Option("--gestures", metavar="A,B", help="Be led through takes of these, and label them."),
    ] = None,
    person: Annotated[str, typer.Option("--person", help="Who performs: a name or a number.")] = "",
    repeats: Annotated[
        int | None, typer.Option("--repeats", help="Takes of each gesture. Left out: 5.")
    ] = None,
    natural: Annotated[
        int | None, typer.Option("--natural", help="Seconds of natural movement at the end. Left out: 30.")
    ] = None,
    pair: Annotated[bool, typer.Option("--pair", help="Two people make each gesture together.")] = False,
    free: Annotated[bool, typer.Option("--free", help="No prompts: number keys choose the gesture.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with the guided session OUT.")] = False,
) -> None:
    """Record depth until --seconds have passed, the source ends, or Ctrl+C is pressed.

    With --gestures, prompts lead through the takes, and the labels are written beside the recording.
    """
    planned = person or pair or free or (repeats, natural) != (None, None)
    if resume and (planned or gestures is not None):
        raise DataError(
            "--resume takes the gestures, the person and the repeats from the session. Omit them."
        )
    if planned and gestures is None:
        raise DataError("Those options are for a guided session. Name its gestures, as in --gestures a,b.")
    from recognizer.sessions.labels import labels_path

    if not resume:
        check_output(out, force)
        check_output(labels_path(out), force)
    if gestures is None and not resume:
        _record_plainly(source, mode, out, seconds, compact=compact, force=force)
        return

    from recognizer.sessions.guided import plan as plans

    if gestures is None:
        course = plans.load_course(plans.plan_path(out)).continued()
    else:
        repeats = plans.DEFAULT_REPEATS if repeats is None else repeats
        natural = plans.DEFAULT_NATURAL_S if natural is None else natural
        course = plans.new_course(
            out, plans.Plan(plans.named(gestures), person, repeats, natural, pair, free)
        )
    _record_guided(source, mode, course, seconds, compact=compact, force=force)


def _record_plainly(
    source: str, mode: str | None, out: Path, seconds: float | None, *, compact: bool, force: bool
) -> None:
    from recognizer.sessions.label_store import backup_path
    from recognizer.sessions.labels import labels_path
    from sensors.catalog import open_source
    from sensors.mkv.reader import Recording
    from sensors.recorder import Recorder

    opened = open_source(source, mode)
    length_s = seconds
    if isinstance(opened, Recording):
        if out.exists() and out.samefile(opened.path):
            raise SourceError(f"{out} is the recording being read. Choose another name.")
        length_s = seconds or opened.duration_s

    def set_old_labels_aside() -> None:
        """As soon as their recording is gone: beside the new one they would pass for its own."""
        if recorder.written == 1 and (labels := labels_path(out)).exists():
            tell(f"The labels of the replaced recording are kept as {labels.rename(backup_path(labels))}.")

    recorder = Recorder(out, opened, compact=compact, overwrite=force, on_written=set_old_labels_aside)
    with progress("Recording") as report:

        def show_progress(frame: Frame) -> None:
            if length_s:
                report(recorder.duration_s, length_s)
            elif frame.timestamp_us == recorder.first_us:
                tell(f"Recording {opened.name}. Press Ctrl+C to stop.")

        try:
            _feed(recorder, opened, seconds, show_progress, endless=length_s is None)
        except SourceError as error:
            kept = f" The {recorder.written} frames before that are in {out}." if recorder.written else ""
            raise SourceError(f"{error}{kept}") from error
    if recorder.problem:
        raise SourceError(recorder.problem)
    tell(f"Recorded {recorder.written} frames ({recorder.duration_s:.1f} s) to {out}.")
    if recorder.dropped:
        tell(f"{recorder.dropped} frames were dropped because writing fell behind. Record to a faster disk.")
    if isinstance(opened, Recording) and opened.warning:
        tell(opened.warning)


def _record_guided(
    source: str, mode: str | None, course: Course, seconds: float | None, *, compact: bool, force: bool
) -> None:
    from app.cli.guided import Terminal
    from recognizer.sessions.guided.studio import Studio
    from sensors.catalog import open_source
    from sensors.mkv.reader import Recording

    opened = open_source(source, mode)
    if isinstance(opened, Recording):
        raise SourceError("A recording cannot follow prompts. Name a camera, or label it in the window.")
    studio = Studio(course, opened, compact=compact, overwrite=force)
    with closing(studio.recorder):
        terminal = Terminal(studio, opened)
        try:
            with terminal.following() as follow:
                _feed(studio.recorder, opened, seconds, follow, endless=course.plan.free)
            problem = studio.problem
        except SourceError as error:
            problem = str(error)
    terminal.conclude(problem)


def _feed(
    recorder: Recorder,
    source: Source,
    seconds: float | None,
    on_frame: Callable[[Frame], None],
    *,
    endless: bool,
) -> None:
    """Whatever happens, the recording is closed afterwards."""
    from sensors.pacing import paced

    with _stop_on_signal() as stop, closing(recorder), closing(source.frames()) as frames:
        # Left to run freely, an endless simulation would fill the disk in minutes.
        for frame in limit_seconds(paced(frames, stop) if endless and not source.live else frames, seconds):
            recorder.push(frame, wait=not source.live)
            on_frame(frame)
            if stop.is_set() or not recorder.recording:
                return


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """Ctrl+C and a polite kill end the recording like any other end. A second one acts as usual."""
    stop = threading.Event()
    previous = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        restore()
        # Not from here: the handler may have interrupted a wait that holds the event's lock.
        threading.Thread(target=stop.set).start()

    for number in previous:
        signal.signal(number, on_signal)
    try:
        yield stop
    finally:
        restore()
