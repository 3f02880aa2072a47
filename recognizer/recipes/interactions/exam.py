"""Every accuracy figure of an interaction model: python -m recognizer.recipes.interactions.exam --help"""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.model_file import load_model
from recognizer.evaluation.evaluate import Outcome, Report, evaluate
from recognizer.recipes.interactions import programmes
from recognizer.recipes.interactions.common import DataOption, SizeOption
from recognizer.recipes.interactions.motion import recorded_motion
from recognizer.recipes.interactions.takes import RenderedTake
from sensors.virtual.lenses import KINECT_2

SEED = 2
"""Training has 0, and validation 1."""


def exam(
    data: DataOption,
    model: Annotated[str, typer.Option(help="A model file, or a shipped model's name.")] = "interactions",
    validate: Annotated[bool, typer.Option(help="Use the validation clips and other seeds.")] = False,
    size: SizeOption = 1,
) -> None:
    """Play unseen motion, bodies and rooms through the live pipeline, and print the figures."""
    rows = questions(data, validate, size)
    outcomes = iter(evaluate([take for takes in rows.values() for take in takes], load_model(model)).outcomes)
    reports = {name: Report(list(itertools.islice(outcomes, len(takes)))) for name, takes in rows.items()}
    print("| Scenes | Minutes | Acts | Precision | Recall | Event F1 | False a minute |")
    print("|---" * 7 + "|")
    for name, report in reports.items():
        scores = report.events
        acts = scores.hits + scores.missed
        shares = [f"{share:.2f}" if acts else "" for share in (scores.precision, scores.recall, scores.f1)]
        cells = name, f"{scores.minutes:.1f}", str(acts), *shares, f"{scores.false_per_minute:.2f}"
        print(f"| {' | '.join(cells)} |")
    for name, report in reports.items():
        print(f"\n{name}: {_by_label(report.outcomes)}")


def questions(data: Path, validate: bool, size: float) -> dict[str, list[RenderedTake]]:
    recorded = recorded_motion(data)
    clips = recorded.validation if validate else recorded.exam
    rows: dict[str, tuple[int, programmes.Maker]] = {
        "Continuous, held-out recorded motion": (40, lambda rng: programmes.interacting(rng, clips, 0)),
        "Continuous, scripted": (16, lambda rng: programmes.interacting(rng, (), 1)),
        "Scripted clips that start mid-action, Kinect v2": (90, _joined_late),
        "Standing, chatting, gesturing apart": (10, programmes.in_company),
        "Passing by": (6, programmes.passing),
        "Alone": (6, lambda rng: programmes.alone(rng, clips)),
    }
    return dict(zip(rows, programmes.seeded_takes(rows.values(), size, SEED + validate), strict=True))


def _joined_late(rng: np.random.Generator) -> RenderedTake:
    return programmes.scripted_clip(rng, rng.uniform(0.1, 0.4), KINECT_2)


def _by_label(outcomes: Sequence[Outcome]) -> str:
    found = Counter(span.label for outcome in outcomes for span, _ in outcome.matches.hits)
    missed = Counter(span.label for outcome in outcomes for span in outcome.matches.missed)
    false = Counter(event.label for outcome in outcomes for event in outcome.matches.false)
    figures = [
        f"{label} {found[label]}/{found[label] + missed[label]} found, {false[label]} false"
        for label in sorted({*found, *missed, *false})
    ]
    return "; ".join(figures) or "no events"


if __name__ == "__main__":
    typer.run(exam)
