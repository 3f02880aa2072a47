import subprocess
import sys

import pytest

from app.outputs.keys import KEYS, KeysOutput
from app.outputs.output import OutputError
from tests.app.receivers import event
from tests.sensors.samples import wait_until

# In a process of its own, since pynput ties itself to the display that it finds on import.
THROUGH_PYNPUT = """
from pynput.keyboard import Key
from app.outputs.keys import MODIFIERS, NAMED_KEYS, pynput_keyboard
assert {name: Key[name].value.vk for name in MODIFIERS | NAMED_KEYS} == MODIFIERS | NAMED_KEYS
with pynput_keyboard() as press:
    press(["ctrl", "f5"])
    press(["b"])
"""


def press(mapping, *labels):
    with KeysOutput({"key": mapping}).connect(print) as send:
        for label in labels:
            send(event(label))


def test_a_mapped_gesture_presses_and_releases_its_keys_in_the_focused_window(focused):
    press(["swipe_left=right", "=1+1 = Ctrl + Shift + B"], "swipe_left", "unmapped", "=1+1")
    assert focused.strokes() == [
        "+Right",
        "-Right",
        "+Control_L",
        "+Shift_L",
        "+b",
        "-b",
        "-Shift_L",
        "-Control_L",
    ]


def test_every_key_arrives_as_a_different_one(focused):
    press([f"{key}={key}" for key in KEYS], *KEYS)
    assert len(focused.strokes()) == len(set(focused.strokes())) == 2 * len(KEYS)


def test_a_change_of_layout_is_followed_and_a_missing_key_leaves_none_held(focused):
    display = focused.display
    code = display.keysym_to_keycode(ord("1"))
    usual = display.get_keyboard_mapping(code, 1)
    with KeysOutput({"key": ["one=1", "chord=ctrl+1"]}).connect(print) as send:
        send(event("one"))
        try:
            display.change_keyboard_mapping(code, [(ord("&"), ord("1"))])  # as on a French keyboard
            display.sync()
            send(event("one"))
            display.change_keyboard_mapping(code, [(ord("&"), ord("&"))])
            display.sync()
            with pytest.raises(OutputError, match="no key 1"):
                send(event("chord"))
        finally:
            display.change_keyboard_mapping(code, usual)
    assert focused.strokes() == ["+1", "-1", "+Shift_L", "+1", "-1", "-Shift_L"]


def test_the_keyboard_for_windows_and_macos_works_on_x11_too(focused):
    subprocess.run([sys.executable, "-c", THROUGH_PYNPUT], check=True)
    wait_until(lambda: len(focused.strokes()) >= 6)
    assert sorted(focused.strokes()) == ["+Control_L", "+F5", "+b", "-Control_L", "-F5", "-b"]


@pytest.mark.skipif(sys.platform != "linux", reason="about X displays")
def test_without_a_display_it_says_so(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(OutputError, match="no X display"):
        press([])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["wave"], "equals sign"),
        (["wave="], "equals sign"),
        (["wave=rihgt"], "no key called 'rihgt'"),
        (["wave=a+b"], "no key called"),
        (["wave=ctrl"], "no key called"),
        (["wave=a", "wave=b"], "two keys"),
    ],
)
def test_a_bad_mapping_is_refused(texts, message):
    with pytest.raises(OutputError, match=message):
        KeysOutput({"key": texts})
