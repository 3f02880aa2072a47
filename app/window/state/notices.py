"""The one message that the window shows until the user dismisses it."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from app.failures import describe

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    text: str
    is_problem: bool


class Notices:
    def __init__(self) -> None:
        self.current: Notice | None = None
        self._given_s = 0.0

    @property
    def age_s(self) -> float:
        """Since the current notice was last given."""
        return time.monotonic() - self._given_s

    def tell(self, text: str) -> None:
        self.current, self._given_s = Notice(text, is_problem=False), time.monotonic()
        _log.info("%s", text)

    def report(self, error: Exception) -> None:
        notice = Notice(describe(error), is_problem=True)
        if notice != self.current:  # a failure of every redraw would otherwise push all else out of the log
            _log.error("%s", notice.text, exc_info=error)
        self.current, self._given_s = notice, time.monotonic()

    def withdraw(self, text: str) -> None:
        """Take this notice away, if it is still shown."""
        if (notice := self.current) and notice.text == text:
            self.dismiss()

    def dismiss(self) -> None:
        self.current = None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a failure of the block into the notice."""
        try:
            yield
        except Exception as error:
            self.report(error)

    @contextmanager
    def reporting_uncaught(self) -> Iterator[None]:
        """For an event loop: it hands the failures of its callbacks to `sys.excepthook` and runs on."""

        def hook(_kind: object, error: BaseException, _traceback: object) -> None:
            if isinstance(error, Exception):
                self.report(error)

        usual, sys.excepthook = sys.excepthook, hook
        try:
            yield
        finally:
            sys.excepthook = usual
