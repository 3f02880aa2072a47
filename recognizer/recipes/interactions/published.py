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
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Split, train
from recognizer.training.whole_clips import whole_clip_accuracy

LABELS = ("approach", "depart", "handshake")
"""The first two differ only in the order of their frames."""
RECIPE = RECIPES["interaction-paper"]


def published(
    data: DataOption,
    work: WorkOption,
    batch: Annotated[int, typer.Option(min=2, help="Clips in a batch. The rate shrinks with it.")] = 4,
    updates: UpdatesOption = 150,
) -> None:
    """Train on four of SBU's folds, and score the whole clips of the first."""
    test, *others = ([clip for clip in fold if clip.label in LABELS] for fold in folds_of_pairs(data))
    takes = [recorded_clip(clip, 0) for fold in others for clip in fold]
    rate = RECIPE.learning_rate * batch / RECIPE.reels
    recipe = replace(RECIPE, reels=batch, updates=updates, learning_rate=rate)
    model = train(Split(takes, [], "nothing"), LABELS, recipe, work, log)
    accuracy = whole_clip_accuracy(unseen_takes(test), model, recipe, lambda done, total: None)
    weights = sum(weight.numel() for weight in model.network.parameters())
    print(f"{weights / 1e6:.0f} M weights name {accuracy:.1%} of {len(test)} clips, in {len(LABELS)} classes")


if __name__ == "__main__":
    typer.run(published)
