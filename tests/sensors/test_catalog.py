import sys

import pytest

from sensors.catalog import CAMERAS, list_sensors, open_source
from sensors.errors import SourceError
from tests.sensors.samples import make_frames, write


@pytest.fixture(autouse=True)
def no_bindings(monkeypatch):
    for camera in CAMERAS:
        monkeypatch.setitem(sys.modules, camera.module, None)


def test_a_file_may_have_a_sensors_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "azure.mkv", make_frames(2))
    assert len(open_source("azure.mkv")) == 2


def test_the_virtual_kinect_takes_a_scene_and_a_mode():
    assert next(open_source("virtual:empty", "nfov_2x2binned").frames()).depth_mm.shape == (288, 320)


def test_with_no_drivers_only_virtual_scenes_are_listed():
    specs = [entry.spec for entry in list_sensors()]
    assert specs[0] == "virtual:gestures"
    assert all(spec.startswith("virtual:") for spec in specs)


@pytest.mark.parametrize("kind", ["azure", "kinect1", "kinect2"])
def test_a_missing_binding_names_its_extra(kind):
    source = open_source(kind)
    with pytest.raises(SourceError, match=rf"not installed.*pip install.*\[{kind}\]"):
        next(source.frames())


def test_a_binding_that_cannot_load_gives_its_reason(tmp_path, monkeypatch):
    (tmp_path / "pyk4a.py").write_text("raise ImportError('Make sure libk4a.so can be found.')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pyk4a")
    with pytest.raises(SourceError, match=r"cannot be loaded.*libk4a\.so.*Sensor SDK"):
        next(open_source("azure").frames())


@pytest.mark.parametrize(
    ("spec", "mode", "message"),
    [
        ("", None, "azure"),
        ("kinect", None, "kinect1, kinect2"),
        ("azure:-1", None, "no source"),
        ("azure:²", None, "no source"),
        ("kinect1:1", None, "no source"),
        ("virtual:moon", None, "gestures"),
        ("azure", "PASSIVE_IR", "NFOV_UNBINNED"),
        ("kinect2", "NFOV_UNBINNED", "no modes"),
        ("gone.mkv", None, r"gone\.mkv"),
    ],
)
def test_a_wrong_source_says_what_is_right(spec, mode, message):
    with pytest.raises(SourceError, match=message):
        open_source(spec, mode)
