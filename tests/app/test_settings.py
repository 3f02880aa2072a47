import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from app.settings import Settings, load_settings, settings_path, update_settings
from recognizer.errors import DataError
from tests.formats.meant import MEANT

VERSION_1 = Path(__file__).parents[1] / "formats" / "files" / "v1-settings.json"


@pytest.fixture
def path():
    settings_path().parent.mkdir(parents=True)
    return Path(shutil.copy(VERSION_1, settings_path()))


def test_nothing_is_on_and_nothing_is_written_at_first():
    assert (load_settings().outputs, load_settings().everyone) == ({}, False)
    assert not settings_path().parent.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_an_editor_saved_it(path, encoding):
    text = json.dumps(json.loads(path.read_bytes()), ensure_ascii=False, indent="\t")
    path.write_text(text, encoding, newline="\r\n")
    assert load_settings() == MEANT


def test_a_change_keeps_the_rest(path):
    update_settings(sensitivity=1.0)
    assert load_settings() == MEANT.model_copy(update={"sensitivity": 1.0})
    assert {file.name for file in path.parent.iterdir()} <= {"settings.json", "settings.lock"}
    assert "おいで" in path.read_text("utf-8")


def test_changes_made_at_once_are_all_kept():
    changes = [{"sensitivity": 0.25}, {"everyone": True}, {"spots": MEANT.spots}, {"outputs": MEANT.outputs}]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda change: update_settings(**change), changes))
    assert load_settings() == MEANT


def test_a_second_damaged_file_does_not_replace_the_first(path):
    for text in ("first", "second"):
        path.write_text(text)
        update_settings(everyone=True)
    assert sorted(file.read_text() for file in path.parent.glob("*damaged*")) == ["first", "second"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "line 1"),
        ("[]", "no version"),
        ("[" * 100_000, "too deeply"),
        (" " * 1_000_001, "too large"),
        ('{"version": 1, "sensitivity": NaN}', "sensitivity"),
        ('{"version": 1, "sensitivty": 0.1}', "sensitivty"),
        ('{"version": 1, "everyone": "no"}', "everyone"),
        ('{"version": 1, "everyone": false, "everyone": true}', "everyone' is given twice"),
        ('{"version": 1, "spots": {"a": {"width_m": 0}}}', "spots.a"),
        ('{"version": 1, "spots": {"a": {"x": 1}}}', "spots.a.x"),
    ],
    ids=range(10),
)
def test_damage_is_named_and_the_file_is_kept_aside_when_a_setting_changes(path, text, fault):
    path.write_text(text)
    with pytest.raises(DataError, match=f"damaged .*{fault}"):
        load_settings()
    update_settings(sensitivity=0.75)
    assert load_settings() == Settings(sensitivity=0.75)
    assert path.with_name("settings.damaged.json").read_text() == text


def test_a_newer_file_is_neither_read_nor_replaced(path):
    path.write_text('{"version": 2, "novel": 1}')
    for attempt in (load_settings, lambda: update_settings(sensitivity=0.1)):
        with pytest.raises(DataError, match="newer"):
            attempt()
    assert "novel" in path.read_text()
