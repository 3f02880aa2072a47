import os
import sys
import threading

import numpy as np
import platformdirs
import pytest
import torch

import sensors.thread
from app.window.state.workspace import Workspace
from recognizer.sessions.guided import guide
from recognizer.stream.worker import InferenceWorker
from sensors import catalog
from sensors.ring import RingBuffer
from sensors.thread import SensorThread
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


@pytest.fixture(autouse=True)
def patient_sensor(monkeypatch):
    """A sensor waits for the recogniser, which so sees the same frames however loaded the machine is."""
    start, wait_newer, deliver = InferenceWorker.start, RingBuffer.wait_newer, SensorThread._deliver

    def starting(worker):
        worker._ring.reader = worker._thread
        start(worker)

    def waiting(ring, count, timeout_s):
        if threading.current_thread() is getattr(ring, "reader", None):
            ring.read = count
        return wait_newer(ring, count, timeout_s)

    def delivering(sensor, frame):
        deliver(sensor, frame)
        ring = sensor._ring
        while hasattr(ring, "reader") and ring.reader.is_alive() and getattr(ring, "read", 0) < ring._count:
            if sensor._stop.wait(0.003):
                break

    monkeypatch.setattr(InferenceWorker, "start", starting)
    monkeypatch.setattr(RingBuffer, "wait_newer", waiting)
    monkeypatch.setattr(SensorThread, "_deliver", delivering)
    for limit in ("STUCK_S", "STUCK_STARTING_S"):
        monkeypatch.setattr(sensors.thread, limit, 300)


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
def brisk(monkeypatch, tmp_path, qapp):
    """Short countdowns, and a virtual Kinect at 15 frames/s, played fast but never far ahead of the view."""
    from app.window.main_window import MainWindow

    refreshed, refresh = threading.Event(), MainWindow.refresh

    def briskly(frames, stop):
        for number, frame in enumerate(frames):
            yield frame
            if number % 4 == 0:
                while not (refreshed.wait(0.05) or stop.is_set()):
                    pass
                refreshed.clear()
            stop.wait(0.02)

    open_scene = scenes.open_scene
    monkeypatch.setattr(MainWindow, "refresh", lambda window: refresh(window) or refreshed.set())
    monkeypatch.setattr(sensors.thread, "paced", briskly)
    monkeypatch.setattr(scenes, "open_scene", lambda *named, seed: open_scene(*named, seed=seed, fps=15))
    monkeypatch.setattr(guide, "STEP_BACK_S", 1.2)
    monkeypatch.setattr(guide, "COUNTDOWN_S", 1.5)
    yield
    for recording in tmp_path.rglob("*.mkv"):  # pytest keeps its folders, and these are large
        recording.unlink()
