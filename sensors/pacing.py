"""Plays a source that has no clock of its own at the speed of its timestamps."""

import threading
import time
from collections.abc import Iterable, Iterator

from sensors.frame import Frame

MAX_LAG_S = 0.1
"""A source further behind than this carries on from there, so as not to catch up in a burst."""


def paced(frames: Iterable[Frame], stop: threading.Event) -> Iterator[Frame]:
    """Each frame when it is due, until `stop` is set."""
    zero_s = None
    for frame in frames:
        now_s, frame_s = time.monotonic(), frame.timestamp_us / 1e6
        if zero_s is None or zero_s + frame_s < now_s - MAX_LAG_S:
            zero_s = now_s - frame_s
        if stop.wait(max(0.0, zero_s + frame_s - now_s)):
            return
        yield frame
