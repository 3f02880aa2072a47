import math
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sensors.errors import SourceError
from sensors.mkv import layout
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from tests.sensors.samples import SMALL, azure_lens, contents, make_frame, make_frames, write

LENSES = [
    SMALL,
    replace(SMALL, width=37, height=33, max_radius=0.5),
    replace(SMALL, width=3, height=2),
    azure_lens(),
]


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("lens", LENSES, ids=["small", "odd", "tiny", "azure"])
@pytest.mark.parametrize("start_us", [0, -5, 1_800_000_000_000_000])
def test_everything_comes_back(tmp_path, lens, compact, start_us):
    frames = make_frames(3, lens=lens, start_us=start_us)
    with Recording(write(tmp_path / "a.mkv", frames, 29.97, compact=compact, camera_id="azure:ü1")) as back:
        assert contents(back.frames()) == contents(frames)
        assert (back.calibration, back.fps, back.camera_id) == (lens, 29.97, "azure:ü1")
        assert (back.complete, back.compact, back[0].gravity) == (True, compact, None)


def test_gravity_comes_back_frame_by_frame(tmp_path):
    downs = [(0.0, math.cos(tilt), math.sin(tilt)) for tilt in (0, 0.2, -0.4)]
    frames = [make_frame(number, gravity=down) for number, down in enumerate([*downs, None])]
    back = [frame.gravity for frame in Recording(write(tmp_path / "a.mkv", frames)).frames()]
    assert np.allclose(back, [*downs, downs[-1]], atol=1e-6)


@pytest.mark.parametrize("compact", [False, True])
def test_the_file_is_readable_after_every_frame(tmp_path, compact):
    frames = make_frames(4)
    with RecordingWriter(tmp_path / "a.mkv", SMALL, 30, compact=compact) as writer:
        for count, frame in enumerate(frames, 1):
            writer.write(frame)
            with Recording(writer.path) as so_far:
                assert contents(so_far.frames()) == contents(frames[:count])
                assert not so_far.complete


def test_a_file_is_replaced_only_when_asked(tmp_path):
    path = write(tmp_path / "a.mkv", make_frames(3))
    with pytest.raises(SourceError, match="already exists"):
        write(path, make_frames(1))
    assert len(Recording(path)) == 3
    assert len(Recording(write(path, make_frames(1), overwrite=True))) == 1


def test_no_frames_leave_no_file_and_take_none_away(tmp_path):
    RecordingWriter(tmp_path / "new.mkv", SMALL, 30).close()
    assert not list(tmp_path.iterdir())
    path = write(tmp_path / "old.mkv", make_frames(3))
    RecordingWriter(path, SMALL, 30, overwrite=True).close()
    assert len(Recording(path)) == 3


@pytest.mark.parametrize(
    ("frame", "message"),
    [(make_frame(1), "time"), (make_frame(2, azure_lens()), "mode changed"), (make_frame(10**8), "7 days")],
)
def test_a_frame_that_does_not_fit_loses_nothing(tmp_path, frame, message):
    with pytest.raises(SourceError, match=f"{message}.*2 frames so far are kept"):
        write(tmp_path / "a.mkv", [*make_frames(2), frame])
    assert Recording(tmp_path / "a.mkv").complete


def test_the_writer_stops_at_the_readers_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MAX_FRAMES", 3)
    with pytest.raises(SourceError, match="at most"):
        write(tmp_path / "a.mkv", make_frames(4))
    assert len(Recording(tmp_path / "a.mkv")) == 3


@pytest.mark.parametrize("fps", [0, -1, math.nan, 1e9])
def test_a_nonsense_rate_is_refused(tmp_path, fps):
    with pytest.raises(SourceError, match="frames/s"):
        RecordingWriter(tmp_path / "a.mkv", SMALL, fps)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SourceError, match="nowhere"):
        write(tmp_path / "nowhere" / "a.mkv", make_frames(1))


def test_recording_stops_before_the_disk_is_full(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)

    def shrinking(_folder):
        return usage._replace(free=200_100_000 - sum(path.stat().st_size for path in tmp_path.iterdir()))

    monkeypatch.setattr(shutil, "disk_usage", shrinking)
    with pytest.raises(SourceError, match=r"almost full.*30 frames"):
        write(tmp_path / "a.mkv", make_frames(40))
    assert Recording(tmp_path / "a.mkv").complete


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_write_that_fails_halfway_leaves_a_whole_file(tmp_path, pytestconfig):
    script = """
import resource, sys
from tests.sensors.samples import make_frames, write
resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
write(sys.argv[1], make_frames(9))
"""
    command = [sys.executable, "-B", "-c", script, tmp_path / "a.mkv"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert "The 4 frames so far are kept" in done.stderr
    recording = Recording(tmp_path / "a.mkv")
    assert recording.complete
    assert contents(recording.frames()) == contents(make_frames(4))
