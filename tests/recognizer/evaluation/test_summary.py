import re
from pathlib import Path

import pytest

from recognizer.evaluation.evaluate import Outcome, Report
from recognizer.evaluation.page import report_page
from recognizer.evaluation.scoring import match_events
from recognizer.evaluation.summary import basis_of, summarise
from recognizer.sessions.labels import Span
from recognizer.sessions.session import Session
from recognizer.stream.events import Event

LABELS = ("wave", "<script>")
TAKE = Session(
    Path("a&b.mkv"), [Span(1, 2, "wave", "ann"), Span(4, 5, "wave", "ann"), Span(7, 8, "<script>", "ann")]
)


@pytest.fixture
def summary():
    events = [
        Event(label, at - 1, at, at, 1, 1, None) for label, at in (("wave", 2), ("<script>", 5), ("wave", 20))
    ]
    return summarise(Report([Outcome(TAKE, match_events(events, TAKE.spans, LABELS, 60), [])]), LABELS, {})


def test_a_miss_with_a_false_event_is_one_confusion(summary):
    assert [(one.start_s, one.describe()) for one in summary.mistakes] == [
        (4, "wave taken for <script>"),
        (7, "<script> missed"),
        (19, "false wave"),
    ]
    assert summary.confusion() == [[1, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert [(one.precision, one.recall) for one in summary.by_gesture.values()] == [(0.5, 0.5), (0, 0)]


def test_the_page_stands_alone_and_keeps_names_as_text(summary):
    page = report_page(summary, "<b>$model")
    assert "wave taken for &lt;script&gt;" in page
    assert "a&amp;b" in page
    assert "&lt;b&gt;$model" in page
    assert not re.search(r"<script|src=|href=|url\(|@import", page)


@pytest.mark.parametrize(
    ("card", "held_out", "words"),
    [
        ({"sessions": ["a&b", "c"]}, False, "Nothing was held out"),
        ({"sessions": ["c"]}, False, "1 of these 2"),
        ({"sessions": ["d"], "people": ["ann"]}, True, "someone named ann"),
        ({"sessions": ["d"], "people": ["bob"]}, True, "Held out"),
    ],
)
def test_it_says_what_the_model_has_seen(card, held_out, words):
    basis = basis_of([TAKE, Session(Path("c.mkv"), [])], card)
    assert basis.held_out == held_out
    assert words in basis.words
