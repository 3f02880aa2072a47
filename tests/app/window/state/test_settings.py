import pytest

from app.window.state.settings import load_sensitivity, save_sensitivity
from recognizer.errors import DataError


@pytest.mark.parametrize(
    "text", ["", "[]", '{"version": 1, "sensitivity": NaN}', '{"version": 1, "sensitivity": "a"}']
)
def test_damaged_settings_give_a_message_and_can_be_written_afresh(tmp_path, text):
    assert load_sensitivity(0.5) == 0.5
    save_sensitivity(0.25)
    (path,) = tmp_path.rglob("window.json")
    path.write_text(text)
    with pytest.raises(DataError, match="damaged"):
        load_sensitivity(0.5)
    save_sensitivity(0.75)
    assert load_sensitivity(0.5) == 0.75


def test_newer_settings_are_refused(tmp_path):
    save_sensitivity(0.25)
    (path,) = tmp_path.rglob("window.json")
    path.write_text('{"version": 2}')
    with pytest.raises(DataError, match="newer"):
        load_sensitivity(0.5)
