"""The figures of docs/teaching.md: python -m recognizer.recipes.teaching_exam --help"""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.model_file import Model, load_model
from recognizer.evaluation.evaluate import evaluate
from recognizer.evaluation.scoring import Matches, score_events
from recognizer.recipes.lessons import COURSES, EXAMPLES, Course
from recognizer.sessions.labels import IGNORE
from recognizer.sessions.session import Session, find_sessions
from recognizer.teaching.teach import read_tracks, teach_tracks
from recognizer.training.splits import labels_of
from recognizer.training.tracks import Track
from recognizer.training.validation import clip_guesses, matches_at, track_scores

DRAWS = 10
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
BODIES, EVERYDAY_TAKES = 4, 12


def teaching_exam(
    work: Annotated[Path, typer.Option(help="A folder for prepared takes.")],
    msr: Annotated[Path | None, typer.Option(help="MSR Action3D, as imported sessions.")] = None,
    course: Annotated[str, typer.Option(help=f"Without --msr: one of {', '.join(COURSES)}.")] = "arms",
) -> None:
    """Teach from a few examples, and score on other people's tracks as the live pipeline finds them."""
    for line in _msr(msr, work) if msr else _scripted(COURSES[course], work):
        print(line, flush=True)


def draw(sessions: Sequence[Session], number: int) -> list[Session]:
    """EXAMPLES clips of each class, whoever made them."""
    rng, drawn = np.random.default_rng(number), []
    for label in labels_of(sessions):
        clips = [session for session in sessions if session.spans[0].label == label]
        drawn += [clips[index] for index in rng.permutation(len(clips))[:EXAMPLES]]
    return drawn


def _msr(folder: Path, work: Path) -> Iterator[str]:
    base = load_model("gestures")
    teachers, strangers = (find_sessions([folder], people) for people in (TEACHERS, STRANGERS))
    tracks, labels = read_tracks(strangers, base, work), labels_of(teachers)
    made = [session.spans[0].label for session in strangers]
    # Tracks are much quicker to score than recordings, but hold no label where the performer was lost midway.
    broken = [one for one in strangers if not any(map(_is_labelled, read_tracks([one], base, work)))]
    rows = []
    for number in range(DRAWS):
        examples = read_tracks(draw(teachers, number), base, work)
        model = teach_tracks(examples, labels, base, keep=False).model
        scored = [(track, track_scores(model, track)) for track in tracks]
        # `kinesic evaluate` sees no step after a clip's last frame.
        guesses = (
            one for track, scores in scored for one in clip_guesses(model, track, scores[: len(track)])
        )
        right = [
            span.label for span, guess in (*guesses, *evaluate(broken, model).guesses) if guess == span.label
        ]
        events = score_events(matches_at(model.threshold, model, *one) for one in scored)
        unlike = sum(map(right.count, UNLIKE_UTD)) / sum(map(made.count, UNLIKE_UTD))
        rows.append((len(right) / len(made), unlike, events.precision, events.recall))
        yield _row(f"Draw {number}", rows[-1])
    yield _row("Mean", [statistics.fmean(column) for column in zip(*rows, strict=True)])


def _is_labelled(track: Track) -> bool:
    return any(span.label != IGNORE for span in track.spans)


def _row(name: str, shares: Sequence[float]) -> str:
    return "{}: clip accuracy {:.1%}, unlike UTD-MHAD {:.1%}, precision {:.1%}, recall {:.1%}".format(
        name, *shares
    )


def _scripted(course: Course, work: Path) -> Iterator[str]:
    """Each body teaches in turn, with no natural movement, and all the others perform."""
    base, lessons = load_model(course.base), [course.lesson(seed) for seed in range(BODIES)]
    tracks, labels = [read_tracks([lesson], base, work) for lesson in lessons], labels_of(lessons)
    models = [teach_tracks(own, labels, base, keep=False).model for own in tracks]
    made = [
        _matches(model, track)
        for model, taught_from in zip(models, tracks, strict=True)
        for track in itertools.chain(*tracks)
        if track not in taught_from
    ]
    everyday = read_tracks([course.everyday(BODIES + seed) for seed in range(EVERYDAY_TAKES)], base, work)
    events, quiet = (
        score_events(made),
        score_events(_matches(one, track) for one in models for track in everyday),
    )
    hits = Counter(span.label for matches in made for span, _ in matches.hits)
    each = EXAMPLES * BODIES * (BODIES - 1)  # a performer who is lost counts as missed
    recalls = ", ".join(f"{label} {hits[label] / each:.0%}" for label in labels)
    yield f"Precision {events.precision:.1%}, recall {events.hits / (each * len(labels)):.1%} ({recalls})"
    yield f"{quiet.false} false events in {quiet.minutes:.0f} minutes of everyday behaviour"


def _matches(model: Model, track: Track) -> Matches:
    return matches_at(model.threshold, model, track, track_scores(model, track))


if __name__ == "__main__":
    typer.run(teaching_exam)
