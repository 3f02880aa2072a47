"""The tables of the `japanese` model's card: python -m recognizer.recipes.japanese_exam --help"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.model_file import load_model
from recognizer.evaluation.evaluate import Outcome, evaluate
from recognizer.evaluation.scoring import Matches, score_events
from recognizer.recipes.exam.tables import cause, events_table, markdown, mistakes, silence_table
from recognizer.recipes.japanese import SEATED_SHARE
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import NARROW, WIDE, Setting, close_setting, random_setting
from recognizer.recipes.staging.takes import staged_takes
from recognizer.sessions.session import Take
from sensors.calibration import Calibration
from sensors.virtual.acting.editing import join, rescale
from sensors.virtual.acting.japanese import FINGER_GESTURES, finger_drill, japanese_routine
from sensors.virtual.acting.routines import everyday_routine
from sensors.virtual.acting.scripts import JAPANESE
from sensors.virtual.acting.skeleton_files import kinder_gator_clips
from sensors.virtual.motion import Act, Motion

type Rows = Mapping[str, Sequence[Outcome]]

SEED = 2
TAKE_S = 30
MIXED_TAKES, DISTANCE_TAKES, EVERYDAY_TAKES, UTD_TAKES = 60, 10, 8, 1
DISTANCES_M = {NARROW: (1.5, 2.0, 2.5, 3.0), WIDE: (1.2,)}
PROBES = ("Bow", "Signal-someone-to-come-here")
UTD_PEOPLE = ("1", "3", "5", "7")


def japanese_exam(
    model: Annotated[str, typer.Option(help="A model file or a shipped name.")] = "japanese",
    data: Annotated[Path | None, typer.Option(envvar="KINESIC_DATA", help="For the real probes.")] = None,
    size: Annotated[float, typer.Option(min=0.01, help="Scales the number of takes.")] = 1,
) -> None:
    """Score through the live pipeline, on bodies, rooms and seeds that training never drew."""
    loaded = load_model(model)

    def played(rows: Mapping[str, Sequence[Take]]) -> Rows:
        outcomes = iter(evaluate([take for row in rows.values() for take in row], loaded).outcomes)
        return {name: [next(outcomes) for _ in row] for name, row in rows.items()}

    show = partial(print, flush=True)
    mixed = played(_mixed(size))
    show(events_table("Scripted motion", mixed))
    show(_label_table("F1 of each gesture", mixed, JAPANESE))
    show(_label_table("F1 by distance", played(_by_distance(size)), FINGER_GESTURES))
    for title, outcomes in played(_probes(data, size) if data else {}).items():
        show(_probe_table(title, outcomes))
    show(silence_table("No gesture", played(_everyday(size))))


def _takes(
    row: int,
    count: float,
    routine: Callable[..., Motion],
    setting: Callable[[np.random.Generator], Setting],
) -> list[Take]:
    takes: list[Take] = []
    for number in range(math.ceil(count)):
        rng = np.random.default_rng([SEED, row, number])
        seated, seed = rng.random() < SEATED_SHARE, int(rng.integers(2**31))
        motion = routine(rng, TAKE_S, seated=seated)
        takes.append(ScriptedTake(f"{row}.{number}", motion, setting(rng), seed, seated))
    return takes


def _mixed(size: float) -> dict[str, list[Take]]:
    return {
        "where fingers show": _takes(0, size * MIXED_TAKES, japanese_routine, close_setting),
        "any camera, 1.1 to 3.7 m": _takes(1, size * MIXED_TAKES, japanese_routine, random_setting),
    }


def _by_distance(size: float) -> dict[str, list[Take]]:
    """The same performances at every distance."""

    def row(lens: Calibration, distance_m: float) -> list[Take]:
        return _takes(
            2,
            size * DISTANCE_TAKES,
            lambda rng, seconds, seated: finger_drill(rng, seconds / 2, seated=seated),
            lambda rng: Setting(distance_m, 1.3, 3, turn_deg=rng.uniform(-20, 20), lens=lens),
        )

    return {
        f"{lens.azure_mode}, {distance_m} m": row(lens, distance_m)
        for lens, distances_m in DISTANCES_M.items()
        for distance_m in distances_m
    }


def _everyday(size: float) -> dict[str, list[Take]]:
    return {"everyday behaviour": _takes(3, size * EVERYDAY_TAKES, everyday_routine, random_setting)}


def _probes(data: Path, size: float) -> dict[str, list[Take]]:
    return {
        "Kinder-Gator, rendered real motion": list(_kinder_gator(data, size)),
        "UTD-MHAD in rooms, real depth": [
            *staged_takes(data, UTD_PEOPLE, math.ceil(size * UTD_TAKES), seed=SEED)
        ],
    }


def _kinder_gator(data: Path, size: float) -> Iterator[Take]:
    """A take for each person, at 2 m."""
    clips = [clip for clip in kinder_gator_clips(data / "kinder-gator") if clip.action.startswith(PROBES)]
    people = sorted({clip.person for clip in clips})
    for seed, person in enumerate(people[: math.ceil(size * len(people))]):
        motions = [
            replace(clip.motion, acts=(Act(0, clip.motion.duration_s, clip.action),))
            for clip in clips
            if clip.person == person
        ]
        motions = [rescale(motion, motions[0].height_m) for motion in motions]
        yield ScriptedTake(person, join(motions, [1.0] * len(motions)), Setting(2.0), seed)


def _label_table(title: str, rows: Rows, labels: Sequence[str]) -> str:
    lines = []
    for name, outcomes in rows.items():
        groups = [*([label] for label in labels), labels]
        scores = [score_events(_only(group, each.matches) for each in outcomes) for group in groups]
        count = scores[-1].hits + scores[-1].missed
        lines.append([name, *(f"{one.f1:.2f}" for one in scores), str(count), mistakes(outcomes)])
    return markdown([title, *labels, "Together", "Gestures", "Mistakes"], lines)


def _only(labels: Sequence[str], matches: Matches) -> Matches:
    return Matches(
        tuple(hit for hit in matches.hits if hit[0].label in labels),
        tuple(span for span in matches.missed if span.label in labels),
        tuple(event for event in matches.false if event.label in labels),
        matches.scored_s,
    )


def _probe_table(title: str, outcomes: Sequence[Outcome]) -> str:
    """No probe's label is one of the model's, so every event is among the false ones."""
    done = Counter(span.label for each in outcomes for span in each.take.spans)
    said = Counter(
        (cause(event, each.take.spans), event.label) for each in outcomes for event in each.matches.false
    )
    lines = []
    for action in [*sorted(done), "pause"]:
        events = [f"{count} {label}" for (during, label), count in said.most_common() if during == action]
        lines.append([action, str(done[action] or ""), ", ".join(events) or "none"])
    return markdown([title, "Performed", "Events"], lines)


if __name__ == "__main__":
    typer.run(japanese_exam)
