"""Slow work, kept off the window's thread."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from app.window.state.notices import Notices

type Chore = Callable[[], object]


class Chores:
    """One thread that does what the user asked for, in order, and reports what fails."""

    def __init__(self, name: str, notices: Notices) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._notices = notices

    def do(self, chore: Chore) -> None:
        with suppress(RuntimeError):  # already closed: another thread's chore ended while the window did
            self._thread.submit(self._notices.reporting()(chore))

    def close(self) -> None:
        """Finish what was asked for: it may be a setting to save or a recording to close."""
        self._thread.shutdown()


class Rounds:
    """One thread that does the same chore again and again, with a pause before each time."""

    def __init__(self, chore: Chore, pause_s: float, notices: Notices) -> None:
        self._closing = threading.Event()

        def run() -> None:
            while not self._closing.wait(pause_s):
                with notices.reporting():
                    chore()

        self._thread = threading.Thread(target=run, name="rounds")
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()


class AllAtOnce:
    """A thread for each chore, so that one that hangs holds up no other."""

    def __init__(self, chores: Iterable[Chore], notices: Notices) -> None:
        self._began_s = time.monotonic()
        self._threads = [threading.Thread(target=notices.reporting()(chore)) for chore in chores]
        for thread in self._threads:
            thread.start()

    def wait(self, patience_s: float | None) -> None:
        """The patience counts from their start."""
        for thread in self._threads:
            thread.join(None if patience_s is None else self._began_s + patience_s - time.monotonic())
