"""Guided sessions from the command line, and that nothing of them is lost, also for the real SDK."""

import hashlib
import itertools
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager

import pytest

from app.cli import guided
from recognizer.sessions.guided import guide
from recognizer.sessions.labels import IGNORE, labels_path, read_labels
from recognizer.sessions.session import find_sessions
from sensors import catalog
from sensors import recorder as recorder_module
from sensors.errors import SourceError
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene
from tests.sensors.samples import contents, wait_until

MODE = "NFOV_2X2BINNED"
PLAN = "--gestures", "flap,stir", "--person", "Anna", "--repeats", 1, "--natural", 2
BYTES_PER_S = 320 * 288 * 2 * 30
HALT_IN_THE_SECOND_TAKE = """
import itertools, sys, time
from sensors.virtual.stage import Stage
def frames(stage, endless=Stage.frames):
    yield from itertools.islice(endless(stage), round(14.5 * 30))
    print("Halted", file=sys.stderr, flush=True)
    time.sleep(600)
Stage.frames = frames
"""


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(guide, "STEP_BACK_S", 1.2)
    monkeypatch.setattr(guide, "COUNTDOWN_S", 1.0)
    yield tmp_path / "session.mkv"
    for recording in tmp_path.glob("*.mkv"):  # pytest keeps its folders, and these are large
        recording.unlink()


@pytest.fixture
def scene(monkeypatch):
    """The virtual Kinect that the next command opens."""
    scene = open_scene("gestures", MODE, fps=15)
    monkeypatch.setattr(catalog, "open_source", lambda *_: scene)
    return scene


@contextmanager
def program(*arguments, prelude=""):
    script = f"{prelude}\nfrom app.cli.main import main; main()"
    command = [sys.executable, "-B", "-c", script, "record", "virtual", "--mode", MODE, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, words):
    assert any(line.startswith(words) for line in process.stderr)


def takes_of(path):
    (session,) = find_sessions([path])
    return [span for span in session.spans if span.label != IGNORE]


def check_nothing_is_lost(path, read_with_sdk):
    """One take was finished, and the second was under way."""
    with Recording(path) as recording:
        ours = [hashlib.sha256(frame.depth_mm).hexdigest() for frame in recording.frames()]
        *_, take, rest = read_labels(labels_path(path), recording.duration_s)
        assert takes_of(path) == [take]
        assert (rest.label, rest.start_s) == (IGNORE, take.end_s)
        assert rest.end_s == pytest.approx(recording.duration_s, abs=0.001)
    assert 0 <= path.stat().st_size / (BYTES_PER_S / 30) - len(ours) < 1.5
    assert read_with_sdk(path)[0]["hashes"] == ours


def test_the_virtual_performer_follows_the_prompts_and_each_label_holds_its_gesture(kinesic, out, scene):
    done = kinesic("record", "virtual", out, *PLAN)
    assert (done.code, done.out) == (0, "")
    assert "Takes: 2 of 2" in done.err
    assert "disk for" in done.err
    takes = takes_of(out)
    assert sorted(take.label for take in takes) == ["flap", "stir"]
    for take, act in zip(takes, scene.acts, strict=True):
        assert (take.label, take.person) == (act.label, "anna")
        assert act.start_s - 1 < take.start_s < act.start_s < act.end_s < take.end_s < act.end_s + 1
    assert read_labels(labels_path(out))[-1] == takes[-1]
    assert Recording(out).duration_s > takes[-1].end_s + 3
    assert "is complete" in kinesic("record", "virtual", out, "--resume").err


def test_two_people_record_an_interaction(kinesic, out):
    plan = "--gestures", "handshake", "--pair", "--person", "1", "--repeats", 1, "--natural", 0
    assert kinesic("record", "virtual:interactions", out, *plan).code == 0
    (take,) = takes_of(out)
    assert 2 < take.end_s - take.start_s < 9


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_killed_session_opens_and_resumes(kinesic, out, read_with_sdk):
    with program(out, *PLAN, prelude=HALT_IN_THE_SECOND_TAKE) as process:
        read_until(process, "Halted")
        wait_until(lambda: takes_of(out))
    assert not Recording(out).complete
    check_nothing_is_lost(out, read_with_sdk)
    before = out.stat().st_mtime_ns, labels_path(out).read_bytes()
    assert kinesic("record", "virtual", out, "--mode", MODE, "--resume").code == 0
    made = Counter(span.label for session in find_sessions([out.parent]) for span in session.spans)
    assert (made["flap"], made["stir"]) == (1, 1)
    assert (out.stat().st_mtime_ns, labels_path(out).read_bytes()) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_disk_that_fills_in_mid_frame_costs_no_finished_take(out, read_with_sdk):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({round(14.5 * BYTES_PER_S)},) * 2)"
    with program(out, *PLAN, prelude=limit) as process:
        message = process.communicate()[1].splitlines()[-1]
    assert process.returncode == 1
    assert "free disk space" in message
    assert "--resume" in message
    check_nothing_is_lost(out, read_with_sdk)


def test_a_disk_that_is_nearly_full_stops_the_session_whole(kinesic, out, scene, monkeypatch, read_with_sdk):
    usage = shutil.disk_usage(out.parent)

    def shrinking(_folder):
        return usage._replace(free=10**6 if out.exists() and takes_of(out) else 10**10)

    monkeypatch.setattr(shutil, "disk_usage", shrinking)
    done = kinesic("record", "virtual", out, *PLAN)
    assert done.code == 1
    assert "almost full" in done.err
    assert Recording(out).complete
    check_nothing_is_lost(out, read_with_sdk)


