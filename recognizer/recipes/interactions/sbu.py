"""SBU's five folds on rendered real motion: python -m recognizer.recipes.interactions.sbu --help"""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from recognizer.evaluation.evaluate import Report, evaluate
from recognizer.parallel import map_on_all_cores
from recognizer.recipes.interactions.common import DataOption, UpdatesOption, WorkOption, mistakes
from recognizer.recipes.interactions.programmes import recorded_clip
from recognizer.recipes.interactions.takes import RenderedTake
from recognizer.recipes.log import log
from recognizer.training.recipe import RECIPES, Recipe
from recognizer.training.tracks import prepare_tracks
from recognizer.training.train import Split, labels_of, train
from sensors.virtual.acting.skeleton_files import PairClip, k3hi_clips, sbu_clips

FOLDS = (
    ("1-2", "3-4", "5-2", "6-4"),
    ("2-3", "2-7", "3-5", "5-3"),
    ("1-3", "1-7", "7-1", "7-3"),
    ("2-1", "2-6", "3-2", "3-6"),
    ("4-2", "4-3", "4-6", "6-2", "6-3"),
)
"""The published folds, by pair of people."""
TEST_SEED = 1000
TEST_TURN_DEG = 20
"""The set was filmed side-on."""
RECIPE = RECIPES["interaction"]


class Fold(NamedTuple):
    training: Sequence[RenderedTake]
    tests: Sequence[Sequence[RenderedTake]]


def sbu(
    data: DataOption,
    work: WorkOption,
    bodies: Annotated[
        int, typer.Option(min=1, max=100, help="How often each training clip is rendered.")
    ] = 5,
    updates: UpdatesOption = 1600,
) -> None:
    """Train on four folds and score the fifth, five times. The first model is also scored on K3HI."""
    folds, recipe = folds_of_pairs(data), replace(RECIPE, updates=updates)
    lessons = [[recorded_clip(clip, seed) for clip in fold for seed in range(bodies)] for fold in folds]
    everything = [take for takes in lessons for take in takes]
    prepare_tracks(everything, recipe.design.subject, recipe.step_hz, work, lambda done, total: None)
    k3hi = [clip for clip in k3hi_clips(data / "k3hi-skeleton") if clip.label in labels_of(everything)]
    jobs = [
        Fold(
            [take for takes in lessons if takes is not held for take in takes],
            [unseen_takes(test) for test in ([fold, k3hi] if fold is folds[0] else [fold])],
        )
        for fold, held in zip(folds, lessons, strict=True)
    ]
    reports = list(map_on_all_cores(partial(_score, recipe, work), jobs))

    accuracies = [of_fold[0].clip_accuracy or 0 for of_fold in reports]
    print("SBU's folds:", *(f"{one:.1%}," for one in accuracies), f"mean {statistics.fmean(accuracies):.1%}")
    print(f"  Commonest mistakes: {mistakes(guess for of_fold in reports for guess in of_fold[0].guesses)}")
    other = reports[0][1]
    print(f"The first fold's model on K3HI's shared classes: {other.clip_accuracy:.1%} of {len(k3hi)} clips")
    print(f"  Commonest mistakes: {mistakes(other.guesses)}")


def folds_of_pairs(data: Path) -> list[list[PairClip]]:
    clips = sbu_clips(data / "sbu-skeleton")
    return [[clip for clip in clips if "-".join(clip.people) in pairs] for pairs in FOLDS]


def unseen_takes(clips: Sequence[PairClip]) -> list[RenderedTake]:
    """Each clip once, at its own speed, on bodies and in a room that training never had."""
    return [recorded_clip(clip, TEST_SEED, TEST_TURN_DEG, max_speed=1) for clip in clips]


def _score(recipe: Recipe, work: Path, fold: Fold) -> list[Report]:
    model = train(Split(fold.training, [], "nothing"), labels_of(fold.training), recipe, work, log)
    return [evaluate(takes, model) for takes in fold.tests]


if __name__ == "__main__":
    typer.run(sbu)
