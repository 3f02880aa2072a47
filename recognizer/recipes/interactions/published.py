"""The transformer at its published size, on a few of SBU's classes: enough to see on a CPU that it learns.

python -m recognizer.recipes.interactions.published --help
"""

from dataclasses import replace
from typing import Annotated

import typer

from recognizer.recipes.interactions.common import DataOption, UpdatesOption, WorkOption
from recognizer.recipes.interactions.programmes import recorded_clip
from recognizer.recipes.interactions.sbu import folds_of_pairs, unseen_takes
from recognizer.recipes.log import log
from recognizer.training.augment import Augmentation
from recognizer.training.recipe import RECIPES
from recognizer.training.schedule import Schedule
from recognizer.training.train import Split, train
from recognizer.training.whole_clips import whole_clip_accuracy

LABELS = ("depart", "hug", "kick")
# Over so few updates the published schedule would halve the rate away before anything is learnt.
RECIPE = replace(
    RECIPES["interaction-paper"], reels=4, schedule=Schedule.COOLING, augmentation=Augmentation()
)


def published(
    data: DataOption,
    work: WorkOption,
    rate: Annotated[float, typer.Option(min=0, help="The highest learning rate.")] = 2e-5,
    updates: UpdatesOption = 150,
) -> None:
    """Train on four of SBU's folds, and score the whole clips of the first."""
    test, *others = ([clip for clip in fold if clip.label in LABELS] for fold in folds_of_pairs(data))
    takes = [recorded_clip(clip, 0) for fold in others for clip in fold]
    recipe = replace(RECIPE, updates=updates, learning_rate=rate)
    model = train(Split(takes, [], "nothing"), LABELS, recipe, work, log)
    accuracy = whole_clip_accuracy(unseen_takes(test), model, recipe, lambda done, total: None)
    weights = sum(weight.numel() for weight in model.network.parameters())
    print(f"{weights / 1e6:.0f} M weights name {accuracy:.1%} of {len(test)} clips, in {len(LABELS)} classes")


if __name__ == "__main__":
    typer.run(published)
