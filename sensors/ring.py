"""The last seconds of a stream, shared between one writer and any number of readers."""

import threading
from collections import deque

from sensors.frame import Frame

MAX_FPS = 60
"""Bounds the memory even if a source's clock stands still."""


class RingBuffer:
    """Frames are immutable and only ever dropped, so a reader never sees one overwritten."""

    def __init__(self, seconds: float) -> None:
        self._span_us = seconds * 1e6
        self._frames: deque[Frame] = deque(maxlen=int(seconds * MAX_FPS) + 1)
        self._count = 0
        self._changed = threading.Condition()

    def push(self, frame: Frame) -> None:
        with self._changed:
            if self._frames and frame.timestamp_us < self._frames[-1].timestamp_us:
                self._frames.clear()  # another source, with a clock of its own
            self._frames.append(frame)
            while frame.timestamp_us - self._frames[0].timestamp_us > self._span_us:
                self._frames.popleft()
            self._count += 1
            self._changed.notify_all()

    def clear(self) -> None:
        with self._changed:
            self._frames.clear()

    def newest(self) -> Frame | None:
        with self._changed:
            return self._frames[-1] if self._frames else None

    def snapshot(self) -> tuple[Frame, ...]:
        """Oldest first."""
        with self._changed:
            return tuple(self._frames)

    def wait_newer(self, count: int, timeout_s: float) -> tuple[int, Frame] | None:
        """Once more than `count` frames have been pushed: how many, and the newest. None on timeout.

        A reader that passes the last count it got has skipped the difference, less one.
        """
        with self._changed:
            if not self._changed.wait_for(lambda: self._count > count and self._frames, timeout_s):
                return None
            return self._count, self._frames[-1]
