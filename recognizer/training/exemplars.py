"""Chooses the examples that a network's exemplar stream keeps."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from models.probes import probe_readings
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.mirror import mirror_images
from recognizer.training.recipe import Recipe
from recognizer.training.reels import Reel
from recognizer.training.tracks import Track

LONGEST_S = 6.0
"""Of a longer gesture, only the beginning is kept."""


def choose_exemplars(
    tracks: Sequence[Track], labels: Sequence[str], count: int, recipe: Recipe, seed: int
) -> list[Tensor]:
    """Each one's probe readings. The labels take turns, so a place keeps its label whatever the tracks.

    A label with too few examples has them again, as other bodies would have made them.
    """
    examples = _examples(tracks, labels, recipe)
    labels = [label for label in labels if label in examples]
    rng, chosen = np.random.default_rng(seed), []
    for place in range(count):
        own = examples[labels[place % len(labels)]]
        places = len(range(place % len(labels), count, len(labels)))
        again, index = divmod(place // len(labels) * max(len(own), places) // places, len(own))
        reel, mirrored = own[index]
        body = parts_of([reel], [mirrored], recipe.augmentation if again else Augmentation(), rng)[0]
        chosen.append(torch.from_numpy(probe_readings(body)))
    return chosen


def _examples(
    tracks: Sequence[Track], labels: Sequence[str], recipe: Recipe
) -> dict[str, list[tuple[Reel, bool]]]:
    """By label: each span's steps, and whether they show that label only in a mirror."""
    images = mirror_images(labels) if recipe.mirror else {}
    examples = defaultdict(list)
    for track in tracks:
        for span in track.spans:
            times_s = max(span.start_s, 0), min(span.end_s, span.start_s + LONGEST_S)
            first, last = (min(round(time_s * recipe.step_hz), len(track) - 1) for time_s in times_s)
            reel = Reel([(track, np.arange(first, max(last, first) + 1))], [], max(first - 1, 0))
            examples[span.label].append((reel, False))
            if span.label in images:
                examples[images[span.label]].append((reel, True))
    return examples
