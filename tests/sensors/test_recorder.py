import threading

import pytest

from sensors import recorder as recorder_module
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from sensors.recorder import Recorder
from tests.sensors.samples import ScriptedSource, contents, make_frames, wait_until, write


def test_waiting_records_every_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder_module, "MAX_QUEUED_FRAMES", 2)
    frames, finished = make_frames(60), []
    recorder = Recorder(tmp_path / "a.mkv", ScriptedSource(), compact=True, on_finished=finished.append)
    for frame in frames:
        recorder.push(frame, wait=True)
    recorder.close()
    back = Recording(recorder.path)
    assert contents(back.frames()) == contents(frames)
    assert (back.camera_id, back.complete, finished) == ("test:1", True, [None])
    assert (recorder.written, recorder.dropped, recorder.duration_s) == (60, 0, pytest.approx(2, abs=0.001))


def test_a_slow_disk_drops_and_counts(tmp_path, monkeypatch):
    reached, released, real_write = threading.Event(), threading.Event(), RecordingWriter.write

    def slow_write(writer, frame):
        reached.set()
        released.wait()
        real_write(writer, frame)

    monkeypatch.setattr(RecordingWriter, "write", slow_write)
    recorder, frames = Recorder(tmp_path / "a.mkv", ScriptedSource()), make_frames(130)
    recorder.push(frames[0])
    reached.wait()
    for frame in frames[1:]:
        recorder.push(frame)
    released.set()
    recorder.close()
    assert (recorder.written, recorder.dropped) == (121, 9)
    assert contents(Recording(recorder.path).frames()) == contents(frames[:121])


def test_a_failure_to_write_is_reported_and_blocks_nobody(tmp_path):
    path, finished = write(tmp_path / "a.mkv", make_frames(2)), []
    recorder = Recorder(path, ScriptedSource(), on_finished=finished.append)
    for frame in make_frames(200):
        recorder.push(frame, wait=True)
    wait_until(lambda: finished)
    recorder.close()
    assert "already exists" in finished[0]
    assert not recorder.recording
    assert len(Recording(path)) == 2


def test_no_frames_is_a_problem_and_no_file(tmp_path):
    recorder = Recorder(tmp_path / "a.mkv", ScriptedSource())
    recorder.close()
    assert "Nothing was recorded" in recorder.problem
    assert not recorder.path.exists()
