"""`convert` and `import`, when they are interrupted or meet damage."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from recognizer.sessions.labels import labels_path
from sensors.mkv import writer as writer_module
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from tests.sensors.samples import contents, make_frames, wait_until, write

FRAMES = make_frames(8)
CAMERA = ["--intrinsics", "50,50,31.5,23.5", "--fps", "15"]
WITH_TWO_WORKERS = """
from recognizer import parallel
parallel.worker_count = lambda: 2
from app.cli.main import main
main()
"""


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def original(tmp_path):
    (tmp_path / "a.labels.csv").write_text("start,end,label,person\n0.1,0.2,wave,1\n")
    return write(tmp_path / "a.mkv", FRAMES)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_convert_changes_nothing(kinesic, original, tmp_path, monkeypatch, number):
    out, usual_write = write(tmp_path / "b.mkv", FRAMES[:2]), RecordingWriter.write
    labels_path(out).write_text("the old labels")
    before = files(tmp_path)

    def interrupted_write(writer, frame):
        usual_write(writer, frame)
        if writer.frame_count == 5:
            signal.raise_signal(number)

    monkeypatch.setattr(RecordingWriter, "write", interrupted_write)
    result = kinesic("convert", original, out, "--force")
    assert (result.code, result.err, files(tmp_path)) == (128 + number, "", before)


def test_a_disk_that_fills_up_changes_nothing_and_promises_nothing(kinesic, original, tmp_path, monkeypatch):
    spare, before = iter([1, 1, 0]), files(tmp_path)
    monkeypatch.setattr(writer_module, "FRAMES_BETWEEN_SPACE_CHECKS", 1)
    monkeypatch.setattr(writer_module, "spare_bytes", lambda _: next(spare))
    message = kinesic("convert", original, tmp_path / "b.mkv").err
    assert message.startswith(f"Cannot write {tmp_path / 'b.mkv'}: the disk is almost full. Free")
    assert files(tmp_path) == before


def test_a_copy_of_a_damaged_recording_says_so_and_still_fits_its_labels(kinesic, original, tmp_path):
    damaged = bytearray(original.read_bytes())
    damaged[2000:9000] = bytes(7000)
    original.write_bytes(damaged)
    result = kinesic("convert", original, tmp_path / "b.mkv")
    assert (result.code, "damaged" in result.err) == (0, True)
    with Recording(tmp_path / "b.mkv") as copy:
        assert (copy.complete, copy[0].depth_mm.any()) == (True, False)
        assert contents(copy.frames())[1:] == contents(FRAMES[2:])
        assert copy.times_s[1] == FRAMES[2].timestamp_us / 1e6


def test_a_draft_can_be_rescued_but_not_onto_itself(kinesic, original):
    draft = original.rename(original.with_name("b.mkv.part"))
    assert "being read" in kinesic("convert", draft, draft.with_name("b.mkv")).err
    assert kinesic("convert", draft, draft.with_name("c.mkv")).code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and named pipes")
def test_ctrl_c_in_an_import_leaves_only_whole_recordings_and_it_carries_on(kinesic, tmp_path):
    src, dest = tmp_path / "in", tmp_path / "out"
    for name in "abc":
        (src / name).mkdir(parents=True)
        Image.fromarray(np.full((48, 64), 3000, np.uint16)).save(src / name / "1.png")
    pipes = [src / name / "2.png" for name in "bc"]
    for pipe in pipes:
        os.mkfifo(pipe)  # each holds a worker in the middle of its clip
    command = [sys.executable, "-c", WITH_TWO_WORKERS, "import", "png", src, dest, *CAMERA]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_until(lambda: all((dest / f"{name}.mkv.part").exists() for name in "bc"), timeout_s=120)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert list(files(dest)) == ["a.mkv"]
    for pipe in pipes:
        pipe.unlink()
    assert "Imported 2" in kinesic("import", "png", src, dest, *CAMERA).err


def test_a_place_that_may_not_be_written_is_refused_before_any_work(kinesic, original, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    result = kinesic("convert", tmp_path / "not even opened.mkv", tmp_path / "b.mkv")
    assert (result.code, result.err.startswith(f"You may not write to {tmp_path}.")) == (1, True)
