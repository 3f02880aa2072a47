"""`record` and `info`, as a user runs them."""

import json
import signal
import subprocess
import sys

import pytest

from sensors.mkv.reader import Recording
from tests.sensors.samples import contents, make_frames, wait_until, write

PROGRAM = [sys.executable, "-c", "from app.cli.main import main; main()"]
FRAMES = make_frames(45, gravity=(0, 1, 0))


def kinesic(*arguments):
    return subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def original(tmp_path):
    return write(tmp_path / "original.mkv", FRAMES, camera_id="azure:7")


def test_seconds_of_a_file_are_recorded_and_described(original, tmp_path):
    done = kinesic("record", original, tmp_path / "out.mkv", "--seconds", 1, "--compact")
    assert (done.returncode, done.stdout) == (0, "")
    assert "30 frames" in done.stderr
    copy = Recording(tmp_path / "out.mkv")
    assert (contents(copy.frames()), copy.camera_id) == (contents(FRAMES[:30]), "azure:7")
    assert json.loads(kinesic("info", copy.path, "--json").stdout) == {
        "frames": 30,
        "width": 64,
        "height": 48,
        "fps": 30,
        "duration": pytest.approx(1, abs=0.001),
        "complete": True,
        "mode": None,
        "compact": True,
        "gravity": True,
    }


def test_recording_a_cut_off_file_repairs_it(original, tmp_path):
    original.write_bytes(original.read_bytes()[:-3000])
    assert "cut off" in kinesic("info", original).stdout
    kinesic("record", original, tmp_path / "out.mkv")
    repaired = Recording(tmp_path / "out.mkv")
    assert (len(repaired), repaired.complete) == (44, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["virtual", "original.mkv"], "--force"),
        (["original.mkv", "./original.mkv", "--force"], "being read"),
        (["azure:99", "original.mkv", "--force"], "Azure Kinect"),
    ],
)
def test_a_refusal_is_one_line_and_costs_no_recording(original, monkeypatch, arguments, message):
    monkeypatch.chdir(original.parent)
    done = kinesic("record", *arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert message in line
    assert len(Recording(original)) == 45


def test_a_new_recording_never_takes_on_the_labels_of_an_old_one(original, tmp_path):
    out = tmp_path / "out.mkv"
    (tmp_path / "out.labels.csv").write_text("theirs")
    assert "out.labels.csv already exists" in kinesic("record", original, out).stderr
    write(out, FRAMES[:2])
    assert kinesic("record", original, out, "--force").returncode == 0
    assert len(Recording(out)) == 45
    assert {path.name: path.read_text() for path in tmp_path.glob("out.l*")} == {
        "out.labels.csv.1.bak": "theirs"
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "complete"), [("SIGINT", True), ("SIGTERM", True), ("SIGKILL", False)])
def test_an_endless_recording_survives_being_stopped(tmp_path, name, complete):
    out = tmp_path / "out.mkv"
    command = [*PROGRAM, "record", "virtual:empty", out, "--mode", "NFOV_2X2BINNED"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            wait_until(lambda: out.exists() and out.stat().st_size > 1_000_000, timeout_s=120)
        finally:
            process.send_signal(getattr(signal, name))
        process.communicate()
    recording = Recording(out)
    assert (process.returncode == 0, recording.complete) == (complete, complete)
    assert len(list(recording.frames())) >= 5


def test_info_loads_nothing_heavy(original):
    script = "import sys; from app.cli.main import app; app(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "info", original], text=True).split()
    assert "sensors.mkv.reader" in loaded
    assert not {"av", "numba", "open3d", "PySide6", "scipy", "torch"} & set(loaded)
