"""`kinesic teach`: a model from a few examples of each gesture."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from app.cli.common import (
    DEFAULT_MODEL,
    DataArgument,
    ForceOption,
    PeopleOption,
    check_output,
    progress,
    read_sessions,
    tell,
)


def teach(
    data: DataArgument,
    out: Annotated[Path, typer.Option("--out", help="The model file to write.")],
    base: Annotated[
        str, typer.Option("--base", help="The model to build on. For two people: interactions.")
    ] = DEFAULT_MODEL,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the base's gestures too.")] = False,
    people: PeopleOption = None,
    force: ForceOption = False,
) -> None:
    """Learn new gestures from about five examples each, in seconds."""
    check_output(out, force)
    sessions = read_sessions(data, people)  # before torch loads, so that mistakes show at once

    from models.model_file import load_model, save_model
    from recognizer.teaching import teach as teaching

    loaded = load_model(base)
    with TemporaryDirectory(prefix="kinesic-") as folder, progress("Teaching") as on_progress:
        model, warnings = teaching.teach(sessions, loaded, Path(folder), keep, on_progress)
    save_model(model, out)
    for warning in warnings:
        tell(f"Warning: {warning}")
    examples = model.card["examples"]
    tell(
        f"Taught {', '.join(examples) or 'what to pass over'} from {sum(examples.values())} examples and "
        f"{model.card['unlabelled_s']} s of unlabelled time. Wrote {out}."
    )
