"""Training from start to end: prepare the takes, hold some out, fit, validate, and describe the model."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from models.model_file import Model
from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE
from recognizer.sessions.session import Take, people_of
from recognizer.training.batches import Batches
from recognizer.training.recipe import Recipe
from recognizer.training.tracks import Track, fingerprint, prepare_tracks
from recognizer.training.trainer import COOL_DOWN_SHARE, Trainer
from recognizer.training.validation import DEFAULT_THRESHOLD, Validation, validate

VALIDATIONS = 4
CHECKPOINT_UPDATES = 100


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    total: float
    loss: float | None = None
    validation: Validation | None = None

    def describe(self) -> str | None:
        """A line for a log, at each tenth of a stage and at each validation."""
        if not self.validation and self.done * 10 // self.total == (self.done - 1) * 10 // self.total:
            return None
        line = f"{self.stage} {self.done}/{self.total}"
        if self.loss is not None:
            line += f", loss {self.loss:.3f}"
        if scores := self.validation:
            line += f", validation: clip accuracy {scores.clip_accuracy:.1%}, event F1 {scores.f1:.3f}"
        return line


@dataclass(frozen=True)
class Split:
    training: Sequence[Take]
    validation: Sequence[Take]
    held_out: str
    """Who or what validates, in words."""


def split_takes(takes: Sequence[Take]) -> Split:
    """Hold out a fifth of the people; of the sessions when there is one person; else nothing."""
    people = sorted(people_of(takes), key=lambda person: (len(person), person))
    held = set(people[-max(len(people) // 5, 1) :])
    by_person = [bool(people_of([take]) & held) for take in takes]
    by_session = [index % 5 == min(len(takes), 5) - 1 for index in range(len(takes))]
    for is_held, words in (
        (by_person, f"person {', '.join(sorted(held))}"),
        (by_session, "every fifth session"),
    ):
        training = [take for take, out in zip(takes, is_held, strict=True) if not out]
        if labels_of(training) == labels_of(takes):
            return Split(training, [take for take, out in zip(takes, is_held, strict=True) if out], words)
    return Split(takes, [], "nothing")


def labels_of(takes: Sequence[Take]) -> tuple[str, ...]:
    return tuple(sorted({span.label for take in takes for span in take.spans} - {IGNORE}))


def train(
    split: Split,
    labels: Sequence[str],
    recipe: Recipe,
    folder: Path,
    on_progress: Callable[[Progress], None],
    seed: int = 0,
) -> Model:
    """Train from scratch. `folder` keeps prepared takes and a checkpoint: call again to resume.

    The validation takes set the threshold and give the scores. Then they join in for the cool-down,
    since with few people each one is worth more as a teacher.
    """
    design = recipe.design
    takes = [*split.training, *split.validation]
    prepared = prepare_tracks(
        takes,
        design.subject,
        recipe.step_hz,
        folder,
        lambda done, total: on_progress(Progress("Preparing", done, total)),
    )
    tracks = [track for of_take in prepared for track in of_take]
    training = [track for of_take in prepared[: len(split.training)] for track in of_take]
    held_out = tracks[len(training) :]
    examples = _count_examples(tracks, labels)

    torch.manual_seed(seed)
    trainer = Trainer(design.build(len(labels)), recipe)
    model = Model(design, trainer.averaged, tuple(labels), recipe.step_hz, DEFAULT_THRESHOLD)
    run = (
        design,
        recipe,
        seed,
        labels,
        len(training),
        [fingerprint(take, design.subject, recipe.step_hz) for take in takes],
    )
    checkpoint = folder / f"{hashlib.sha256(repr(run).encode()).hexdigest()[:20]}.checkpoint"
    scores = json.loads(trainer.resume(checkpoint)["scores"]) if checkpoint.exists() else None

    joining = round(recipe.updates * (1 - COOL_DOWN_SHARE))
    validations = {round(joining * (index + 1) / VALIDATIONS) for index in range(VALIDATIONS)}
    for teachers, until in ((training or tracks, joining), (tracks, recipe.updates)):
        for loss in trainer.run(Batches(teachers, labels, recipe, seed), until):
            done = trainer.updates_done
            validation = validate(model, held_out) if held_out and done in validations else None
            scores = vars(validation) if validation else scores
            if done % CHECKPOINT_UPDATES == 0:
                trainer.save(checkpoint, {"scores": json.dumps(scores)})
            on_progress(Progress("Training", done, recipe.updates, float(loss), validation))

    card = {
        "people": sorted(people_of(takes)),
        "examples": examples,
        "minutes": round(sum(map(len, tracks)) / recipe.step_hz / 60, 1),
        "updates": recipe.updates,
        "validation": scores and {"on": split.held_out, **scores},
    }
    threshold = scores["threshold"] if scores else DEFAULT_THRESHOLD
    return replace(model, network=model.network.cpu(), threshold=threshold, card=card)


def _count_examples(tracks: Sequence[Track], labels: Sequence[str]) -> dict[str, int]:
    if not labels:
        raise DataError("The sessions hold no labelled gesture. Add rows to their labels files.")
    counts = Counter(span.label for track in tracks for span in track.spans)
    if unseen := [label for label in labels if not counts[label]]:
        raise DataError(
            f"Nobody was found in view during any example of {', '.join(unseen)}. "
            "Replay the sessions to check the labels' times and that the performer is visible."
        )
    return {label: counts[label] for label in labels}
