"""`kinesic convert`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import ForceOption, check_output, progress, tell


def convert(
    file: Annotated[Path, typer.Argument(help="A .mkv recording.")],
    out: Annotated[Path, typer.Argument(help="The .mkv file to write.")],
    compact: Annotated[
        bool | None, typer.Option("--compact/--uncompressed", help="Left out: whichever FILE is not.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Copy a recording and its labels, from uncompressed to compact or back. No depth is lost."""
    from app.prompts import size
    from recognizer.sessions.convert import convert_session
    from recognizer.sessions.labels import labels_path
    from sensors.mkv.reader import Recording

    check_output(out, force)
    check_output(labels_path(out), force)
    with Recording(file) as recording, progress("Converting") as report:
        compact = not recording.compact if compact is None else compact
        convert_session(recording, out, compact=compact, on_progress=report)
    if recording.warning:
        tell(recording.warning)
    sizes = " to ".join(size(path.stat().st_size) for path in (file, out))
    tell(f"Wrote {out}, {'compact' if compact else 'uncompressed'}: from {sizes}.")
