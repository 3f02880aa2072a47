import shutil
import sys
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.cli.main import main
from recognizer.sessions.labels import Span, labels_path, write_labels
from recognizer.stream.events import Trigger
from sensors import catalog
from sensors.errors import SourceError
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene
from tests.app.receivers import FocusedWindow, OscReceiver, own_x_server


@pytest.fixture
def osc():
    with closing(OscReceiver()) as receiver:
        yield receiver


@pytest.fixture(scope="session")
def x_server():
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        pytest.skip("key presses are tested on Xvfb")
    with own_x_server() as display_name:
        yield display_name


@pytest.fixture
def focused(x_server, monkeypatch):
    """Another program's window, on the display where keys are pressed."""
    monkeypatch.setenv("DISPLAY", x_server)
    with closing(FocusedWindow(x_server)) as window:
        yield window


@pytest.fixture
def kinesic(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["kinesic", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return SimpleNamespace(code=leaving.value.code, **capsys.readouterr()._asdict())

    return call


@pytest.fixture(scope="session")
def eager_model(tmp_path_factory):
    """An untrained model that names one gesture of anybody it watches, but not at the lowest sensitivity."""
    import torch

    from models.gesture_cnn import GestureDesign
    from models.model_file import Model, save_model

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
    stage = open_scene("gestures", "NFOV_2X2BINNED").stage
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


@pytest.fixture
def waves_each_second(monkeypatch):
    """Any model names its first gesture at every 15th step for which it watches somebody."""

    def update(self, _scores, _threshold):
        self.steps = getattr(self, "steps", 0) + 1
        return None if self.steps % 15 else 0

    monkeypatch.setattr(Trigger, "update", update)
