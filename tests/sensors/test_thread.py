import itertools
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from sensors import thread
from sensors.errors import SourceError
from sensors.mkv.reader import Recording
from sensors.recorder import Recorder
from sensors.ring import RingBuffer
from sensors.thread import SensorThread
from tests.sensors.samples import ScriptedSource, contents, make_frame, make_frames, wait_until


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(thread, "RETRY_S", 0.01)
    monkeypatch.setattr(thread, "WATCH_EVERY_S", 0.01)


@contextmanager
def running(source, recorder=None):
    ring, statuses = RingBuffer(60), []
    sensor = SensorThread(source, ring, statuses.append)
    if recorder:
        sensor.record(recorder)
    sensor.start()
    try:
        yield ring, statuses
    finally:
        sensor.stop()
    assert not source.is_open
    assert not [each for each in threading.enumerate() if each.name.startswith(("sensor", "recorder"))]


def test_an_unplugged_camera_closes_the_recording_and_comes_back(tmp_path):
    before, absent = make_frames(5, start_us=10**9), [SourceError("Not there.")]
    source = ScriptedSource(
        [*before, SourceError("Unplugged.")], absent, absent, [*make_frames(3), SourceError("Busy.")], absent
    )
    recorder = Recorder(tmp_path / "a.mkv", source)
    with running(source, recorder) as (ring, statuses):
        wait_until(lambda: source.open_count > 6)
    assert statuses == [None, "Unplugged.", "Not there.", None, "Busy.", "Not there."]
    steps_us = np.diff([frame.timestamp_us for frame in ring.snapshot()])
    assert steps_us[4] >= 30_000, "the time away"
    assert np.delete(steps_us, 4).tolist() == [33_333] * 6
    back = Recording(recorder.path)
    assert (back.complete, recorder.problem) == (True, "Unplugged.")
    assert contents(back.frames()) == contents(before)


def test_a_driver_that_hangs_is_reported_and_closes_the_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(thread, "STUCK_S", 0.5)
    released, finished = threading.Event(), []
    source = ScriptedSource([make_frame(0), released.wait, make_frame(1)], [SourceError("Gone.")])
    with running(source, Recorder(tmp_path / "a.mkv", source, on_finished=finished.append)) as (_, statuses):
        wait_until(lambda: finished and len(statuses) == 2)
        assert "does not answer" in statuses[1]
        assert Recording(tmp_path / "a.mkv").complete
        released.set()
        wait_until(lambda: "Gone." in statuses)
    assert statuses[2] is None


def test_an_unexpected_error_reaches_the_user():
    with running(ScriptedSource([KeyError("depth")])) as (_, statuses):
        wait_until(lambda: statuses)
    assert "Test camera failed with KeyError" in statuses[0]


def test_a_source_without_a_clock_is_paced_and_played_once():
    source, started_s = ScriptedSource(make_frames(10), live=False), time.monotonic()
    with running(source) as (ring, statuses):
        wait_until(lambda: len(statuses) == 2)
        assert time.monotonic() - started_s >= 0.28
    assert (statuses, len(ring.snapshot()), source.open_count) == ([None, "Test camera has ended."], 10, 1)


@pytest.mark.parametrize("live", [False, True])
def test_stopping_closes_the_recording_and_the_source(tmp_path, live):
    steps = (step for number in itertools.count() for step in (make_frame(number), lambda: time.sleep(0.01)))
    source = ScriptedSource(steps, live=live)
    recorder = Recorder(tmp_path / "a.mkv", source)
    with running(source, recorder) as (_, statuses):
        wait_until(lambda: recorder.written > 2)
    assert (statuses, recorder.problem, Recording(recorder.path).complete) == ([None], None, True)
