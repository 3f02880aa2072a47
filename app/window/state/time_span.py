"""The part of a recording that the timeline shows."""

from typing import NamedTuple

MIN_LENGTH_S = 1.0


class TimeSpan(NamedTuple):
    start_s: float
    length_s: float
    whole_s: float

    @classmethod
    def whole(cls, end_s: float) -> TimeSpan:
        length_s = end_s or MIN_LENGTH_S  # one frame lasts no time
        return cls(0.0, length_s, length_s)

    @property
    def end_s(self) -> float:
        return self.start_s + self.length_s

    def share_of(self, time_s: float) -> float:
        return (time_s - self.start_s) / self.length_s

    def time_at(self, share: float) -> float:
        return self.start_s + share * self.length_s

    def zoomed(self, factor: float, fixed_s: float) -> TimeSpan:
        """`factor` times as long, with `fixed_s` staying where it is."""
        length_s = min(max(self.length_s * factor, MIN_LENGTH_S), self.whole_s)
        return self._placed(fixed_s - self.share_of(fixed_s) * length_s, length_s)

    def showing(self, time_s: float) -> TimeSpan:
        """Moved along, if need be, so that this time is in view."""
        return (
            self
            if self.start_s <= time_s <= self.end_s
            else self._placed(time_s - self.length_s / 4, self.length_s)
        )

    def shifted(self, share: float) -> TimeSpan:
        return self._placed(self.time_at(share), self.length_s)

    def _placed(self, start_s: float, length_s: float) -> TimeSpan:
        return TimeSpan(min(max(start_s, 0.0), self.whole_s - length_s), length_s, self.whole_s)
