"""Training batches. Each follows from its number alone, so a resumed run sees what it would have seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from recognizer.training.augment import parts_of
from recognizer.training.mirror import mirror_images
from recognizer.training.recipe import Recipe
from recognizer.training.reels import ReelCutter
from recognizer.training.targets import Targets, targets_for
from recognizer.training.tracks import Track


class Batches(Dataset[tuple[list[Tensor], Targets]]):
    def __init__(self, tracks: Sequence[Track], labels: Sequence[str], recipe: Recipe, seed: int) -> None:
        self._cutter = ReelCutter(tracks, recipe.step_hz, recipe.augmentation.max_speed)
        self._labels = labels
        self._mirror_images = mirror_images(labels)
        self._recipe = recipe
        self._seed = seed

    def __getitem__(self, update: int) -> tuple[list[Tensor], Targets]:
        recipe, rng = self._recipe, np.random.default_rng([self._seed, update])
        reels = [self._cutter.cut(recipe.reel_steps, rng) for _ in range(recipe.reels)]
        mirrored = [bool(self._mirror_images) and rng.random() < 0.5 for _ in reels]
        targets = []
        for reel, mirror in zip(reels, mirrored, strict=True):
            images = self._mirror_images if mirror else {}
            spans = [replace(span, label=images.get(span.label, span.label)) for span in reel.spans]
            targets.append(
                targets_for(spans, self._labels, recipe.reel_steps, recipe.step_hz, recipe.gesture_weight)
            )
        scored = slice(recipe.every - 1, None, recipe.every)
        stacked = Targets(*(torch.stack(column)[:, scored] for column in zip(*targets, strict=True)))
        return recipe.design.encode(parts_of(reels, mirrored, recipe.augmentation, rng)), stacked
