"""The one thread that owns a source: it feeds the ring buffer and the recorder, and reconnects."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from sensors.errors import explain
from sensors.frame import Frame
from sensors.pacing import paced
from sensors.recorder import Recorder
from sensors.ring import RingBuffer
from sensors.source import Source

RETRY_S = 1.0
STUCK_S = 4.0
"""Cameras report their own stalls sooner. This is for a driver call that never returns."""
STUCK_STARTING_S = 20.0
WATCH_EVERY_S = 0.25


class SensorThread:
    """`on_status(problem)` is called from its threads on every change; None means that frames flow."""

    def __init__(self, source: Source, ring: RingBuffer, on_status: Callable[[str | None], None]) -> None:
        self.source = source
        self._ring, self._on_status = ring, on_status
        self._recorder: Recorder | None = None
        self._status: str | None = ""
        self._status_lock = threading.Lock()
        self._stop = threading.Event()
        self._stuck_after_s = float("inf")
        self._last_us: int | None = None
        self._last_arrival_s = 0.0
        self._threads = [threading.Thread(target=self._run, name="sensor", daemon=True)]
        if source.live:
            self._threads.append(threading.Thread(target=self._watch, name="sensor watchdog", daemon=True))

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Close any recording and release the device. Gives up on a driver that does not answer."""
        self._stop.set()
        if self._recorder:
            self._recorder.close()
        for thread in self._threads:
            if thread.is_alive():
                thread.join(STUCK_S)

    def record(self, recorder: Recorder) -> None:
        """Hand every frame to `recorder` until it is finished. A failure of the sensor finishes it."""
        previous, self._recorder = self._recorder, recorder
        if previous:
            previous.finish()

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._stream()
                problem = f"{self.source.name} has ended."
            except Exception as error:
                problem = explain(error, self.source.name)
            self._stuck_after_s = float("inf")
            self._report(problem)
            if not self.source.live:
                return
            self._stop.wait(RETRY_S)

    def _stream(self) -> None:
        self._stuck_after_s = time.monotonic() + STUCK_STARTING_S
        shift_us = None
        with closing(self.source.frames()) as frames:
            for frame in frames if self.source.live else paced(frames, self._stop):
                if self._stop.is_set():
                    return
                if shift_us is None:
                    shift_us = self._shift_us(frame)
                self._deliver(
                    replace(frame, timestamp_us=frame.timestamp_us + shift_us) if shift_us else frame
                )

    def _shift_us(self, first: Frame) -> int:
        """A device restarts its clock. Readers instead see the time that it was away."""
        if self._last_us is None:
            return 0
        away_us = max(1, round((time.monotonic() - self._last_arrival_s) * 1e6))
        return self._last_us + away_us - first.timestamp_us

    def _deliver(self, frame: Frame) -> None:
        self._last_us, self._last_arrival_s = frame.timestamp_us, time.monotonic()
        self._stuck_after_s = self._last_arrival_s + STUCK_S
        if self._recorder:
            self._recorder.push(frame)
        self._ring.push(frame)
        self._report(None)

    def _watch(self) -> None:
        while not self._stop.wait(WATCH_EVERY_S):
            if time.monotonic() > self._stuck_after_s:
                self._report(
                    f"The driver of {self.source.name} does not answer. Unplug it and plug it in again."
                )

    def _report(self, problem: str | None) -> None:
        with self._status_lock:
            if self._stop.is_set():
                return
            if problem and self._recorder:
                self._recorder.finish(problem)
            if problem != self._status:
                self._status = problem
                self._on_status(problem)
