from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from recognizer.errors import DataError
from recognizer.sessions.importers import ntu
from recognizer.sessions.importers.clips import import_clips
from recognizer.sessions.labels import Span
from recognizer.sessions.ntu_splits import TRAINING_PEOPLE, NtuSplit, side_of
from recognizer.sessions.session import Session, find_sessions


def write_clip(folder, prefix="MDepth", numbers=(1, 2, 3)):
    folder.mkdir(parents=True)
    for number in numbers:
        depth_mm = np.zeros((424, 512), np.uint16)
        depth_mm[100:200, 400:410] = 3000 + number
        Image.fromarray(depth_mm).save(folder / f"{prefix}-{number:08}.png")


@pytest.mark.parametrize("prefix", ["MDepth", "Depth"])
def test_two_person_clips_are_unmirrored_and_labelled(tmp_path, prefix):
    for name in ("S001C002P003R002A058", "S001C002P003R002A013"):
        write_clip(tmp_path / "nturgb+d_depth" / name, prefix)
    assert import_clips(ntu.find_clips(tmp_path), tmp_path / "out") == (1, 0, [])
    (session,) = find_sessions([tmp_path / "out"])
    assert (session.name, session.spans) == ("S001C002P003R002A058", [Span(0, 0.1, "handshake", "3")])
    frames = list(session.frames())
    assert [frame.depth_mm.max() for frame in frames] == [3001, 3002, 3003]
    assert frames[0].cloud()[:, 0].mean() == pytest.approx(-(404.5 - 257.346) / 365.481 * 3.001, abs=1e-4)


def test_there_are_11_and_26_classes():
    assert list(ntu.ACTIONS) == [*range(50, 61), *range(106, 121)]
    assert len(set(ntu.ACTIONS.values())) == 26
    assert (len(TRAINING_PEOPLE), sum(person <= 40 for person in TRAINING_PEOPLE)) == (53, 20)


@pytest.mark.parametrize(("numbers", "message"), [((), "holds no MDepth"), ((1, 3), "lacks some frames")])
def test_an_incomplete_clip_is_reported(tmp_path, numbers, message):
    write_clip(tmp_path / "S001C001P001R001A050", numbers=numbers)
    (problem,) = import_clips(ntu.find_clips(tmp_path), tmp_path / "out").problems
    assert message in problem


def test_masked_and_whole_room_copies_are_not_mixed(tmp_path):
    for kind in ("masked", "whole"):
        (tmp_path / kind / "S001C001P001R001A050").mkdir(parents=True)
    with pytest.raises(DataError, match="twice"):
        ntu.find_clips(tmp_path)


NAMES = ["S001C001P001R001A050", "S002C002P003R001A060", "S018C003P045R001A106", "S019C001P044R002A120"]


@pytest.mark.parametrize(
    ("split", "training", "test"),
    [
        ("ntu60-xsub", [0], [1]),
        ("ntu60-xview", [1], [0]),
        ("ntu120-xsub", [0, 2], [1, 3]),
        ("ntu120-xset", [1, 2], [0, 3]),
    ],
)
def test_the_four_splits(split, training, test):
    sessions = [Session(Path(f"{name}.mkv"), []) for name in NAMES]
    assert side_of(NtuSplit(split), sessions, training=True) == [sessions[index] for index in training]
    assert side_of(NtuSplit(split), sessions, training=False) == [sessions[index] for index in test]


@pytest.mark.parametrize(("name", "message"), [("kitchen", "not named like"), (NAMES[0], "test side")])
def test_sessions_that_a_split_cannot_use_are_refused(name, message):
    with pytest.raises(DataError, match=message):
        side_of(NtuSplit.CROSS_SUBJECT_60, [Session(Path(f"{name}.mkv"), [])], training=False)
