"""Runs the pipeline on a live stream, on a thread of its own."""

import threading
import time
from collections import deque
from collections.abc import Callable

from recognizer.stream.pipeline import Pipeline, Step
from sensors.frame import Frame
from sensors.ring import RingBuffer

POLL_S = 0.1
LATENCY_SMOOTHING = 0.1


class InferenceWorker:
    """Always takes the newest frame: when it falls behind it skips ahead, and counts what it skipped.

    The callbacks run on the worker's thread. After `on_error` the worker has stopped.
    """

    def __init__(
        self,
        ring: RingBuffer,
        make_pipeline: Callable[[], Pipeline],
        on_step: Callable[[Step], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        self.pipeline: Pipeline | None = None
        self.frame: Frame | None = None
        """The one that the newest step is about."""
        self.skipped = 0
        self.latency_ms = 0.0
        """From taking a frame to its decision, averaged over about a second."""
        self._ring = ring
        self._make_pipeline = make_pipeline
        self._on_step = on_step
        self._on_error = on_error
        self._calls: deque[Callable[[Pipeline], object]] = deque()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="inference", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def call(self, change: Callable[[Pipeline], object]) -> None:
        """Apply a change to the pipeline between two frames."""
        if self._thread.is_alive() or self._thread.ident is None:
            self._calls.append(change)

    def _run(self) -> None:
        try:
            self.pipeline = self._make_pipeline()
            self._follow(self.pipeline)
        except Exception as error:
            self._on_error(error)

    def _follow(self, pipeline: Pipeline) -> None:
        taken = 0
        while not self._stopping.is_set():
            newest = self._ring.wait_newer(taken, POLL_S)
            while self._calls:
                self._calls.popleft()(pipeline)
            if newest is None:
                continue
            count, frame = newest
            self.skipped += count - taken - 1 if taken else 0
            taken = count
            began = time.perf_counter()
            if step := pipeline.push(frame):
                took_ms = (time.perf_counter() - began) * 1000
                self.latency_ms += LATENCY_SMOOTHING * (took_ms - self.latency_ms)
                self.frame = frame
                self._on_step(step)
