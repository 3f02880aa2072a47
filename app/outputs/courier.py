"""Carries events to one output on a thread of its own, so that no receiver can hold up recognition."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable

from app.outputs.output import Output, OutputError, Send
from recognizer.stream.events import Event

MAX_WAITING = 64
STALE_S = 1.0
"""An event that has waited this long is dropped: a slide that turns late is worse than one that stays."""
RETRY_S = 1.0
CLOSE_S = 1.0

type OnChange = Callable[[Courier, str], None]
"""Called on any thread when a courier has a new status, with the one before."""

_log = logging.getLogger(__name__)


class Courier:
    """Connects at once, and again after any failure."""

    def __init__(self, output: Output, on_change: OnChange) -> None:
        self.output = output
        self.status = ""
        self.failed = False
        self.sent = 0
        self.tried = threading.Event()
        """Set once the first attempt to connect has ended, either way."""
        self._on_change = on_change
        self._posted = 0
        self._waiting: deque[tuple[float, Event]] = deque(maxlen=MAX_WAITING)
        self._closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name=f"output {output.name}", daemon=True)
        self._thread.start()

    @property
    def undelivered(self) -> int:
        """Events that were dropped, or still wait."""
        return self._posted - self.sent

    def post(self, event: Event) -> None:
        with self._changed:
            self._posted += 1
            self._waiting.append((time.monotonic(), event))
            self._changed.notify()

    def close(self) -> None:
        """Deliver what waits, and disconnect. Gives up on an output that hangs."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSE_S)

    def _run(self) -> None:
        while True:
            try:
                with self.output.connect(self._report) as send:
                    self.tried.set()
                    self._deliver(send)
            except Exception as error:
                unexpected = f"{self.output.title} failed with {type(error).__name__}: {error}."
                self._report(str(error) if isinstance(error, OutputError) else unexpected, error)
                self.tried.set()
            with self._changed:
                if self._changed.wait_for(lambda: self._closing, RETRY_S):
                    return

    def _deliver(self, send: Send) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closing)
                if not self._waiting:
                    return
                posted_s, event = self._waiting.popleft()
            if time.monotonic() - posted_s <= STALE_S:
                send(event)
                self.sent += 1

    def _report(self, status: str, error: Exception | None = None) -> None:
        if status != (before := self.status):
            self.status, self.failed = status, error is not None
            _log.log(logging.WARNING if error else logging.INFO, "%s", status, exc_info=error)
            self._on_change(self, before)
