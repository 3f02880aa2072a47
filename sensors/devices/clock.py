"""A camera's tick counter turned into microseconds that only ever rise."""


class DeviceClock:
    def __init__(self, ticks_per_s: int, bits: int, fps: float) -> None:
        self._ticks_per_s, self._modulus = ticks_per_s, 1 << bits
        self._frame_ticks = round(ticks_per_s / fps)
        self._last: int | None = None
        self._total = 0

    def timestamp_us(self, ticks: int) -> int:
        """The counter may wrap. If it stands still or runs back, one frame's time is taken to have passed."""
        ticks = int(ticks)
        if self._last is None:
            self._total = ticks
        else:
            step = (ticks - self._last) % self._modulus
            self._total += step if 0 < step < self._modulus // 2 else self._frame_ticks
        self._last = ticks
        return self._total * 1_000_000 // self._ticks_per_s
