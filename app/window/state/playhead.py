"""Where Replay stands in a recording, and whether it moves."""

import time
from collections.abc import Callable

from sensors.mkv.reader import Recording


class Playhead:
    def __init__(self, recording: Recording, now_s: Callable[[], float] = time.monotonic) -> None:
        self._recording = recording
        self._now_s = now_s
        self.end_s = float(recording.times_s[-1])
        self._mark: tuple[float, float | None] = 0.0, None
        """A place in the recording, and when playing set off from it. One value, as two threads read it."""
        self._first_mark = self._mark

    @property
    def time_s(self) -> float:
        place_s, since_s = self._mark
        return place_s if since_s is None else min(place_s + self._now_s() - since_s, self.end_s)

    @property
    def index(self) -> int:
        return self._recording.index_at(self.time_s)

    @property
    def playing(self) -> bool:
        return self._mark[1] is not None and self.time_s < self.end_s

    @property
    def untouched(self) -> bool:
        return self._mark is self._first_mark

    def play(self) -> None:
        """From here, or from the start when this is the end."""
        self._mark = self.time_s if self.time_s < self.end_s else 0.0, self._now_s()

    def pause(self) -> None:
        self._mark = self.time_s, None

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, time_s: float) -> None:
        self._mark = min(max(time_s, 0.0), self.end_s), self._now_s() if self.playing else None

    def step(self, frames: int) -> None:
        """Pause on the frame so many ahead, or back."""
        index = min(max(self.index + frames, 0), len(self._recording) - 1)
        self._mark = float(self._recording.times_s[index]), None
