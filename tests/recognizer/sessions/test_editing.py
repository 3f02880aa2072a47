import os
import sys

import numpy as np
import pytest

from recognizer.errors import DataError
from recognizer.sessions.editing import LabelEditor, span_of_event
from recognizer.sessions.label_store import LabelStore
from recognizer.sessions.labels import IGNORE, Span, read_labels, write_labels
from recognizer.stream.events import Event

A, B = Span(1, 2, "a", "1"), Span(4, 5, "b", "1")
NAMES = ["wave", "Ignore", " おいで ", "=SUM(A1)", "'quoted", 'a,"b"', "ＯＫ"]  # noqa: RUF001


def editor_of(*spans):
    return LabelEditor(spans, 10, lambda: None)


def times(span):
    return span.start_s, span.end_s


def test_a_label_stops_at_its_neighbours_and_at_the_ends():
    editor = editor_of(A, B)
    assert times(editor.moved(A, 9)) == (3, 4)
    assert times(editor.moved(A, -9)) == (0, 1)
    assert times(editor.moved(B, 9)) == (9, 10)
    assert times(editor.starting(B, 0)) == (2, 5)
    assert times(editor.ending(B, 0)) == (4, 4.1)
    assert times(editor.drawn(3, 0, "c", "1")) == (2, 3)
    assert editor.drawn(1.5, 3, "c", "1") is None
    assert times(editor.drawn(1.5, 7, IGNORE, "1")) == (1.5, 7)


def test_an_ignored_stretch_becomes_a_gesture_only_where_there_is_room():
    over, beside = Span(0, 3, IGNORE, "1"), Span(6, 7, IGNORE, "1")
    editor = editor_of(over, A, beside)
    with pytest.raises(DataError, match="overlap"):
        editor.rename(over, "c", "1")
    with pytest.raises(DataError, match="needs a name"):
        editor.rename(beside, " ", "1")
    editor.rename(beside, " C ", "Anna")
    assert editor.spans == (over, A, Span(6, 7, "c", "anna"))


def test_predictions_are_accepted_only_where_that_performer_has_no_label():
    editor = editor_of(A, Span(8, 9, IGNORE, "1"))
    left, right = Span(4, 5, "p", "1", -1, 2), Span(4.2, 5, "p", "1", 1, 2)
    again = Span(4.5, 6, "p", "1", 1.05, 2)
    predicted = [Span(1.5, 3, "p", "1"), left, right, again, Span(8.5, 9.5, "p", "1")]
    assert editor.accept(predicted) == 2
    assert editor.spans[1:3] == (left, right)
    assert editor.accept(predicted) == 0
    editor.undo()
    assert (len(editor.spans), editor.can_undo) == (2, False)


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_give_a_file_that_reads_back_the_same_and_can_all_be_undone(tmp_path, seed):
    rng, store = np.random.default_rng(seed), LabelStore(tmp_path / "a.mkv", 10)
    editor = LabelEditor(store.load(), 10, lambda: store.save(editor.labels))
    for _ in range(200):
        time_s, other_s = rng.uniform(0, 10), rng.uniform(-2, 12)
        name, span, place = str(rng.choice(NAMES)), editor.at(time_s), float(rng.integers(3))
        match rng.integers(7) if span else rng.choice([0, 6]):
            case 0 if new := editor.drawn(time_s, other_s, name, name):
                editor.put(new)
            case 1 | 2 | 3 as kind:
                editor.put((editor.moved, editor.starting, editor.ending)[kind - 1](span, other_s - 2), span)
            case 4 if span.label != IGNORE:
                editor.rename(span, name, "02")
            case 5:
                editor.delete(span)
            case 6:
                editor.accept([Span(time_s, time_s + 1, "wave", "1", place, 2.0)])
        assert editor.labels is None or tuple(read_labels(store.path, 10)) == editor.labels
    last = editor.labels
    while editor.can_undo:
        editor.undo()
    assert not list(tmp_path.iterdir())  # a file without rows would make the whole recording a negative
    while editor.can_redo:
        editor.redo()
    assert editor.labels == last


def test_notes_from_a_spreadsheet_and_edits_from_elsewhere_are_kept_aside(tmp_path):
    store, theirs = LabelStore(tmp_path / "a.mkv", 10), "Label;Start;End;Person;Note\nA;1,0;2,0;1;too slow\n"
    store.path.write_text(theirs)
    assert store.load() == (A,)
    assert store.save((A, B)).read_text() == theirs
    assert store.save((B,)) is None
    write_labels(store.path, [A, B])
    assert store.changed_elsewhere
    assert read_labels(store.save(())) == [A, B]
    assert (store.changed_elsewhere, read_labels(store.path)) == (False, [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_save_to_a_full_disk_leaves_the_old_labels(tmp_path):
    store = LabelStore(tmp_path / "a.mkv", 10)
    store.save((A,))
    os.symlink("/dev/full", f"{store.path}.part")  # noqa: PTH211
    with pytest.raises(DataError, match="No space left"):
        store.save((A, B))
    assert (list(tmp_path.iterdir()), read_labels(store.path)) == ([store.path], [A])


def test_an_event_of_no_length_does_not_crowd_out_the_one_that_starts_at_its_end():
    times_s = [(0, 0), (1.267, 1.267), (1.267, 1.933)]
    events = [Event("wave", start, end, end, 0.9, 1, None) for start, end in times_s]
    editor = LabelEditor(None, 10, lambda: None)
    assert editor.accept(span_of_event(event, None, "1") for event in events) == 3
    assert [(span.start_s, span.end_s) for span in editor.spans] == [(0, 0.1), (1.167, 1.267), (1.267, 1.933)]
