"""`kinesic train`: a model from labelled sessions."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import DataArgument, ForceOption, PeopleOption, check_output, parse_people, progress, tell
from recognizer.errors import DataError

if TYPE_CHECKING:
    from recognizer.training.train import Progress


def train(
    data: DataArgument,
    out: Annotated[Path, typer.Option("--out", help="The model file to write.")],
    arch: Annotated[str, typer.Option(help="gesture, or gesture-paper for the published one.")] = "gesture",
    people: PeopleOption = None,
    updates: Annotated[int | None, typer.Option(min=1, help="Train for this many batches.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    force: ForceOption = False,
) -> None:
    """Train a model from scratch. If it is interrupted, the same command carries on."""
    from recognizer.sessions.session import find_sessions

    check_output(out, force)
    sessions = find_sessions(data, parse_people(people))  # before torch loads, so that mistakes show at once

    from models.model_file import save_model
    from recognizer.training import train as training
    from recognizer.training.recipe import RECIPES

    if arch not in RECIPES:
        raise DataError(f"There is no architecture {arch!r}. Choose among: {', '.join(RECIPES)}.")
    recipe = replace(RECIPES[arch], updates=updates or RECIPES[arch].updates)
    split, labels = training.split_takes(sessions), training.labels_of(sessions)
    tell(f"Training {len(labels)} gestures on {len(sessions)} sessions, validating on {split.held_out}.")
    work = out.with_name(f"{out.name}.training")
    with progress("Training") as report:

        def show(now: "Progress") -> None:
            report(now.done, now.total)
            if line := now.describe():
                tell(line)

        model = training.train(split, labels, recipe, work, show, seed)
    save_model(model, out)
    shutil.rmtree(work)
    tell(f"Wrote {out}.")
