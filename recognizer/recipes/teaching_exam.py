"""The figures of docs/teaching.md: python -m recognizer.recipes.teaching_exam --help"""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.model_file import Model, load_model
from recognizer.evaluation.scoring import EventScores, score_events
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import random_setting
from recognizer.sessions.session import Session, Take, find_sessions
from recognizer.teaching.reading import read_tracks
from recognizer.teaching.teach import teach, teach_tracks
from recognizer.training.splits import labels_of
from recognizer.training.tracks import Track
from recognizer.training.validation import clip_guesses, matches_at, track_scores
from sensors.virtual.acting.editing import join
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import demo_piece, everyday_routine
from sensors.virtual.acting.scripts import SCRIPT_FILES
from sensors.virtual.motion import Motion

EXAMPLES, DRAWS = 5, 10
TEACHERS, STRANGERS = set("12345"), {"6", "7", "8", "9", "10"}
UNLIKE_UTD = (
    "hammer",
    "draw_tick",
    "two_hand_wave",
    "side_boxing",
    "bend",
    "forward_kick",
    "side_kick",
    "golf_swing",
)
SCRIPTED_TEACHERS, SCRIPTED_STRANGERS, EVERYDAY_TAKES = 2, 4, 8
EVERYDAY_S = 30
MARGIN_S = 0.5
"""An act spans the stroke alone, and a recorded label the way from rest and back too."""


def teaching_exam(
    work: Annotated[Path, typer.Option(help="A folder for prepared takes.")],
    msr: Annotated[Path | None, typer.Option(help="MSR Action3D, as imported sessions.")] = None,
    base: Annotated[str, typer.Option(help="A model file or a shipped name.")] = "gestures",
) -> None:
    """Teach from a few examples, and score on other people's tracks as the live pipeline finds them."""
    model = load_model(base)
    for line in _msr(msr, model, work) if msr else _scripted(model, work):
        print(line, flush=True)


def draw(sessions: Sequence[Session], number: int) -> list[Session]:
    """EXAMPLES clips of each class, whoever made them."""
    rng, drawn = np.random.default_rng(number), []
    for label in labels_of(sessions):
        clips = [session for session in sessions if session.spans[0].label == label]
        drawn += [clips[index] for index in rng.permutation(len(clips))[:EXAMPLES]]
    return drawn


def _msr(folder: Path, base: Model, work: Path) -> Iterator[str]:
    teachers, strangers = (find_sessions([folder], people) for people in (TEACHERS, STRANGERS))
    tracks, labels = _tracks(strangers, base, work), labels_of(teachers)
    made = [session.spans[0].label for session in strangers]  # a clip whose performer is lost counts as wrong
    rows = []
    for number in range(DRAWS):
        examples = read_tracks(draw(teachers, number), base, False, work, _unseen)
        model = teach_tracks(examples, labels, base, keep=False).model
        scored = [(track, track_scores(model, track)) for track in tracks]
        # `kinesic evaluate` sees no step after a clip's last frame.
        guesses = (
            one for track, scores in scored for one in clip_guesses(model, track, scores[: len(track)])
        )
        right = [guess for span, guess in guesses if guess == span.label]
        events = score_events(matches_at(model.threshold, model, *one) for one in scored)
        unlike = sum(map(right.count, UNLIKE_UTD)) / sum(map(made.count, UNLIKE_UTD))
        rows.append((len(right) / len(made), unlike, events.precision, events.recall))
        yield _row(f"Draw {number}", rows[-1])
    yield _row("Mean", [statistics.fmean(column) for column in zip(*rows, strict=True)])


def _row(name: str, shares: Sequence[float]) -> str:
    return "{}: clip accuracy {:.1%}, unlike UTD-MHAD {:.1%}, precision {:.1%}, recall {:.1%}".format(
        name, *shares
    )


def _scripted(base: Model, work: Path) -> Iterator[str]:
    strangers = _tracks([_gestures(100 + seed, 2) for seed in range(SCRIPTED_STRANGERS)], base, work)
    everyday = _tracks([_everyday(200 + seed) for seed in range(EVERYDAY_TAKES)], base, work)
    for natural in (False, True):
        lessons = (
            [_gestures(seed, EXAMPLES), *[_everyday(seed)] * natural] for seed in range(SCRIPTED_TEACHERS)
        )
        models = [teach(takes, base, work).model for takes in lessons]
        events, quiet = (_events(models, tracks) for tracks in (strangers, everyday))
        yield (
            f"{'With' if natural else 'Without'} natural movement: precision {events.precision:.1%}, "
            f"recall {events.recall:.1%} of {events.hits + events.missed}, "
            f"{quiet.false} false events in {quiet.minutes:.0f} minutes of everyday behaviour"
        )


def _events(models: Sequence[Model], tracks: Sequence[Track]) -> EventScores:
    return score_events(
        matches_at(model.threshold, model, track, track_scores(model, track))
        for model in models
        for track in tracks
    )


def _gestures(seed: int, repeats: int) -> Take:
    rng, performer = np.random.default_rng(seed), Performer.random(seed)
    pieces = [demo_piece(rng, label, performer) for label in SCRIPT_FILES["custom"] * repeats]
    motion = join(pieces, [0] * len(pieces))
    acts = (act._replace(start_s=act.start_s - MARGIN_S, end_s=act.end_s + MARGIN_S) for act in motion.acts)
    return _in_a_room("gestures", replace(motion, acts=tuple(acts)), seed)


def _everyday(seed: int) -> Take:
    return _in_a_room("everyday", everyday_routine(seed, EVERYDAY_S, Performer.random(seed)), seed)


def _in_a_room(name: str, motion: Motion, seed: int) -> Take:
    return ScriptedTake(
        f"{name} {seed}", motion, random_setting(np.random.default_rng(seed)), seed, person=str(seed)
    )


def _tracks(takes: Sequence[Take], base: Model, work: Path) -> list[Track]:
    return read_tracks(takes, base, True, work, _unseen)


def _unseen(_done: float, _total: float) -> None:
    pass


if __name__ == "__main__":
    typer.run(teaching_exam)
