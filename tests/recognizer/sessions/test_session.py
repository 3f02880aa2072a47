import pickle

import numpy as np
import pytest

from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE, Span, labels_path, write_labels
from recognizer.sessions.session import find_sessions
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.mkv.writer import RecordingWriter

LENS = Calibration(16, 12, 20, 20, 8, 6)


def record(path, spans=None, frames=30):
    path.parent.mkdir(exist_ok=True)
    with RecordingWriter(path, LENS, 10, overwrite=True) as writer:
        for index in range(frames):
            writer.write(Frame(np.full((12, 16), 1000 + index, np.uint16), index * 100_000, LENS))
    if spans is not None:
        write_labels(labels_path(path), spans)
    return path


def test_only_labelled_recordings_are_found_and_each_once(tmp_path):
    first = record(tmp_path / "day.1.mkv", [Span(0, 1, "wave", "1")])
    record(tmp_path / "deeper" / "idle.mkv", [])
    record(tmp_path / "unlabelled.mkv")
    for name in ("._day.1.mkv", "._day.1.labels.csv"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7Mac OS X")
    sessions = find_sessions([tmp_path, first, labels_path(first)])
    assert [(session.name, len(session.spans)) for session in sessions] == [("day.1", 1), ("idle", 0)]
    frames = pickle.loads(pickle.dumps(sessions[0])).frames()
    assert [frame.depth_mm[0, 0] for frame in frames] == list(range(1000, 1030))


def test_other_people_are_ignored_rather_than_taken_for_negatives(tmp_path):
    record(tmp_path / "both.mkv", [Span(0, 1, "wave", "anna"), Span(1, 2, "clap", "2")])
    record(tmp_path / "other.mkv", [Span(0, 1, "wave", "2")])
    (session,) = find_sessions([tmp_path], {"Anna"})
    assert [span.label for span in session.spans] == ["wave", IGNORE]
    with pytest.raises(DataError, match=r"No session has the person 9\. Choose among: 2, anna"):
        find_sessions([tmp_path], {"2", "9"})


def test_mistakes_are_reported_before_any_work(tmp_path):
    with pytest.raises(DataError, match="does not exist"):
        find_sessions([tmp_path / "nowhere"])
    path = record(tmp_path / "take.mkv")
    with pytest.raises(DataError, match="No labelled session"):
        find_sessions([tmp_path])
    with pytest.raises(DataError, match="has no labels"):
        find_sessions([path])
    write_labels(labels_path(path), [Span(2, 5, "wave", "1")])
    with pytest.raises(DataError, match="row 2: it ends at 5 s"):
        find_sessions([path])


def test_more_gestures_than_a_model_can_have_are_refused(tmp_path):
    record(tmp_path / "take.mkv", [Span(n / 500, (n + 1) / 500, f"g{n}", "1") for n in range(1001)])
    with pytest.raises(DataError, match="1001 gestures, and a model can have 1000"):
        find_sessions([tmp_path])


def test_identity_follows_the_recording(tmp_path):
    path = record(tmp_path / "take.mkv", [])
    before = find_sessions([path])[0].identity
    assert find_sessions([tmp_path])[0].identity == before
    assert find_sessions([record(path, frames=31)])[0].identity != before
