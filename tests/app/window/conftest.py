import os
import sys
import threading

import numpy as np
import platformdirs
import pytest
import torch

from app.window.state.workspace import Workspace
from sensors import catalog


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
