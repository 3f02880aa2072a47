import itertools
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

from models.live import live_model
from models.model_file import load_model
from recognizer.scene.zones import Zone
from recognizer.stream.pipeline import Pipeline, run
from recognizer.stream.worker import InferenceWorker
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from sensors.ring import RingBuffer
from sensors.virtual.scenes import open_scene

SECONDS = 13


@pytest.fixture(scope="module")
def show():
    """Frames of three gestures, and what was really done."""
    scene = open_scene("gestures", "NFOV_2X2BINNED", seed=1)
    frames = list(itertools.islice(scene.frames(), 30 * SECONDS))
    return frames, [act for act in scene.acts if act.end_s < SECONDS - 0.5]


def events_of(frames, device="cpu", **options):
    steps = run(Pipeline(live_model(load_model("gestures"), device), **options), frames)
    return [event for step in steps for event in step.events]


def assert_are(events, acts):
    assert [event.label for event in events] == [act.label for act in acts]
    for event, act in zip(events, acts, strict=True):
        assert act.start_s <= event.at <= act.end_s + 0.5
        assert act.start_s - 1.3 <= event.start <= act.start_s + 0.5  # an act leaves out raising the hand
        assert event.start <= event.end <= event.at


def test_each_gesture_gives_one_event(show):
    frames, acts = show
    assert len(acts) == 3
    assert_are(events_of(frames), acts)


def test_half_the_rate_and_huge_timestamps_give_the_very_same_events(show):
    frames, _ = show
    slow = [replace(frame, timestamp_us=frame.timestamp_us + 1_700_000_000_000_000) for frame in frames[::2]]
    assert events_of(slow) == events_of(frames)


def test_dropped_frames_give_the_same_gestures(show):
    frames, acts = show
    assert_are(events_of([frame for index, frame in enumerate(frames[::2]) if index % 9 != 8]), acts)


def test_a_long_gap_in_the_stream_starts_afresh(show):
    frames, acts = show
    later = [replace(frame, timestamp_us=frame.timestamp_us + 10**11) for frame in frames]
    assert [event.label for event in events_of(frames[:10] + later)] == [act.label for act in acts]


def test_zones_name_and_limit_events(show):
    frames, acts = show
    inside = events_of(frames, zones=[Zone("stage", -2, 2, 0.5, 5)])
    assert [event.zone for event in inside] == ["stage"] * len(acts)
    assert events_of(frames, zones=[Zone("door", 3, 4, 0.5, 5)]) == []


def test_reading_only_the_wanted_frames_gives_the_same_steps(show, tmp_path):
    with RecordingWriter(tmp_path / "a.mkv", show[0][0].calibration, 30) as writer:
        for frame in show[0][:4] + show[0][5:12]:
            writer.write(frame)
    whole, sparing = Pipeline(load_model("gestures")), Pipeline(load_model("gestures"))
    with Recording(tmp_path / "a.mkv") as recording:
        expected = [step.time_s for step in run(whole, recording.frames())]
        assert [sparing.push(frame).time_s for frame in recording.frames(sparing.wants)] == expected
    assert len(expected) == 6


def test_an_empty_room_is_silent():
    frames = itertools.islice(open_scene("empty", "NFOV_2X2BINNED").frames(), 60)
    steps = list(run(Pipeline(load_model("gestures")), frames))
    assert len(steps) == 30
    assert not any(step.scores or step.events for step in steps)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_gives_the_cpus_events(show):
    on_cpu, on_gpu = (events_of(show[0], name) for name in ("cpu", "cuda"))
    assert [(event.label, event.at) for event in on_gpu] == [(event.label, event.at) for event in on_cpu]
    assert np.allclose([e.confidence for e in on_gpu], [e.confidence for e in on_cpu], atol=0.002)


def test_a_slow_worker_skips_ahead_and_counts(show):
    ring, steps, stepped, proceed = RingBuffer(1), [], threading.Semaphore(0), threading.Semaphore(0)

    def on_step(step):
        steps.append(step)
        stepped.release()
        proceed.acquire(timeout=30)

    worker = InferenceWorker(ring, lambda: Pipeline(load_model("gestures")), on_step, steps.append)
    ring.push(show[0][0])
    worker.start()
    assert stepped.acquire(timeout=60)
    for frame in show[0][1:7]:
        ring.push(frame)
    worker.call(lambda pipeline: setattr(pipeline, "sensitivity", 0.9))
    proceed.release(2)
    assert stepped.acquire(timeout=60)
    worker.stop()
    assert [step.time_s for step in steps] == pytest.approx([0, 0.2], abs=0.001)
    assert (worker.skipped, worker.pipeline.sensitivity) == (5, 0.9)


def test_an_error_on_the_workers_thread_is_reported():
    errors = []
    worker = InferenceWorker(RingBuffer(1), lambda: Pipeline(load_model("missing")), print, errors.append)
    worker.start()
    worker.stop()
    assert ["no model missing" in str(error) for error in errors] == [True]
