import os
import sys
from fnmatch import fnmatch
from importlib.resources import files
from re import findall

import pytest

from app.cli.doctor import doctor
from app.doctor import checks
from sensors.catalog import CAMERAS
from sensors.devices import camera, usb
from sensors.devices.camera import Camera
from sensors.devices.usb import UsbDevice
from tests.sensors.samples import make_frames


class StandIn(Camera):
    kind, title, module, driver, usb_ids = "test", "Test camera", "json", "libtest", ()
    devices = 1
    free = True

    @classmethod
    def count(cls):
        cls.binding()
        return cls.devices

    def frames(self):
        if not self.free:
            raise self._busy()
        yield from make_frames(1)


def plug_in(monkeypatch, *devices):
    for module in (checks, camera):
        monkeypatch.setattr(module, "find_usb", lambda ids: list(devices))


@pytest.mark.parametrize(
    ("facts", "plugged", "state", "words"),
    [
        ({"module": "absent"}, [], "--", "pip install"),
        ({"module": "absent"}, [UsbDevice(True, True)], "FIX", "Install libtest"),
        ({"devices": 0}, [], "--", "power supply"),
        ({"free": False}, [UsbDevice(True, True)], "FIX", "Another program"),
        ({"free": False}, [UsbDevice(False, True)], "FIX", "udev"),
        ({}, [UsbDevice(True, True)], "ok", "64x48"),
    ],
)
def test_a_camera_is_followed_as_far_as_it_works(monkeypatch, facts, plugged, state, words):
    plug_in(monkeypatch, *plugged)
    finding = checks.check_camera(type("Case", (StandIn,), facts))
    assert finding.state == state
    assert words in finding.detail + finding.fix


def test_the_udev_rule_is_judged_by_permission_first(monkeypatch, tmp_path):
    monkeypatch.setattr(checks, "RULE_FOLDERS", [tmp_path])
    plug_in(monkeypatch)
    assert checks.check_udev_rule().state == "--"
    (tmp_path / usb.UDEV_RULE).touch()
    assert checks.check_udev_rule().state == "ok"
    plug_in(monkeypatch, UsbDevice(permitted=False, usb3=True))
    assert checks.check_udev_rule().state == "FIX"


def test_the_udev_rule_covers_every_camera():
    rule = (files("resources") / usb.UDEV_RULE).read_text()
    lines = findall(r'idVendor}=="(\w+)", ATTR{idProduct}=="(.+?)"', rule)
    patterns = [f"{vendor}:{product}" for vendor, products in lines for product in products.split("|")]
    for usb_id in (usb_id for each in CAMERAS for usb_id in each.usb_ids):
        assert any(fnmatch(usb_id, pattern) for pattern in patterns), usb_id


@pytest.mark.skipif("DISPLAY" not in os.environ, reason="needs a display")
def test_opengl_is_found_and_a_qt_that_aborts_is_survived(monkeypatch):
    assert float(checks.check_opengl().detail.partition(",")[0]) >= 2.1
    monkeypatch.setenv("QT_QPA_PLATFORM", "nonexistent")
    finding = checks.check_opengl()
    assert finding.state == "FIX"
    assert "nonexistent" in finding.detail


def test_a_broken_installation_still_gets_a_whole_report(monkeypatch, capsys):
    for name in ("torch", "models.model_file", *(each.module for each in CAMERAS)):
        monkeypatch.setitem(sys.modules, name, None)
    doctor()
    report = capsys.readouterr().out
    for subject in ("Azure Kinect:", "Kinect v1:", "Kinect v2:", "OpenGL:", "FIX  GPU:", "FIX  Next: see to"):
        assert subject in report
