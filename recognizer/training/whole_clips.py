"""The interaction paper's test: one decision for each labelled span, stretched to the network's window."""

from collections.abc import Sequence

import numpy as np
import torch

from models.model_file import Model
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.intervals import interval_sample, labelled_clips
from recognizer.training.recipe import Recipe
from recognizer.training.tracks import Track


@torch.inference_mode()
def whole_clip_guesses(model: Model, tracks: Sequence[Track], recipe: Recipe) -> list[tuple[str, str]]:
    """Each span's label and the model's. Unlike live use, this is told where the span starts and ends."""
    clips = labelled_clips(tracks, model.labels, recipe.step_hz)
    guesses = []
    for clip in clips:
        reel = clip.reel(interval_sample(clip.steps, recipe.reel_steps, None))
        parts = parts_of([reel], [False], Augmentation(), np.random.default_rng(0))
        memory = model.network.empty_memory(1)
        encoded = [tensor.to(memory.device) for tensor in model.design.encode(parts)]
        logits = model.network(encoded, memory, recipe.reel_steps).logits
        guesses.append((str(clip.label), model.labels[logits[0, -1, 1:].argmax()]))
    return guesses
