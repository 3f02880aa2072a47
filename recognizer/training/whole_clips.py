"""The interaction paper's test: one decision for each labelled span, stretched to the network's window."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from models.model_file import Model
from models.network import best_device
from recognizer.evaluation.scoring import scored_spans
from recognizer.sessions.session import Take
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.intervals import interval_sample, labelled_clips
from recognizer.training.recipe import Recipe
from recognizer.training.tracks import Track, prepare_tracks


def whole_clip_accuracy(
    takes: Sequence[Take], model: Model, recipe: Recipe, on_progress: Callable[[float, float], None]
) -> float | None:
    """A span in which nobody was found counts as wrong. None if the model knows none of the labels."""
    with tempfile.TemporaryDirectory() as folder:
        prepared = prepare_tracks(takes, model.design.subject, recipe.step_hz, Path(folder), on_progress)
        model.network.to(best_device())
        guesses = whole_clip_guesses(model, [track for tracks in prepared for track in tracks], recipe)
        model.network.cpu()
    spans = sum(len(scored_spans(take.spans, model.labels)) for take in takes)
    return sum(label == guess for label, guess in guesses) / spans if spans else None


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
