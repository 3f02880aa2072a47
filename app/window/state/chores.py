"""Slow work, kept off the window's thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from app.window.state.notices import Notices


class Chores:
    """One thread that does what the user asked for, in order, and reports what fails."""

    def __init__(self, name: str, notices: Notices) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._notices = notices

    def do(self, chore: Callable[[], object]) -> None:
        def guarded() -> None:
            with self._notices.reporting():
                chore()

        with suppress(RuntimeError):  # already closed: another thread's chore ended while the window did
            self._thread.submit(guarded)

    def close(self) -> None:
        """Finish what was asked for: it may be a setting to save or a recording to close."""
        self._thread.shutdown()
