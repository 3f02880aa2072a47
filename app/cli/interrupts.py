"""Ctrl+C and a polite kill end any command alike: its clean-up runs, and nothing is printed."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_AGAIN_S = 0.05


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Exits with 128 and the signal's number, whatever failure the interruption turns into on its way."""
    received: list[int] = []
    usual_hook = sys.unraisablehook

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def on_unraisable(failure: Any) -> None:
        # Python drops an exception that lands in a destructor or in a callback from C, as numba has many.
        if isinstance(failure.exc_value, KeyboardInterrupt):
            threading.Timer(_AGAIN_S, _thread.interrupt_main).start()
        elif not received:
            usual_hook(failure)

    # A shell makes its background jobs ignore Ctrl+C, and that must stay so.
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) is not signal.SIG_IGN]
    usual_handlers = {number: signal.signal(number, on_signal) for number in numbers}
    sys.unraisablehook = on_unraisable
    try:
        yield
    except BaseException:
        if not received:
            raise
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)
    if received:
        sys.exit(128 + received[0])
