"""Events as key presses, which reach whichever program has the keyboard's focus."""

import string
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from app.outputs.output import Option, Output, OutputError, Send, Values, split_gesture

if TYPE_CHECKING:
    from recognizer.stream.events import Event

# Our names, which are also pynput's, and X11's numbers for them.
MODIFIERS = {"ctrl": 0xFFE3, "shift": 0xFFE1, "alt": 0xFFE9, "cmd": 0xFFEB}
NAMED_KEYS = {
    "right": 0xFF53,
    "left": 0xFF51,
    "up": 0xFF52,
    "down": 0xFF54,
    "page_down": 0xFF56,
    "page_up": 0xFF55,
    "space": 0x20,
    "enter": 0xFF0D,
    "esc": 0xFF1B,
    "tab": 0xFF09,
    "home": 0xFF50,
    "end": 0xFF57,
    "backspace": 0xFF08,
    "delete": 0xFFFF,
    "media_play_pause": 0x1008FF14,
    "media_next": 0x1008FF17,
    "media_previous": 0x1008FF16,
    "media_volume_up": 0x1008FF13,
    "media_volume_down": 0x1008FF11,
    "media_volume_mute": 0x1008FF12,
} | {f"f{number}": 0xFFBD + number for number in range(1, 13)}
KEYS = NAMED_KEYS | {
    character: ord(character) for character in string.ascii_lowercase + string.digits + ".,-"
}

type Press = Callable[[Sequence[str]], None]
"""Holds the keys down in order, then lets them go."""


class KeysOutput(Output):
    name = "keys"
    title = "Key presses"
    purpose = "For slides, or any program in front"
    options = (
        Option(
            "key",
            "Keys",
            "GESTURE=KEY",
            "Press a key for a gesture, as in swipe_left=right or clap=ctrl+f5.",
            for_each_gesture=tuple(NAMED_KEYS),
        ),
    )
    acts_as_user = True

    def __init__(self, values: Values) -> None:
        self._chords: dict[str, tuple[str, ...]] = {}
        for label, keys in map(split_gesture, values["key"]):
            if label in self._chords:
                raise OutputError(f"The gesture {label} is given two keys. Keep one of them.")
            self._chords[label] = _parse_chord(keys)

    @contextmanager
    def connect(self, tell: Callable[[str], None]) -> Iterator[Send]:
        with x11_keyboard() if sys.platform == "linux" else pynput_keyboard() as press:

            def send(event: Event) -> None:
                if chord := self._chords.get(event.label):
                    press(chord)

            tell("Keys go to the program in front." if self._chords else "Choose a key for a gesture.")
            yield send


@contextmanager
def x11_keyboard() -> Iterator[Press]:
    """Through XTEST, whose presses no program can tell from a keyboard's."""
    from Xlib import X
    from Xlib.display import Display
    from Xlib.error import ConnectionClosedError, DisplayError
    from Xlib.ext.xtest import fake_input

    def codes_for(key: str) -> list[int]:
        for code, level in display.keysym_to_keycodes((MODIFIERS | KEYS)[key]):
            if level <= 1:  # level 1 needs Shift, as a French keyboard's digits do
                return [*(codes_for("shift") if level else []), code]
        raise OutputError(f"This keyboard's layout has no key {key}. Choose another key.")

    def press(chord: Sequence[str]) -> None:
        while display.pending_events():
            if (notice := display.next_event()).type == X.MappingNotify:
                display.refresh_keyboard_mapping(notice)
        codes = list(dict.fromkeys(code for key in chord for code in codes_for(key)))
        for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
            for code in order:
                fake_input(display, kind, code)
        display.sync()

    try:
        with redirect_stdout(sys.stderr):  # where its warnings belong
            display = Display()
        with closing(display):
            if not display.has_extension("XTEST"):
                raise OutputError("This display lets no program press keys. Turn on its XTEST extension.")
            yield press
    except (DisplayError, ConnectionClosedError) as error:
        raise OutputError(
            "Keys cannot be pressed, as no X display answers. Start Kinesic from the desktop, or set DISPLAY."
        ) from error


@contextmanager
def pynput_keyboard() -> Iterator[Press]:
    """For Windows and macOS."""
    from pynput.keyboard import Controller, Key

    keyboard = Controller()

    def press(chord: Sequence[str]) -> None:
        with ExitStack() as held:
            for name in chord:
                key = name if len(name) == 1 else Key[name]
                keyboard.press(key)
                held.callback(keyboard.release, key)

    yield press


def _parse_chord(text: str) -> tuple[str, ...]:
    *modifiers, key = (part.strip() for part in text.lower().split("+"))
    if key not in KEYS or not MODIFIERS.keys() >= set(modifiers):
        named = ", ".join(name for name in NAMED_KEYS if not name[-1].isdigit())
        raise OutputError(
            f"There is no key called {text!r}. Use a letter, a digit, f1 to f12 or one of {named}; "
            "before it may stand ctrl+, shift+, alt+ or cmd+."
        )
    return (*dict.fromkeys(modifiers), key)
