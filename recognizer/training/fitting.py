"""Takes a network through its recipe's schedule, with validation and checkpoints on the way."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from models.exemplar_stream import ExemplarStream
from models.model_file import Model
from recognizer.errors import DataError
from recognizer.training import cluster
from recognizer.training.augment import Augmentation
from recognizer.training.batches import Batches
from recognizer.training.exemplars import choose_exemplars
from recognizer.training.intervals import labelled_clips, usual_steps
from recognizer.training.progress import Progress
from recognizer.training.recipe import Recipe
from recognizer.training.schedule import COOL_DOWN_SHARE, Schedule
from recognizer.training.tracks import Track
from recognizer.training.trainer import Trainer
from recognizer.training.validation import DEFAULT_THRESHOLD, Validation, validate
from recognizer.training.whole_clips import whole_clip_guesses

VALIDATIONS = 4
MAX_VALIDATION_BATCHES = 40
CHECKPOINT_S = 30.0
MAX_SAVING_SHARE = 0.05
"""Of the time. The published transformer's checkpoint has 2.5 GB."""
MIN_STEP_HZ = 5.0
"""Stepping more slowly, the pipeline would lose track of people who move."""
LOSS_UPDATES = 20
"""The loss is read this seldom, as each reading makes a GPU wait."""


@dataclass(frozen=True)
class Fitted:
    model: Model
    validation: Validation | None
    updates: int


def fit_network(
    training: Sequence[Track],
    held_out: Sequence[Track],
    labels: Sequence[str],
    recipe: Recipe,
    checkpoint: Path,
    on_progress: Callable[[Progress], None],
    seed: int,
) -> Fitted:
    """If `on_progress` raises, the checkpoint is written first."""
    fitting = _Fitting(training, held_out, labels, recipe, seed)
    if checkpoint.exists():
        fitting.resume(checkpoint)
    cluster.wait_for_all()  # nobody may still be reading when the next one is written
    due_s = time.monotonic() + CHECKPOINT_S
    for now in fitting.run():
        try:
            on_progress(now)
        except BaseException:
            fitting.save(checkpoint)
            raise
        if (now_s := time.monotonic()) > due_s:
            fitting.save(checkpoint)
            due_s = now_s + max(CHECKPOINT_S, (time.monotonic() - now_s) / MAX_SAVING_SHARE)
    fitting.save(checkpoint)  # a later fold may be interrupted
    return fitting.finish()


class _Fitting:
    def __init__(
        self,
        training: Sequence[Track],
        held_out: Sequence[Track],
        labels: Sequence[str],
        recipe: Recipe,
        seed: int,
    ) -> None:
        batches = Batches(training, labels, recipe, seed)
        self._epoch = math.ceil(batches.in_an_epoch / cluster.size())
        if recipe.epochs:
            recipe = replace(recipe, updates=min(recipe.updates, recipe.epochs * self._epoch))
        self._recipe, self._held_out, self._seed = recipe, held_out, seed
        self._plain = Batches(
            held_out or training, labels, replace(recipe, augmentation=Augmentation()), seed
        )
        self._stages = [(training, batches, recipe.updates)]
        if recipe.schedule is Schedule.COOLING and held_out and recipe.cools_down_on_all:
            # With few people, each one is worth more as a teacher than as a judge of the last updates.
            everyone = [*training, *held_out]
            self._stages = [
                (training, batches, round(recipe.updates * (1 - COOL_DOWN_SHARE))),
                (everyone, Batches(everyone, labels, recipe, seed), recipe.updates),
            ]

        step_hz = recipe.step_hz
        if recipe.whole_clips:  # a live window should span what a stretched clip did
            usual_s = usual_steps(labelled_clips(training, labels, step_hz)) / step_hz
            step_hz = min(max(recipe.reel_steps / usual_s, MIN_STEP_HZ), step_hz)
        torch.manual_seed(seed)
        network = recipe.design.build(len(labels))
        if recipe.starting_weights:
            network.load_state_dict(network.state_dict() | load_file(recipe.starting_weights))
        self._network, self._trainer = network, Trainer(network, recipe)
        self._model = Model(
            recipe.design,
            self._trainer.averaged,
            tuple(labels),
            step_hz,
            DEFAULT_THRESHOLD,
            extra_steps=recipe.extra_steps,
        )
        self._scores: Validation | None = None

    def run(self) -> Iterator[Progress]:
        """Yields after each update, when all that a checkpoint holds is up to date."""
        trainer, updates = self._trainer, self._recipe.updates
        by_epoch = self._recipe.schedule is Schedule.PLATEAU
        validations = {round(self._stages[0][-1] * (index + 1) / VALIDATIONS) for index in range(VALIDATIONS)}
        losses: list[torch.Tensor] = []
        loss = None
        for tracks, batches, until in self._stages:
            self._renew_exemplars(tracks)
            for latest in () if trainer.plateau.stopped else trainer.run(batches, until):
                done = trainer.updates_done
                losses.append(latest)
                if loss is None or len(losses) == LOSS_UPDATES or done == updates:
                    loss, losses = float(torch.stack(losses).mean()), []
                    if not math.isfinite(loss):
                        raise DataError(f"Training diverged by update {done}. Try another --seed.")
                now = Progress("Training", done, updates, loss)
                if by_epoch and (done % self._epoch == 0 or done == updates):
                    count = min(self._plain.in_an_epoch, MAX_VALIDATION_BATCHES)
                    now = replace(now, validation_loss=trainer.end_epoch(self._plain, count))
                elif not by_epoch and done in validations:
                    self._scores = self._validate()
                    now = replace(now, validation=self._scores)
                yield now
                if trainer.plateau.stopped:
                    return

    def finish(self) -> Fitted:
        if self._recipe.schedule is Schedule.PLATEAU:
            self._trainer.return_to_best_epoch()
            self._scores = self._validate()
        self._model.network.cpu()
        return Fitted(self._model, self._scores, self._trainer.updates_done)

    def _renew_exemplars(self, tracks: Sequence[Track]) -> None:
        """Validation people give none until they have been scored."""
        for learning, kept in zip(self._network.modules(), self._model.network.modules(), strict=True):
            if isinstance(learning, ExemplarStream) and isinstance(kept, ExemplarStream):
                count = learning.frames.shape[-1]
                examples = choose_exemplars(tracks, self._model.labels, count, self._recipe, self._seed)
                learning.adopt(examples)
                kept.adopt(examples)

    def _validate(self) -> Validation | None:
        recipe, model = self._recipe, self._model
        if not self._held_out or cluster.rank():
            return None
        scores = validate(model, [track.resampled(recipe.step_hz, model.step_hz) for track in self._held_out])
        if recipe.whole_clips and (guesses := whole_clip_guesses(model, self._held_out, recipe)):
            return replace(
                scores, clip_accuracy=sum(right == guess for right, guess in guesses) / len(guesses)
            )
        return scores

    def save(self, path: Path) -> None:
        if cluster.rank() == 0:
            self._trainer.save(path, {"scores": json.dumps(self._scores and vars(self._scores))})

    def resume(self, path: Path) -> None:
        try:
            scores = json.loads(self._trainer.resume(path)["scores"])
        except SafetensorError as error:
            raise DataError(
                f"The checkpoint {path} is damaged. Delete it to train from the start."
            ) from error
        self._scores = Validation(**scores) if scores else None
