"""Every accuracy figure of a gesture model: python -m recognizer.recipes.gestures_exam --help"""

import itertools
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from models.errors import ModelError
from recognizer.errors import DataError


def gestures_exam(
    data: Annotated[Path, typer.Option(envvar="KINESIC_DATA", help="Holds utd-mhad/ and msr-action3d/.")],
    model: Annotated[str, typer.Option(help="A model file, or the name of a shipped model.")] = "gestures",
    people: Annotated[
        str, typer.Option(help="People of UTD-MHAD whom the model has not learnt from.")
    ] = "2,4",
    size: Annotated[float, typer.Option(min=0.01, max=1, help="The share of each row's takes to play.")] = 1,
    only: Annotated[str, typer.Option(help="Only the rows whose table or name holds this text.")] = "",
) -> None:
    """Play continuous takes through the live pipeline, with default settings, and print the figures."""
    # Late, so that each worker process has limited its threads before torch loads.
    from models.model_file import load_model
    from recognizer.evaluation.evaluate import evaluate
    from recognizer.recipes.exam.questions import questions
    from recognizer.recipes.exam.tables import tables

    loaded = load_model(model)
    asked = {}
    for question in questions(data, [person.strip() for person in people.split(",")]):
        if only.lower() in f"{question.part} {question.name}".lower():
            takes = question.takes()
            asked[question] = takes[: math.ceil(size * len(takes))]
    if not asked:
        raise DataError(f"No row is named {only!r}. Leave out --only to see them all.")

    everything = [take for takes in asked.values() for take in takes]
    outcomes = iter(evaluate(everything, loaded, _tell_progress).outcomes)
    results = {question: list(itertools.islice(outcomes, len(takes))) for question, takes in asked.items()}
    print(*tables(results, loaded.labels), sep="\n", end="")


def _tell_progress(done: int, total: int) -> None:
    if done * 10 // total > (done - 1) * 10 // total:
        print(f"Played {done} of {total} takes", file=sys.stderr)


if __name__ == "__main__":
    try:
        typer.run(gestures_exam)
    except (DataError, ModelError) as error:
        sys.exit(str(error))
