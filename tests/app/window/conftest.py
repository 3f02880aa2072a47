import os
import sys
import threading
import time

import numpy as np
import platformdirs
import pytest
import torch

import sensors.thread
from app.window.state.workspace import Workspace
from recognizer.sessions.guided import guide
from recognizer.stream.worker import InferenceWorker
from sensors import catalog
from sensors.virtual import scenes


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    """No real camera, settings, videos or screen saver is touched, and no thread is left behind."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "yes")
    monkeypatch.setattr(platformdirs, "user_config_path", lambda name, **_: tmp_path / "config" / name)
    monkeypatch.setattr(platformdirs, "user_videos_path", lambda: tmp_path / "videos")
    monkeypatch.setattr(catalog, "CAMERAS", ())
    before, torch_threads = set(threading.enumerate()), torch.get_num_threads()
    yield
    torch.set_num_threads(torch_threads)
    assert not set(threading.enumerate()) - before


@pytest.fixture(scope="session")
def display():
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        pytest.skip("there is no display: use `make test`, or xvfb-run")


@pytest.fixture(scope="session")
def qapp(display):
    from app.window.launch import start_qt

    return start_qt()


@pytest.fixture
def wait(qtbot):
    """Runs the event loop until a condition holds. A cold numba cache can take most of the time allowed."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.fixture
def open_window(qtbot, eager_model, own_machine):
    from app.window.main_window import MainWindow

    windows = []

    def open_window(source, model=eager_model):
        window = MainWindow(Workspace(source and str(source), str(model)))
        windows.append(window)
        window.setGeometry(0, 0, 1000, 640)
        with qtbot.waitActive(window, timeout=30_000):
            window.show()
            window.activateWindow()
        assert window.stage.isValid()
        return window

    yield open_window
    for window in windows:
        window.close()
        window.workspace.close()
        window.deleteLater()


@pytest.fixture(scope="session")
def pixels_of():
    """Where the 3D view shows some shade of a colour, as (height, width) booleans."""

    def pixels_of(window, rgb):
        image = window.stage.grabFramebuffer()
        image.convertTo(image.Format.Format_RGBX8888)
        seen = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3] / 255
        brightness = np.linalg.norm(seen, axis=-1)
        return (brightness > 0.3) & (seen @ rgb > 0.995 * brightness * np.linalg.norm(rgb))

    return pixels_of


@pytest.fixture
def brisk(monkeypatch, tmp_path):
    """Short countdowns, and a virtual Kinect at 15 frames/s that waits for the recogniser."""
    workers, start = [], InferenceWorker.start

    def starting(worker):
        workers.append(worker)
        start(worker)

    def patiently(frames, stop):
        for frame in frames:
            yield frame
            deadline_s = time.monotonic() + 1
            while not stop.wait(0.03) and time.monotonic() < deadline_s:
                if workers and workers[-1].frame and workers[-1].frame.timestamp_us == frame.timestamp_us:
                    break

    open_scene = scenes.open_scene
    monkeypatch.setattr(InferenceWorker, "start", starting)
    monkeypatch.setattr(sensors.thread, "paced", patiently)
    monkeypatch.setattr(scenes, "open_scene", lambda *named, seed: open_scene(*named, seed=seed, fps=15))
    monkeypatch.setattr(guide, "STEP_BACK_S", 1.2)
    monkeypatch.setattr(guide, "COUNTDOWN_S", 1.5)
    yield
    for recording in tmp_path.rglob("*.mkv"):  # pytest keeps its folders, and these are large
        recording.unlink()
