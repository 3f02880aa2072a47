"""Training from start to end: prepare the takes, fit, validate, and describe the model."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from models.gesture_forest import ForestDesign
from models.model_file import Model
from recognizer.errors import DataError
from recognizer.sessions.session import Take, people_of
from recognizer.training import cluster
from recognizer.training.fitting import fit_network
from recognizer.training.forest import fit_forest
from recognizer.training.progress import Progress
from recognizer.training.provenance import CHECKPOINT_MAKERS, digest, digest_of_files
from recognizer.training.recipe import Recipe
from recognizer.training.splits import Split, labels_of, split_takes
from recognizer.training.tracks import Track, fingerprint, prepare_tracks

__all__ = ["Progress", "Split", "cross_validate", "labels_of", "split_takes", "train"]


def train(
    split: Split,
    labels: Sequence[str],
    recipe: Recipe,
    folder: Path,
    on_progress: Callable[[Progress], None],
    seed: int = 0,
) -> Model:
    """Train from scratch. `folder` keeps prepared takes and a checkpoint: call again to resume.

    The validation takes set the threshold and give the scores. To cancel, raise from `on_progress`.
    """
    if not labels:
        raise DataError("The sessions hold no labelled gesture. Add rows to their labels files.")
    takes = [*split.training, *split.validation]
    prepared = _prepare(takes, recipe, folder, on_progress)
    tracks = [track for of_take in prepared for track in of_take]
    examples = _count_examples(tracks, labels)
    training = [track for of_take in prepared[: len(split.training)] for track in of_take]
    if not {span.label for track in training for span in track.spans} >= set(labels):
        training = tracks  # the only usable examples of a gesture were held out
    held_out = tracks[len(training) :]

    if isinstance(recipe.design, ForestDesign):
        fitted = fit_forest(training, held_out, labels, recipe, on_progress, seed)
    else:
        fingerprints = [fingerprint(take, recipe.design.subject, recipe.step_hz) for take in takes]
        run = recipe, seed, labels, len(training), fingerprints, digest_of_files(CHECKPOINT_MAKERS)
        checkpoint = folder / f"{digest(run)}.checkpoint"
        fitted = fit_network(training, held_out, labels, recipe, checkpoint, on_progress, seed)

    scores = fitted.validation
    learnt_from = split.training if held_out and not recipe.cools_down_on_all else takes
    card = {
        "people": sorted(people_of(learnt_from)),
        "sessions": sorted({take.name for take in learnt_from}),
        "examples": examples,
        "minutes": round(sum(map(len, tracks)) / recipe.step_hz / 60, 1),
        "updates": fitted.updates,
        "validation": scores and {"on": split.held_out, **vars(scores)},
    }
    return replace(fitted.model, threshold=scores.threshold if scores else fitted.model.threshold, card=card)


def cross_validate(
    folds: Sequence[Split],
    labels: Sequence[str],
    recipe: Recipe,
    folder: Path,
    on_progress: Callable[[Progress], None],
    seed: int = 0,
) -> Model:
    """Train on each fold. Returns the first fold's model, with every fold's scores on its card.

    The best fold is not chosen: it is the one with the easiest validation takes, not the best model.
    """
    first, scores = None, []
    for number, fold in enumerate(folds, start=1):

        def show(now: Progress, number: int = number) -> None:
            on_progress(replace(now, stage=f"Fold {number} of {len(folds)}: {now.stage}"))

        model = train(fold, labels, recipe, folder, show, seed)
        first = first or model
        scores += [model.card["validation"]] if model.card["validation"] else []
    means = {key: statistics.fmean(one[key] for one in scores) for key in ("clip_accuracy", "f1") if scores}
    assert first
    return replace(first, card=first.card | {"cross_validation": {**means, "folds": scores}})


def _prepare(
    takes: Sequence[Take], recipe: Recipe, folder: Path, on_progress: Callable[[Progress], None]
) -> list[list[Track]]:
    def prepare(some: Sequence[Take]) -> list[list[Track]]:
        return prepare_tracks(
            some,
            recipe.design.subject,
            recipe.step_hz,
            folder,
            lambda done, total: on_progress(Progress("Preparing", done, total)),
        )

    if cluster.size() > 1:
        prepare(takes[cluster.rank() :: cluster.size()])
        cluster.wait_for_all()
    return prepare(takes)


def _count_examples(tracks: Sequence[Track], labels: Sequence[str]) -> dict[str, int]:
    counts = Counter(span.label for track in tracks for span in track.spans)
    if unseen := [label for label in labels if not counts[label]]:
        raise DataError(
            f"Nobody was found in view during any example of {', '.join(unseen)}. "
            "Replay the sessions to check the labels' times and that the performer is visible."
        )
    return {label: counts[label] for label in labels}
