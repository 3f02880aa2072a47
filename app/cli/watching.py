"""Recognition on a live camera without the window: it skips ahead when behind, and reconnects."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from app.cli.common import tell
from recognizer.stream.events import Event
from sensors.errors import SourceError
from sensors.ring import RingBuffer
from sensors.source import Source
from sensors.thread import SensorThread

if TYPE_CHECKING:
    from recognizer.stream.pipeline import Pipeline, Step

MAX_UNREAD = 1000
_POLL_S = 0.1  # Windows delivers no Ctrl+C during a wait


class Watch:
    """The sensor's and the worker's threads never print: a blocked terminal or pipe must not stall them."""

    def __init__(self, source: Source) -> None:
        self._ring = RingBuffer(seconds=0)  # the worker takes only the newest frame
        self._sensor = SensorThread(source, self._ring, self._on_status)
        self._statuses: deque[str | None] = deque(maxlen=MAX_UNREAD)
        self._events: deque[Event] = deque(maxlen=MAX_UNREAD)
        self._dropped = 0
        self._error: Exception | None = None
        self._clock: tuple[float, float] | None = None
        """The newest step's stream time, and the monotonic time at which it came."""
        self._news = threading.Semaphore(0)
        self._running = ExitStack()

    def __enter__(self) -> Self:
        """Waits for the first frame. Raises SourceError if the camera cannot start."""
        with ExitStack() as running:
            running.callback(self._sensor.stop)
            self._sensor.start()
            while not self._statuses:
                self._news.acquire(timeout=_POLL_S)
            if problem := self._statuses.popleft():
                raise SourceError(problem)
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def events(
        self, pipeline: Pipeline, on_step: Callable[[Step], None], seconds: float | None
    ) -> Iterator[Event]:
        """`on_step` runs on the worker's thread. Time that the camera is away counts towards `seconds`."""
        from recognizer.stream.worker import InferenceWorker

        end_s, away = seconds or math.inf, False

        def take(step: Step) -> None:
            if step.time_s < end_s:
                on_step(step)
                for event in step.events:
                    self._dropped += len(self._events) == MAX_UNREAD
                    self._events.append(event)
                    self._news.release()
            self._clock = step.time_s, time.monotonic()

        worker = InferenceWorker(self._ring, lambda: pipeline, take, self._on_error)
        worker.start()
        self._running.callback(worker.stop)
        ended = False
        while not ended:
            self._news.acquire(timeout=_POLL_S)
            if self._clock:
                time_s, came_s = self._clock
                ended = time_s + away * (time.monotonic() - came_s) >= end_s
            while self._events:
                yield self._events.popleft()
            while self._statuses:
                away = bool(problem := self._statuses.popleft())
                tell(f"{problem} Kinesic keeps trying." if away else f"{self._sensor.source.name} is back.")
            if dropped := self._dropped:
                self._dropped -= dropped
                tell(f"{dropped} events were not printed, as nothing was reading them.")
            if self._error:
                raise self._error

    def _on_status(self, problem: str | None) -> None:
        self._statuses.append(problem)
        self._news.release()

    def _on_error(self, error: Exception) -> None:
        self._error = error
