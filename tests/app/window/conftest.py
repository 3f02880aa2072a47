import os
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import platformdirs
import pytest
import torch

from app.window.state.workspace import Workspace
from models.gesture_cnn import GestureDesign
from models.model_file import Model, save_model
from recognizer.sessions.labels import Span, labels_path, write_labels
from sensors import catalog
from sensors.errors import SourceError
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene

SMALL_MODE = "NFOV_2X2BINNED"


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


@pytest.fixture(scope="session")
def eager_model(tmp_path_factory):
    """An untrained model that names one gesture of anybody it watches, but not at the lowest sensitivity."""
    torch.manual_seed(0)
    design, labels = GestureDesign(), ("wave", "clap", "<b>own</b> & sign")
    path = tmp_path_factory.mktemp("model") / "eager.kinesic"
    save_model(
        Model(design, design.build(len(labels)), labels, 15, 0.2, {"notice": "<i>Untrained</i>"}), path
    )
    return path


@pytest.fixture(scope="session")
def frames():
    """Three seconds of the virtual performer."""
    stage = open_scene("gestures", SMALL_MODE).stage
    return [stage.frame_at(number / 30) for number in range(90)]


@pytest.fixture
def session(frames, tmp_path):
    path = tmp_path / "take.mkv"
    with RecordingWriter(path, frames[0].calibration, 30, camera_id="studio") as writer:
        for frame in frames:
            writer.write(frame)
    write_labels(labels_path(path), [Span(1.0, 2.0, "wave", "1")])
    return path


@pytest.fixture
def camera(frames, monkeypatch):
    """A plugged-in camera that, like an Azure Kinect, tells its serial number only once it runs."""

    class Camera:
        kind, title, name, modes, numbered = "azure", "Test camera", "Test camera", ("NEAR", "FAR"), True
        fps, live, plugged_in, camera_id = 30.0, True, True, "unknown"

        def __init__(self, _number, mode):
            self.mode = mode

        @classmethod
        def count(cls):
            return int(cls.plugged_in)

        def frames(self):
            number = 0
            while Camera.plugged_in:
                self.camera_id = "serial-1"
                yield replace(frames[number % len(frames)], timestamp_us=number * 33_333)
                number += 1
                time.sleep(1 / 30)
            raise SourceError("The <i>camera</i> was unplugged. Plug it in again.")

    monkeypatch.setattr(catalog, "CAMERAS", (Camera,))
    return Camera
