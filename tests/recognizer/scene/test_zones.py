import json
import math

import numpy as np
import platformdirs
import pytest

from recognizer.errors import DataError
from recognizer.scene.zones import Zone, load_zones, save_zones, zones_path

ZONES = (Zone("kiosk", -1, 1, 1.5, 3), Zone('玄関 "<b>"', np.float32(0.5), 2, 0, 4))


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_config_path", lambda *_, **__: tmp_path / "settings")
    return tmp_path / "settings"


def test_zones_are_remembered_for_each_camera(settings):
    save_zones("file:../../C:\\a b.mkv", ZONES)
    save_zones("azure:1", ZONES[:1])
    assert load_zones("file:../../C:\\a b.mkv") == ZONES
    assert load_zones("azure:1") == ZONES[:1]
    assert load_zones("azure:2") == ()
    assert len(list((settings / "zones").iterdir())) == 2
    save_zones("azure:1", [])
    assert load_zones("azure:1") == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_read(encoding):
    save_zones("camera", ZONES)
    path = zones_path("camera")
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert load_zones("camera") == ZONES


def stored(**changes):
    zone = {"name": "a", "x_min": 0, "x_max": 1, "z_min": 0, "z_max": 1}
    return json.dumps({"version": 1, "zones": [zone | changes]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "shapes": []}', "newer Kinesic"),
        *((text, "Repair or delete") for text in ("", "[]", stored()[:-9], "[" * 100_000, " " * 2_000_000)),
        *(
            (stored(**c), "Repair or delete")
            for c in ({"x_min": 2}, {"z_max": math.nan}, {"x_min": "0"}, {"name": 1}, {"x_max": True})
        ),
        (stored(z_max=3000), "z_max of zone 1 must be a number of metres"),
        *((stored(name=name), "empty, or holds a control character") for name in (" ", "\x1b[32ma")),
        (stored(xmin=0), "zone 1 must have .*x_min"),
        (json.dumps({"version": 1, "zones": json.loads(stored())["zones"] * 33}), "at most 32"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_file_that_cannot_be_used_is_reported_and_never_replaced(text, message):
    save_zones("camera", ZONES)
    zones_path("camera").write_text(text)
    for use in (lambda: load_zones("camera"), lambda: save_zones("camera", ZONES)):
        with pytest.raises(DataError, match=message):
            use()
    assert zones_path("camera").read_text() == text


def test_a_zone_that_could_not_be_read_back_is_not_saved():
    save_zones("camera", ZONES)
    with pytest.raises(DataError, match="not saved"):
        save_zones("camera", [Zone("a", 0, math.inf, 0, 1)])
    assert load_zones("camera") == ZONES
