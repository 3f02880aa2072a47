"""`kinesic train`: a model from labelled sessions."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    DataArgument,
    ForceOption,
    PeopleOption,
    check_output,
    progress,
    read_sessions,
    tell,
)
from recognizer.errors import DataError
from recognizer.sessions.ntu_splits import NtuSplit, side_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from models.model_file import Model
    from recognizer.training.progress import Progress
    from recognizer.training.recipe import Recipe
    from recognizer.training.splits import Split

ARCH_HELP = "gesture, interaction, or as published: gesture-paper, gesture-lstm, forest, interaction-paper."


def train(
    data: DataArgument,
    out: Annotated[Path, typer.Option("--out", help="The model file to write.")],
    arch: Annotated[str, typer.Option(help=ARCH_HELP)] = "gesture",
    people: PeopleOption = None,
    split: Annotated[NtuSplit | None, typer.Option(help="Use the training side of this NTU split.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, max=100, help="Cross-validate in this many.")] = None,
    jitter: Annotated[bool | None, typer.Option(help="Turn ROI jittering on or off.")] = None,
    updates: Annotated[int | None, typer.Option(min=1, help="Train for this many batches at most.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    force: ForceOption = False,
) -> None:
    """Train a model from scratch. If it is interrupted, the same command carries on."""
    check_output(out, force)
    # Before torch loads, so that mistakes show at once.
    sessions = side_of(split, read_sessions(data, people), training=True)

    from models.model_file import save_model
    from recognizer.training import cluster
    from recognizer.training.splits import Split, folds_of, labels_of, split_takes
    from recognizer.training.work_folder import folder_for, work_folder

    recipe, labels = _recipe(arch, jitter, updates), labels_of(sessions)
    if folds:
        splits = folds_of(sessions, folds)
    else:  # the interaction paper trains on everything, for a fixed time
        splits = [Split(sessions, [], "nothing") if recipe.whole_clips else split_takes(sessions)]
    with cluster.joined():
        leader = cluster.rank() == 0
        with work_folder(out) if leader else nullcontext(folder_for(out)) as folder:
            cluster.wait_for_all()
            if leader:
                held_out = f"each of {folds} folds" if folds else splits[0].held_out
                tell(
                    f"Training {len(labels)} gestures on {len(sessions)} sessions, validating on {held_out}."
                )
            model = _run(splits, labels, recipe, folder, seed, leader)
            if leader:
                save_model(model, out)
                tell(f"{_scores(model)}Wrote {out}.")
            cluster.wait_for_all()


def _recipe(arch: str, jitter: bool | None, updates: int | None) -> Recipe:
    from recognizer.training.recipe import RECIPES

    if arch not in RECIPES:
        raise DataError(f"There is no architecture {arch!r}. Choose among: {', '.join(RECIPES)}.")
    recipe = RECIPES[arch] if jitter is None else RECIPES[arch].with_roi_jitter(jitter)
    return replace(recipe, updates=updates, epochs=None) if updates else recipe


def _run(
    splits: Sequence[Split], labels: Sequence[str], recipe: Recipe, folder: Path, seed: int, aloud: bool
) -> Model:
    from recognizer.training import train as training

    with progress("Training") if aloud else nullcontext() as report:

        def show(now: Progress) -> None:
            if report:
                report(now.done, now.total)
                if line := now.describe():
                    tell(line)

        if len(splits) > 1:
            return training.cross_validate(splits, labels, recipe, folder, show, seed)
        return training.train(splits[0], labels, recipe, folder, show, seed)


def _scores(model: Model) -> str:
    if not (scores := model.card["validation"]):
        return "Nothing was held out, so how well it does is unknown: try `kinesic evaluate`.\n"
    rows = [(f"On {scores['on']}", scores)]
    if crossed := model.card.get("cross_validation"):
        rows = [(f"Fold {number}, on {one['on']}", one) for number, one in enumerate(crossed["folds"], 1)]
        rows.append(("Mean", crossed))
    return "".join(
        f"{name}: clip accuracy {one['clip_accuracy']:.1%}, event F1 {one['f1']:.3f}.\n" for name, one in rows
    )
