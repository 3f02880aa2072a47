"""The real freenect binding on fakenect, libfreenect's replay of a camera."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sensors.devices.clock import DeviceClock
from sensors.devices.kinect1 import Kinect1
from sensors.errors import SourceError
from sensors.mkv.reader import Recording

FRAME_TICKS = 2_000_000


@pytest.fixture
def freenect():
    return pytest.importorskip("freenect")


@pytest.fixture
def kinesic(freenect, tmp_path):
    """Runs the program on a camera that sends ten frames, while its clock wraps, and is then unplugged."""
    fake = next(Path("/usr/lib").glob("*/fakenect/libfreenect.so.*.*.*"), None)
    if fake is None:
        pytest.skip("fakenect is not installed")
    disparity = np.full((480, 640), 2047, "<u2")
    disparity[:, :100], disparity[0, 600], disparity[0, 601] = 759, 976, 1080
    names = [f"d-{1 + number / 30:f}-{(number - 4) * FRAME_TICKS % 2**32}.pgm" for number in range(10)]
    for name in names:
        (tmp_path / name).write_bytes(b"P5 640 480 65535\n" + disparity.tobytes())
    (tmp_path / "INDEX.txt").write_text("\n".join(names) + "\n")
    # The real library comes second, for the functions that fakenect lacks.
    preload = f"{fake} {fake.parents[1] / fake.name}"
    environment = os.environ | {"FAKENECT_PATH": str(tmp_path), "FAKENECT_LOOP": "0", "LD_PRELOAD": preload}
    program = [sys.executable, "-c", "from app.cli.main import main; main()"]
    return lambda *arguments: subprocess.run(
        [*program, *arguments], env=environment, capture_output=True, text=True
    )


def test_it_records_unmirrored_millimetres_across_a_wrap_of_its_clock(kinesic, tmp_path):
    done = kinesic("record", "kinect1", tmp_path / "a.mkv", "--seconds", "0.25")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    recording = Recording(tmp_path / "a.mkv")
    assert recording.times_s == pytest.approx(np.arange(8) / 30, abs=2e-6)
    assert recording[7].depth_mm[0, [0, 99, 100, 600, 601]].tolist() == [1000, 1000, 0, 2998, 0]
    assert (recording.camera_id, recording.calibration.fx) == ("kinect1", 571.26)


def test_losing_the_camera_keeps_the_recording_whole(kinesic, tmp_path):
    done = kinesic("record", "kinect1", tmp_path / "a.mkv", "--seconds", "60")
    assert done.returncode == 1
    assert "unplugged" in done.stderr
    assert "The 10 frames before that are in" in done.stderr
    assert Recording(tmp_path / "a.mkv").complete


def test_a_camera_that_another_program_has_is_called_busy(freenect, monkeypatch):
    monkeypatch.setattr(freenect, "num_devices", lambda context: 1)
    monkeypatch.setattr(freenect, "open_device", lambda context, number: None)
    if freenect.init() is None:
        pytest.skip("this machine has no USB")
    with pytest.raises(SourceError, match="Another program"):
        next(Kinect1().frames())


def test_a_clock_that_stands_or_runs_back_still_rises():
    clock = DeviceClock(ticks_per_s=1000, bits=16, fps=10)
    assert [clock.timestamp_us(ticks) // 1000 for ticks in (500, 550, 550, 20, 30)] == [
        500,
        550,
        650,
        750,
        760,
    ]
