"""The `kinesic` program. Commands import what is heavy inside themselves, so that it starts quickly."""

import difflib
import io
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cache import ensure_cache
from app.cli.common import DEFAULT_MODEL, ModelOption, tell
from app.cli.convert import convert
from app.cli.doctor import doctor
from app.cli.evaluate import evaluate
from app.cli.export import export
from app.cli.import_ import import_
from app.cli.info import info
from app.cli.interrupts import ending_on_signals
from app.cli.label import label
from app.cli.recognize import recognize
from app.cli.record import record
from app.cli.teach import teach
from app.cli.train import train
from app.failures import describe
from app.log import describe_installation, keeping_log

_log = logging.getLogger(__name__)

app = typer.Typer(
    help="Recognises gestures from a Kinect's depth stream.\n\n"
    "With no command, `kinesic [SOURCE] [--model MODEL] [--fullscreen]` opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _group() -> None:
    _log.info("Kinesic %s, started with %s", describe_installation(), sys.argv[1:])


@app.command("window")
def window(
    source: Annotated[
        str | None, typer.Argument(help="Left out: the first sensor found, else the virtual Kinect.")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    fullscreen: Annotated[bool, typer.Option("--fullscreen", help="Start in the full-screen demo.")] = False,
) -> None:
    """Open the window. The word `window` may be left out."""
    from app.window.launch import launch

    launch(source, model, fullscreen)


app.command("recognize")(recognize)
app.command("record")(record)
app.command("convert")(convert)
app.command("label")(label)
app.command("info")(info)
app.command("export")(export)
app.command("import")(import_)
app.command("train")(train)
app.command("teach")(teach)
app.command("evaluate")(evaluate)
app.command("doctor")(doctor)


def with_default_command(arguments: list[str]) -> list[str]:
    """Arguments that name no command are the window's. A misspelt command is left for typer to refuse."""
    commands = [command.name for command in app.registered_commands if command.name]
    first = arguments[0] if arguments else ""
    misspelt = difflib.get_close_matches(first, commands, cutoff=0.75) and not Path(first).suffix
    return arguments if misspelt or first in ("-h", "--help") else ["window", *arguments]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot carry every label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    with keeping_log():
        try:
            with ending_on_signals():
                ensure_cache()
                app(with_default_command(sys.argv[1:]), prog_name="kinesic")
        except Exception as error:
            tell(describe(error), error)
            sys.exit(1)
