import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE

import pytest

from sensors.mkv.reader import Recording

KINESIC = [sys.executable, "-c", "from app.cli.main import main; main()"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about X displays and POSIX signals")

# Says when the first cloud is up and whether torch had been imported by then, and starts a recording.
# The model never loads, as if torch's import took for ever.
WATCHED = """
import sys, threading
from app.cli.entry import start
from app.window.panels.stage import Stage
from app.window.state import workspace
workspace._FIRST_CLOUD_S = 200
workspace.Workspace._load_model = lambda *_: threading.Event().wait()
paint = Stage.paintGL
def watched_paint(stage):
    paint(stage)
    live = stage._workspace.live
    if stage.picture and not stage._workspace.cloud_shown.is_set():
        print("cloud", "torch" in sys.modules, stage.window().isFullScreen(), flush=True)
        live.toggle_recording()
    elif live and live.recorder and live.recorder.written > 2:
        print(live.recorder.path, flush=True)
Stage.paintGL = watched_paint
start()
"""
# Says when it imports this module, and never finishes that.
STALLED = """
import sys, time
class Stall:
    def find_spec(self, name, *_):
        if name == {!r}:
            print("stalled", flush=True)
            while True:
                time.sleep(0.05)
sys.meta_path.insert(0, Stall())
from app.cli.entry import start
start()
"""


def failure(*arguments, environment=None):
    done = subprocess.run(
        [*KINESIC, *arguments], env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    return message


@contextmanager
def running(script, *arguments, home):
    environment = os.environ | {"XDG_VIDEOS_DIR": str(home), "WAKEPY_FAKE_SUCCESS": "yes"}
    command = [sys.executable, "-c", script, *arguments]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def interrupted(process):
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=200)[1]
    return process.returncode


def test_a_bad_file_is_one_message_and_no_window(tmp_path):
    (tmp_path / "empty.mkv").touch()
    assert "empty.mkv" in failure(str(tmp_path / "empty.mkv"))


@linux_only
def test_without_a_display_it_says_so(session, tmp_path):
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    assert "no display" in failure(str(session), environment=environment | {"XDG_RUNTIME_DIR": str(tmp_path)})


@linux_only
def test_without_opengl_it_says_so(session, display):
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "QT_XCB_GL_INTEGRATION": "none"}
    assert "needs OpenGL" in failure(str(session), environment=environment)


@linux_only
def test_a_kiosk_shows_a_cloud_without_torch_and_ctrl_c_waits_only_for_the_recording(display, tmp_path):
    with running(WATCHED, "virtual", "--fullscreen", home=tmp_path) as process:
        assert process.stdout.readline() == "cloud False True\n"
        path = process.stdout.readline().strip()
        assert interrupted(process) == 0
    with Recording(path) as recording:
        assert recording.complete
        assert len(recording) > 2
    recording.path.unlink()


@linux_only
@pytest.mark.parametrize(("module", "status"), [("typer", 130), ("OpenGL", 0)])
def test_ctrl_c_ends_the_start_up_at_once(module, status, session, tmp_path):
    with running(STALLED.format(module), str(session), home=tmp_path) as process:
        assert process.stdout.readline() == "stalled\n"
        assert interrupted(process) == status


def test_all_of_torch_can_load_beside_opengl(display):
    script = """
from app.window.launch import start_qt
application = start_qt()
from pyqtgraph.opengl import GLViewWidget
view = GLViewWidget()
view.show()
application.processEvents()
import torch._dynamo
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
