from pathlib import Path

import numpy as np
import pytest

from recognizer.sessions.labels import IGNORE, Span
from recognizer.training.intervals import ClipCutter, interval_sample
from recognizer.training.tracks import Track


def track(steps, *spans):
    return Track(Path(), np.zeros((steps, 1, 2), np.int64), tuple(Span(*span, "1") for span in spans))


def test_one_frame_comes_from_each_interval_and_any_can():
    rng = np.random.default_rng(0)
    draws = np.array([interval_sample(200, 50, rng) for _ in range(60)])
    assert (draws // 4 == np.arange(50)).all()
    assert len(np.unique(draws)) == 200


@pytest.mark.parametrize("length", [1, 7, 24, 49, 50, 51, 333])
def test_any_clip_gives_its_frames_in_order_from_start_to_end(length):
    for rng in (None, np.random.default_rng(length)):
        steps = interval_sample(length, 50, rng)
        assert (np.diff(steps) >= 0).all()
        assert 0 <= steps[0] <= length / 50
        assert length - 1 - length / 50 <= steps[-1] < length


def test_every_epoch_draws_anew_from_the_same_fifty_frames():
    cutter, rng = ClipCutter([track(500, (0, 50, "hug"))], ["hug"], 10, seed=0), np.random.default_rng(0)
    draws = np.array([cutter.cut(epoch, 24, rng)[0].pieces[0][1] for epoch in range(80)])
    assert len(np.unique(draws)) == 50
    assert len(np.unique(draws, axis=0)) == 80


def test_an_epoch_deals_each_span_once_and_unlabelled_time_as_no_gesture():
    tracks = [track(100, (0, 2, "hug"), (2, 5, IGNORE), (8, 10, "kick"))]
    cutter, rng = ClipCutter(tracks, ["hug", "kick"], 10, seed=0), np.random.default_rng(0)
    assert len(cutter) == 3
    for epoch in range(4):
        dealt = [cutter.cut(3 * epoch + place, 20, rng) for place in range(3)]
        assert {label: int(reel.pieces[0][1][0]) for reel, label in dealt} == {"hug": 0, None: 50, "kick": 80}
