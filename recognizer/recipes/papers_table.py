"""The gesture paper's three classifiers on UTD-MHAD, with and without ROI jittering, as a Markdown table.

Run with KINESIC_DATA set: python -m recognizer.recipes.papers_table --work FOLDER
"""

import json
import os
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from scipy.io import whosmat

from models.gesture_lstm import LstmDesign
from models.gesture_paper import PaperDesign
from models.network import Design, best_device
from recognizer.evaluation.scoring import score_events
from recognizer.parallel import map_on_all_cores
from recognizer.sessions.importers import utd_mhad
from recognizer.sessions.importers.research import CALIBRATION, ClipFile
from recognizer.sessions.labels import Span
from recognizer.training.progress import Progress
from recognizer.training.recipe import RECIPES, Recipe
from recognizer.training.splits import folds_of, labels_of
from recognizer.training.tracks import prepare_tracks
from recognizer.training.train import train
from recognizer.training.validation import clip_guesses, matches_at, track_scores
from sensors.frame import Frame
from sensors.wanted import Wanted, every_frame

TRAINING_PEOPLE, TEST_PEOPLE = ("1", "3", "5", "7"), ("2", "4")
CLASSIFIERS = {"gesture-paper": "3D CNN", "gesture-lstm": "LSTM variant", "forest": "Random forest"}
FOLDS = 5
SMALL: dict[str, Design] = {
    "gesture-paper": PaperDesign(filters=16, voxels=24),
    "gesture-lstm": LstmDesign(units=128, voxels=24),
}


@dataclass(frozen=True)
class PublishedClip:
    """A take straight from the data set's file, with the frames and labels that `import` would give it."""

    file: ClipFile
    spans: Sequence[Span]

    @classmethod
    def of(cls, file: ClipFile) -> PublishedClip:
        frames = next(shape[2] for key, shape, _ in whosmat(file.path) if key == "d_depth")
        return cls(file, [Span(0.0, frames / utd_mhad.FPS, file.label, file.person)])

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def identity(self) -> str:
        return f"{self.file.path} {self.file.path.stat().st_mtime_ns}"

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        for index, depth_mm in enumerate(utd_mhad.read_depth(self.file.path)):
            if wanted(timestamp_us := round(index * 1e6 / utd_mhad.FPS)):
                yield Frame(depth_mm, timestamp_us, CALIBRATION)


def score_row(clips: Sequence[PublishedClip], work: Path, job: tuple[str, Recipe]) -> dict[str, Any]:
    """Train on the first fold of the training people's clips, and score on the test people's."""
    name, recipe = job
    training = [clip for clip in clips if clip.file.person in TRAINING_PEOPLE]
    test = [clip for clip in clips if clip.file.person in TEST_PEOPLE]
    model = train(folds_of(training, FOLDS)[0], labels_of(training), recipe, work, partial(_log, name))
    model.network.to(best_device())
    prepared = prepare_tracks(test, recipe.design.subject, recipe.step_hz, work, lambda done, total: None)
    # With no pause after a clip, these are the scores that `kinesic evaluate` gets from the live pipeline.
    scored = [(track, track_scores(model, track, pause_s=0)) for tracks in prepared for track in tracks]
    right = sum(span.label == guess for one in scored for span, guess in clip_guesses(model, *one))
    events = score_events(matches_at(model.threshold, model, *one) for one in scored)
    row = {
        "clip_accuracy": right / len(test),
        "f1": 2 * events.hits / (events.hits + events.false + len(test)),
        "updates": model.card["updates"],
        "validation": model.card["validation"],
    }
    typer.echo(f"{name}: {json.dumps(row)}", err=True)
    return row


def main(
    work: Annotated[Path, typer.Option(help="A folder for prepared clips and checkpoints.")],
    updates: Annotated[int, typer.Option(min=1, help="The most that any classifier gets.")] = 4000,
    arch: Annotated[list[str] | None, typer.Option(help="Only these rows.")] = None,
    small: Annotated[
        bool, typer.Option("--small", help="Narrower networks on coarser grids, for a CPU.")
    ] = False,
) -> None:
    files = utd_mhad.find_files(Path(os.environ["KINESIC_DATA"], "utd-mhad"))
    clips = [PublishedClip.of(file) for file in files if file.person in TRAINING_PEOPLE + TEST_PEOPLE]
    archs = arch or list(CLASSIFIERS)
    jobs = {
        f"{name}, {'with' if jitter else 'no'} jitter": replace(
            RECIPES[name].with_roi_jitter(jitter),
            design=SMALL[name] if small and name in SMALL else RECIPES[name].design,
            updates=min(updates, RECIPES[name].updates),
        )
        for name in archs
        for jitter in (False, True)
    }
    first = RECIPES[archs[0]]  # all three watch the same subject at the same rate
    prepare_tracks(clips, first.design.subject, first.step_hz, work, lambda done, total: None)
    rows = list(map_on_all_cores(partial(score_row, clips, work), list(jobs.items())))
    print("| Classifier | Clip accuracy | With jitter | Event F1 | With jitter | Batches | With jitter |")
    print("|---|---|---|---|---|---|---|")
    for name, pair in zip(archs, zip(rows[::2], rows[1::2], strict=True), strict=True):
        forms = {"clip_accuracy": ".1%", "f1": ".2f", "updates": "d"}
        cells = [format(row[key], form) for key, form in forms.items() for row in pair]
        print(f"| {CLASSIFIERS[name]} | {' | '.join(cells)} |")


def _log(name: str, now: Progress) -> None:
    if line := now.describe():
        typer.echo(f"{name}: {line}", err=True)


if __name__ == "__main__":
    typer.run(main)
