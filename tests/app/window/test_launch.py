import os
import signal
import subprocess
import sys

import pytest

KINESIC = [sys.executable, "-c", "from app.cli.main import main; main()"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about X displays and POSIX signals")

# Says when the first cloud is up and whether torch had been imported by then, and at the end what still runs.
WATCHED = """
import atexit, sys, threading
from app.cli.main import main
from app.window.panels.stage import Stage
from app.window.state import workspace
workspace._FIRST_CLOUD_S = 200
paint = Stage.paintGL
def watched_paint(stage):
    paint(stage)
    if stage.picture and not stage._workspace.cloud_shown.is_set():
        print("cloud", "torch" in sys.modules, flush=True)
Stage.paintGL = watched_paint
atexit.register(lambda: print(*(thread.name for thread in threading.enumerate())))
main()
"""


def failure(*arguments, environment=None):
    done = subprocess.run(
        [*KINESIC, *arguments], env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    return message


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
def test_the_first_cloud_needs_no_torch_and_ctrl_c_ends_cleanly(display, eager_model):
    command = [sys.executable, "-c", WATCHED, "virtual", "--model", str(eager_model)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "cloud False\n"
            process.send_signal(signal.SIGINT)
            threads, errors = process.communicate(timeout=200)
        finally:
            process.kill()
    assert (process.returncode, threads.splitlines()[-1]) == (0, "MainThread")
    assert "Traceback" not in errors