def test_an_unplugged_camera_ends_the_session_whole(kinesic, out, scene, monkeypatch, read_with_sdk):
    def frames(_):
        for frame in scene.stage.frames():
            if len(scene.acts) == 2 and frame.timestamp_us / 1e6 > scene.acts[1].start_s:
                raise SourceError("The camera was unplugged.")
            yield frame

    monkeypatch.setattr(type(scene), "frames", frames)
    done = kinesic("record", "azure", out, *PLAN)
    assert done.code == 1
    assert done.err.splitlines()[-1].startswith("The camera was unplugged. Saved 1 take")
    assert Recording(out).complete
    check_nothing_is_lost(out, read_with_sdk)


def test_a_slow_disk_gives_counted_drops_and_the_take_again(kinesic, out, scene, monkeypatch, read_with_sdk):
    """The disk stands still during the first take, while the camera does not wait."""
    delivered, held, write, follow = [], [], RecordingWriter.write, guided.Terminal._follow
    followed = threading.Semaphore(0)

    def stalling(writer, frame):
        while len(scene.acts) == 1 and delivered[-1] < scene.acts[0].end_s:
            time.sleep(0.002)
        write(writer, frame)

    def watched(terminal, frame):
        recorder = terminal._studio.recorder
        if recorder.recording:
            delivered.append(frame.timestamp_us / 1e6)
            held.append(len(delivered) - recorder.written - recorder.dropped)
        follow(terminal, frame)
        followed.release()

    def in_step_with_the_guide(_):
        for frame in scene.stage.frames():
            yield frame
            assert followed.acquire(timeout=120)

    monkeypatch.setattr(type(scene), "live", True)
    monkeypatch.setattr(recorder_module, "MAX_QUEUED_FRAMES", 10)
    monkeypatch.setattr(RecordingWriter, "write", stalling)
    monkeypatch.setattr(guided.Terminal, "_follow", watched)
    monkeypatch.setattr(type(scene), "frames", in_step_with_the_guide)
    done = kinesic("record", "azure", out, *PLAN)
    assert done.code == 0
    assert max(held) <= 11
    assert "lost too many frames" in done.err
    dropped = len(delivered) - len(Recording(out))
    assert dropped > 15
    assert f"{dropped} frames were dropped" in done.err
    assert [take.label for take in takes_of(out)] == [act.label for act in scene.acts[-2:]]
    assert len(read_with_sdk(out)[0]["hashes"]) == len(Recording(out))


def test_a_slow_people_finder_costs_no_frame_of_a_camera(kinesic, out, scene, monkeypatch):
    over = threading.Event()

    def twelve_frames(_):
        yield from itertools.islice(scene.stage.frames(), 12)
        over.set()

    def stuck(watcher, frame):
        assert over.wait(30), "the camera waited for the finder"

    monkeypatch.setattr(type(scene), "live", True)
    monkeypatch.setattr(type(scene), "frames", twelve_frames)
    monkeypatch.setattr(guided.BodyWatcher, "push", stuck)
    assert kinesic("record", "azure", out, *PLAN).code == 0
    assert len(Recording(out)) == 12


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_in_free_mode_a_number_labels_a_take_and_enter_drops_it(out):
    with program(out, "--gestures", "flap,stir", "--person", "1", "--free") as process:
        read_until(process, "PRESS A NUMBER")
        for typed, answer in (("1", "Got it"), ("", "That take is dropped"), ("2", "Got it")):
            print(typed, file=process.stdin, flush=True)
            read_until(process, answer)
        process.terminate()
        assert process.wait() == 0
    assert [span.label for span in read_labels(labels_path(out))] == [IGNORE, "stir"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--gestures", "flap"], "person is not named"),
        (["--gestures", "dance", "--person", "1"], "cannot make dance"),
        (["--repeats", "3"], "--gestures"),
        (["--resume"], "nothing to resume"),
        (["--resume", "--person", "1"], "Omit"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(kinesic, out, arguments, message):
    done = kinesic("record", "virtual", out, *arguments)
    (line,) = done.err.splitlines()
    assert (done.code, message in line) == (1, True)
    assert not list(out.parent.iterdir())


def test_labels_left_from_another_recording_are_not_replaced_unasked(kinesic, out):
    labels_path(out).write_text("mine")
    assert "--force" in kinesic("record", "virtual", out, *PLAN).err
    assert labels_path(out).read_text() == "mine"


def test_a_session_converts_both_ways_without_loss(kinesic, session, read_with_sdk):
    small, back = session.with_name("small.mkv"), session.with_name("back.mkv")
    assert kinesic("convert", session, small).code == kinesic("convert", small, back).code == 0
    assert small.stat().st_size < session.stat().st_size / 2
    assert [Recording(path).compact for path in (small, back)] == [True, False]
    assert contents(Recording(back).frames()) == contents(Recording(session).frames())
    assert labels_path(back).read_bytes() == labels_path(session).read_bytes()
    assert "--force" in kinesic("convert", session, small).err
    assert "being read" in kinesic("convert", session, session, "--force").err
    first, again = read_with_sdk(session, back)
    assert first == again


def test_predictions_fill_unlabelled_time(kinesic, out, session, eager_model, waves_each_second):
    labels_path(session).write_text("start,end,label,person\n0.0,1.5,clap,anna\n")
    done = kinesic("label", session, "--model", eager_model, "--person", "Ben")
    first, *added = takes_of(session)
    assert (done.code, first.label) == (0, "clap")
    assert {(span.label, span.person) for span in added} == {("wave", "ben")}
    assert "Added 0 of" in kinesic("label", session, "--model", eager_model, "--person", "Ben").err
