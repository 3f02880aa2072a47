"""Training batches. Each follows from its number alone, so a resumed run sees what it would have seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from recognizer.training.augment import parts_of
from recognizer.training.intervals import ClipCutter
from recognizer.training.mirror import mirror_images
from recognizer.training.recipe import Recipe
from recognizer.training.reels import Reel, ReelCutter
from recognizer.training.targets import Targets, targets_for
from recognizer.training.tracks import Track

type Batch = tuple[list[Tensor], Targets]


class Batches(Dataset[Batch]):
    def __init__(self, tracks: Sequence[Track], labels: Sequence[str], recipe: Recipe, seed: int) -> None:
        self._labels = labels
        self._mirror_images = mirror_images(labels) if recipe.mirror else {}
        self._recipe = recipe
        self._seed = seed
        self._cutter: ClipCutter | ReelCutter
        if recipe.whole_clips:
            self._cutter = ClipCutter(tracks, labels, recipe.step_hz, seed)
            reels = float(len(self._cutter))
        else:
            self._cutter = ReelCutter(tracks, labels, recipe.step_hz, recipe.augmentation.max_speed)
            reels = sum(map(len, tracks)) * recipe.every / recipe.reel_steps
        copies = 2 if recipe.augmentation.roi_jitter_m else 1
        self.in_an_epoch = math.ceil(copies * reels / recipe.reels)
        """The batches that hold a decision for each step or whole clip. ROI jittering doubles the set."""

    def __getitem__(self, number: int) -> Batch:
        recipe, rng = self._recipe, np.random.default_rng([self._seed, number])
        mirrored = [bool(self._mirror_images) and rng.random() < 0.5 for _ in range(recipe.reels)]
        reels, targets = zip(
            *(self._example(number * recipe.reels + row, mirror, rng) for row, mirror in enumerate(mirrored)),
            strict=True,
        )
        encoded = recipe.design.encode(parts_of(list(reels), mirrored, recipe.augmentation, rng))
        return encoded, Targets(*map(torch.stack, zip(*targets, strict=True)))

    def _example(self, number: int, mirror: bool, rng: np.random.Generator) -> tuple[Reel, Targets]:
        recipe, images = self._recipe, self._mirror_images if mirror else {}
        if isinstance(self._cutter, ClipCutter):
            reel, label = self._cutter.cut(number, recipe.reel_steps, rng)
            right = 0 if label is None else 1 + self._labels.index(images.get(label, label))
            steps = reel.pieces[0][1]
            elapsed_s = torch.tensor([float(steps[-1] - steps[0]) / recipe.step_hz])
            return reel, Targets(torch.tensor([right]), torch.tensor([False]), torch.ones(1), elapsed_s)
        reel = self._cutter.cut(recipe.reel_steps, rng)
        spans = [replace(span, label=images.get(span.label, span.label)) for span in reel.spans]
        targets = targets_for(
            spans, self._labels, recipe.reel_steps, recipe.step_hz, recipe.gesture_weight, recipe.joined_s
        )
        return reel, Targets(*(column[recipe.every - 1 :: recipe.every] for column in targets))
