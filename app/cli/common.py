"""What the commands share: options, messages and progress on standard error, JSON on standard output."""

import json
import logging
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recognizer.errors import DataError

if TYPE_CHECKING:
    from recognizer.sessions.session import Session
    from sensors.frame import Frame

DEFAULT_MODEL = "gestures"

_log = logging.getLogger(__name__)


def positive(value: float | None) -> float | None:
    """An option's callback that refuses zero, negative numbers, nan and inf."""
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("give a number above 0.")
    return value


SourceArgument = Annotated[
    str, typer.Argument(help="A .mkv file, azure[:N], kinect1, kinect2 or virtual[:SCENE].")
]
DataArgument = Annotated[list[Path], typer.Argument(help="Sessions, or folders to search for them.")]
ModelOption = Annotated[str, typer.Option("--model", help="A model file, or the name of a shipped model.")]
PeopleOption = Annotated[
    str | None, typer.Option("--people", metavar="1,3", help="Use only these people of the labels files.")
]
SecondsOption = Annotated[
    float | None, typer.Option("--seconds", callback=positive, help="Stop after this much stream time.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace output that already exists.")]


def tell(message: str, error: Exception | None = None) -> None:
    """A line for the user on standard error, never read as markup. The log gets it with the traceback."""
    _log.log(logging.ERROR if error else logging.INFO, "%s", message, exc_info=error)
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """One JSON line on standard output, flushed so that a reading program sees it at once."""
    print(json.dumps(value, allow_nan=False), flush=True)


def read_sessions(data: list[Path], people: str | None) -> list[Session]:
    """From a DataArgument and a PeopleOption. Says which of them have lost frames."""
    from recognizer.sessions.session import find_sessions

    sessions = find_sessions(data, _parse_people(people))
    for session in sessions:
        if session.warning:
            tell(session.warning)
    return sessions


def _parse_people(people: str | None) -> set[str] | None:
    if people is None:
        return None
    names = {name.strip() for name in people.split(",")} - {""}
    if not names:
        raise DataError("--people names nobody. List them with commas, as in --people 1,3.")
    return names


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any work is done, an output file that cannot or must not be written."""
    if path.exists() and not path.is_file():
        raise DataError(f"{path} is {'a folder' if path.is_dir() else 'no file'}. Give the name of a file.")
    if path.exists() and not force:
        raise DataError(f"{path} already exists. Choose another name, or add --force to replace it.")
    if not path.parent.is_dir():
        raise DataError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    for place in (path.parent, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise DataError(
                f"You may not write to {place.resolve()}. Choose another, or change its permissions."
            )


def limit_seconds(frames: Iterable[Frame], seconds: float | None) -> Iterator[Frame]:
    """The frames of the first `seconds` of stream time; all of them for None."""
    first_us = None
    for frame in frames:
        if first_us is None:
            first_us = frame.timestamp_us
        # Timestamps are rounded to microseconds: the frame due at exactly `seconds` may fall just short.
        elif seconds is not None and frame.timestamp_us - first_us > seconds * 1e6 - 1000:
            return
        yield frame


@contextmanager
def progress(description: str) -> Iterator[Callable[[float, float], None]]:
    """A bar on standard error when that is a terminal. Yields `report(done, total)`."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(escape(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
