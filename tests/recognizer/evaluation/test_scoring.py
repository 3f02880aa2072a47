from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from recognizer.evaluation.scoring import best_gestures, clip_accuracy, match_events, performer, score_events
from recognizer.scene.scene import Person
from recognizer.sessions.labels import IGNORE, Span
from recognizer.stream.events import Event

LABELS = ("wave", "clap")
NEAR, FAR = Person(1, (-1.0, 0.0, 1.5), None, True), Person(2, (1.0, 0.0, 3.0), None, True)


def event(label, at):
    return Event(label, at - 1, at, at, 0.9, 1, None)


def step(time_s, scores, people=(NEAR, FAR)):
    return SimpleNamespace(time_s=time_s, scene=SimpleNamespace(people=people), scores=scores)


@pytest.mark.parametrize(
    ("label", "at", "hits"),
    [("wave", 1.99, 0), ("wave", 2.0, 1), ("wave", 4.5, 1), ("wave", 4.51, 0), ("clap", 3.0, 0)],
)
def test_a_hit_has_the_label_and_comes_by_half_a_second_after_the_end(label, at, hits):
    scores = score_events([match_events([event(label, at)], [Span(2, 4, "wave", "1")], LABELS, 60)])
    assert (scores.hits, scores.missed, scores.false) == (hits, 1 - hits, 1 - hits)


def test_the_figures_of_a_worked_example():
    spans = [Span(0, 2, "wave", "1"), Span(5, 7, "clap", "1"), Span(10, 12, "clap", "1")]
    spans += [Span(15, 17, "jog", "1"), Span(20, 40, IGNORE, "1"), Span(30, 50, IGNORE, "1")]
    spans += [Span(41, 42, "wave", "1")]
    second, on_another_action, ignored = event("wave", 1.9), event("wave", 16), event("clap", 50.4)
    events = [event("wave", 1.5), second, event("clap", 7.1), on_another_action, ignored, event("clap", 51)]
    scores = score_events([match_events(events, spans, LABELS, 90), match_events([], [], LABELS, 30)])
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((2 / 5, 2 / 3, 0.5))
    assert scores.false_per_minute == pytest.approx(2)
    assert scores.median_delay == pytest.approx(-0.2)


def test_nothing_scores_zero_and_has_no_delay():
    scores = score_events([match_events([], [], LABELS, 0)])
    assert (scores.f1, scores.false_per_minute, scores.median_delay) == (0, 0, None)
    assert clip_accuracy([]) is None


def test_matching_finds_as_many_hits_as_an_optimal_assignment():
    rng = np.random.default_rng(0)
    for _ in range(200):
        spans = [Span(s, s + rng.uniform(0.2, 3), rng.choice(LABELS), "1") for s in rng.uniform(0, 8, 6)]
        events = [event(rng.choice(LABELS), at) for at in rng.uniform(0, 10, 7)]
        fits = np.array(
            [[e.label == s.label and s.start_s <= e.at <= s.end_s + 0.5 for e in events] for s in spans]
        )
        matches = match_events(events, spans, LABELS, 12)
        assert len(matches.hits) == fits[linear_sum_assignment(fits, maximize=True)].sum()
        assert (len(matches.missed), len(matches.false)) == (6 - len(matches.hits), 7 - len(matches.hits))


def test_the_performer_is_at_the_spans_place_or_else_nearest():
    assert performer(Span(0, 1, "wave", "1"), [NEAR, FAR]) is NEAR
    assert performer(Span(0, 1, "wave", "1", 0.8, 3.2), [NEAR, FAR]) is FAR
    assert performer(Span(0, 1, "wave", "1", 0.8, 3.2), [NEAR]) is None
    assert performer(Span(0, 1, "wave", "1"), []) is None


def test_a_gesture_that_begins_like_another_is_named_by_its_end():
    steps = [step(1 + index / 10, {1: [0.9, 0.1] if index < 6 else [0.1, 0.9]}) for index in range(10)]
    assert best_gestures(steps, [Span(1, 2, LABELS[1], "1")], LABELS)[0][1] == LABELS[1]


def test_the_best_gesture_sums_the_performers_scores_until_just_after_the_span():
    steps = [
        step(0.9, {1: [1, 0], 2: [1, 0]}),
        step(1.5, {1: [1, 0], 2: [0.5, 0.3]}),
        step(2.25, {1: [1, 0], 2: [0.0, 0.3]}),
        step(2.35, {1: [1, 0], 2: [1, 0]}),
        step(5.5, {}, people=()),
    ]
    spans = [Span(1, 2, "clap", "1", 1, 3), Span(3, 4, "jog", "1"), Span(5, 6, "wave", "1")]
    guesses = best_gestures(steps, spans, LABELS)
    assert guesses == [(spans[0], "clap"), (spans[2], None)]
    assert clip_accuracy(guesses) == 0.5
