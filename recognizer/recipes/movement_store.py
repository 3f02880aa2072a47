"""Rebuilds what teaching knows beforehand: python -m recognizer.recipes.movement_store --help"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.numpy
import scipy.linalg
import typer
from scipy.ndimage import maximum_filter1d

from models.clouds import Subject
from models.model_file import load_model
from models.probes import PROBE_COUNT, Singles
from models.reach import energies, in_a_mirror, movement, reach_changes
from models.whole_file import write_whole
from recognizer.recipes.lessons import COURSES, Course
from recognizer.sessions.session import find_sessions
from recognizer.teaching.examples import Stream
from recognizer.teaching.store import PATH, STRIDE, UNIT, WIDTH
from recognizer.teaching.teach import read_tracks
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.reels import Reel
from recognizer.training.tracks import Track, prepare_tracks

PERSON_TAKES, PAIR_TAKES = 60, 24
FIRST_SEED = 10_000
"""The exam's seeds lie below."""
MOVING, NEARBY_STEPS = 0.25, 3
"""Everyday steps are kept only so near to one with this much energy."""

PEOPLE = {"1", "3", "5", "7"}
VIEWS, MOMENTS = 2, 12
OTHER_BODIES = Augmentation(
    yaw_rad=0.35, tilt_rad=0.1, scale=0.1, shift_m=0.05, reach=0.35, hidden_legs_share=0.15
)
RIDGE, STRESS, MOST_RATIO = 0.6, 0.45, 9
"""A direction is weighted by its ratio of variances to the power STRESS."""


def movement_store(
    utd: Annotated[Path, typer.Option(help="UTD-MHAD, as imported sessions.")],
    work: Annotated[Path, typer.Option(help="A folder for prepared takes.")],
    out: Annotated[Path, typer.Option(help="The file to write.")] = PATH,
) -> None:
    """Learn which movements tell actions apart, and keep scripted everyday behaviour in random rooms."""
    base = load_model("gestures")
    person, pair = (
        _everyday(COURSES["arms"], PERSON_TAKES, work),
        _everyday(COURSES["pairs"], PAIR_TAKES, work),
    )
    both_ways = np.concatenate([pair, in_a_mirror(pair)])
    metrics = {
        "person.metric": metric_of(read_tracks(find_sessions([utd], PEOPLE), base, work), base.step_hz),
        "pair.metric": np.linalg.eigh(both_ways.T @ both_ways)[1][
            :, -WIDTH:
        ],  # there is no real depth of pairs
    }
    arrays = {name: np.ascontiguousarray(metric, np.float32) for name, metric in metrics.items()} | {
        name: np.rint(steps / UNIT).clip(-127, 127).astype(np.int8)
        for name, steps in (("person.everyday", person), ("pair.everyday", pair))
    }
    write_whole(out, safetensors.numpy.save(arrays))


def metric_of(tracks: Sequence[Track], step_hz: float) -> Singles:
    """Linear discriminant analysis, with each moment of each action, and of its mirror image, as a class."""
    rng, actions = np.random.default_rng(0), defaultdict(list)
    for track in tracks:
        for mirrored, moments in _moments(track, step_hz, rng):
            actions[track.spans[0].label, mirrored].append(moments)
    classes = [np.array(clips, np.float64) for clips in actions.values()]
    rows = np.concatenate(classes).reshape(-1, PROBE_COUNT)
    strays = np.concatenate([one - one.mean(0) for one in classes]).reshape(-1, PROBE_COUNT)
    within = strays.T @ strays
    floor = RIDGE * within.diagonal().mean() * np.eye(PROBE_COUNT)
    ratios, directions = scipy.linalg.eigh(rows.T @ rows - within, within + floor)
    metric = (directions * ratios.clip(0, MOST_RATIO) ** STRESS)[:, -WIDTH:]
    return np.asarray(metric / np.abs(metric).max(), np.float32)


def _moments(track: Track, step_hz: float, rng: np.random.Generator) -> Iterator[tuple[bool, Singles]]:
    """(MOMENTS, probes) of a clip in each view, with equal amounts of movement between them."""
    for mirrored in (False, True) * VIEWS:
        clouds, *_ = parts_of([Reel([(track, np.arange(len(track)))], [], 0)], [mirrored], OTHER_BODIES, rng)
        steps = movement(reach_changes(clouds, Subject.PERSON)[0], np.zeros(PROBE_COUNT, np.float32), step_hz)
        moved = np.cumsum(energies(steps))
        yield mirrored, steps[moved.searchsorted(np.linspace(0.05, 0.95, MOMENTS) * moved[-1])]


def _everyday(course: Course, count: int, work: Path) -> Singles:
    base, takes = load_model(course.base), [course.everyday(FIRST_SEED + number) for number in range(count)]
    step_hz = base.step_hz / STRIDE
    prepared = prepare_tracks(takes, base.design.subject, step_hz, work, lambda *_: None)
    streams = (Stream(one.resampled(step_hz, base.step_hz), base) for tracks in prepared for one in tracks)
    steps = np.concatenate([stream.steps[::STRIDE] for stream in streams])
    return np.asarray(steps[maximum_filter1d(energies(steps), 2 * NEARBY_STEPS + 1) > MOVING])


if __name__ == "__main__":
    typer.run(movement_store)
