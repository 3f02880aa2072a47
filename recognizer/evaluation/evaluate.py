"""Takes played through the live pipeline, and scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from models.live import LiveModel, live_model
from models.model_file import Model
from recognizer.evaluation.scoring import (
    EventScores,
    Matches,
    best_gestures,
    clip_accuracy,
    match_events,
    score_events,
)
from recognizer.parallel import map_on_all_cores
from recognizer.sessions.labels import Span
from recognizer.sessions.session import Take
from recognizer.stream.pipeline import Pipeline, run

DEVICE = "cpu"  # a process for each core would exhaust a small GPU's memory


@dataclass(frozen=True)
class Outcome:
    """What a model made of one take."""

    take: Take
    matches: Matches
    guesses: Sequence[tuple[Span, str | None]]
    """Each scored span with its best-scoring gesture; None where its performer was not found."""


@dataclass(frozen=True)
class Report:
    outcomes: Sequence[Outcome]

    @property
    def events(self) -> EventScores:
        return score_events(outcome.matches for outcome in self.outcomes)

    @property
    def guesses(self) -> list[tuple[Span, str | None]]:
        return [guess for outcome in self.outcomes for guess in outcome.guesses]

    @property
    def clip_accuracy(self) -> float | None:
        return clip_accuracy(self.guesses)


def evaluate(
    takes: Sequence[Take],
    model: Model | LiveModel,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Each take gets a fresh pipeline with default settings, as `kinesic recognize` would give it."""
    outcomes = []
    live = model if isinstance(model, LiveModel) else live_model(model, DEVICE)
    for outcome in map_on_all_cores(partial(play, live), takes):
        outcomes.append(outcome)
        on_progress(len(outcomes), len(takes))
    return Report(outcomes)


def play(model: LiveModel, take: Take) -> Outcome:
    pipeline, times_us = Pipeline(model), []

    def wanted(timestamp_us: int) -> bool:
        times_us.append(timestamp_us)
        return pipeline.wants(timestamp_us)

    steps = list(run(pipeline, take.frames(wanted)))
    # The last frame lasts as long as the others.
    duration_s = (
        (times_us[-1] - times_us[0]) / 1e6 * len(times_us) / (len(times_us) - 1) if times_us[1:] else 0.0
    )
    events = [event for step in steps for event in step.events]
    matches = match_events(events, take.spans, model.labels, duration_s)
    return Outcome(take, matches, best_gestures(steps, take.spans, model.labels))
