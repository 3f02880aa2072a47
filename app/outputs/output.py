"""What an output is. The command line and the window's panel are both built from its `options`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from recognizer.sessions.spreadsheet import canonical_name

if TYPE_CHECKING:
    from recognizer.stream.events import Event

LOOPBACK = "127.0.0.1"

type Values = Mapping[str, Sequence[str]]
"""What the user gave for each option, by its name."""
type Send = Callable[[Event], None]


class OutputError(Exception):
    """An output cannot be used. The message names the cause and the next step."""


class Option(NamedTuple):
    """A list of texts: `--NAME` once for each on the command line, one field in the window."""

    name: str
    title: str
    form: str
    help: str
    suggested: tuple[str, ...] = ()
    """What the window's field holds at first."""
    for_each_gesture: tuple[str, ...] = ()
    """If not empty, the texts are GESTURE=VALUE, and the window offers these values beside each gesture."""


class Output(ABC):
    """Making one only checks its values. Import libraries in `connect`, as `kinesic --help` loads this."""

    name: ClassVar[str]
    title: ClassVar[str]
    purpose: ClassVar[str]
    options: ClassVar[tuple[Option, ...]]
    acts_as_user: ClassVar[bool] = False
    """Whether it reaches programs that did not ask for events, so that the window must be wary."""

    @abstractmethod
    def __init__(self, values: Values) -> None:
        """Raises OutputError. `values` has every one of its options."""

    @abstractmethod
    def connect(self, tell: Callable[[str], None]) -> AbstractContextManager[Send]:
        """Entered, used and left on a thread of its own, so it may block. After a failure it is tried again.

        `tell` gives the user a line on how things stand, from any thread.
        """


def parse_port(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,5}", text) and 0 < int(text) < 65536):
        raise OutputError(f"{text!r} is not a port. Give a number from 1 to 65535.")
    return int(text)


def split_gesture(text: str) -> tuple[str, str]:
    """The two sides of GESTURE=VALUE. A gesture's name may itself hold an equals sign."""
    label, _, value = (part.strip() for part in text.rpartition("="))
    if not (label and value):
        raise OutputError(f"{text!r} needs a gesture, an equals sign and a value, as in swipe_left=right.")
    return canonical_name(label), value
