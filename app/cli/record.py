"""`kinesic record`."""

import signal
import threading
from collections.abc import Iterator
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
from sensors.errors import SourceError

if TYPE_CHECKING:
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
) -> None:
    """Record depth until --seconds have passed, the source ends, or Ctrl+C is pressed."""
    from sensors.catalog import open_source
    from sensors.mkv.reader import Recording
    from sensors.recorder import Recorder

    check_output(out, force)
    opened = open_source(source, mode)
    length_s = seconds
    if isinstance(opened, Recording):
        if out.exists() and out.samefile(opened.path):
            raise SourceError(f"{out} is the recording being read. Choose another name.")
        length_s = seconds or opened.duration_s
    recorder = Recorder(out, opened, compact=compact, overwrite=force)
    with _stop_on_signal() as stop, closing(recorder):
        try:
            _feed(recorder, opened, seconds, length_s, stop)
        except SourceError as error:
            recorder.close()
            kept = f" The {recorder.written} frames before that are in {out}." if recorder.written else ""
            raise SourceError(f"{error}{kept}") from error
    if recorder.problem:
        raise SourceError(recorder.problem)
    tell(f"Recorded {recorder.written} frames ({recorder.duration_s:.1f} s) to {out}.")
    if recorder.dropped:
        tell(f"{recorder.dropped} frames were dropped because writing fell behind. Record to a faster disk.")


def _feed(
    recorder: "Recorder",
    source: "Source",
    seconds: float | None,
    length_s: float | None,
    stop: threading.Event,
) -> None:
    from sensors.pacing import paced

    with closing(source.frames()) as frames, progress("Recording") as report:
        # Left to run freely, an endless simulation would fill the disk in minutes.
        timed = frames if source.live or length_s else paced(frames, stop)
        for number, frame in enumerate(limit_seconds(timed, seconds)):
            if number == 0 and length_s is None:
                tell(f"Recording {source.name}. Press Ctrl+C to stop.")
            recorder.push(frame, wait=not source.live)
            if length_s:
                report(recorder.duration_s, length_s)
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
