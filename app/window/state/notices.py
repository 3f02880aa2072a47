"""The one message that the window shows until the user dismisses it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from app.failures import describe


@dataclass(frozen=True)
class Notice:
    text: str
    is_problem: bool


class Notices:
    def __init__(self) -> None:
        self.current: Notice | None = None

    def tell(self, text: str) -> None:
        self.current = Notice(text, is_problem=False)

    def report(self, error: Exception) -> None:
        self.current = Notice(describe(error), is_problem=True)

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
