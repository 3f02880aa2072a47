"""Who is watched together, for models of two-person interactions."""

import itertools
import math
from collections.abc import Sequence

from recognizer.scene.scene import Person

JOIN_M = 3.0
PART_M = 3.5
MERGED_S = 6.0
"""Two who touch may be seen as one. Their pair lasts this long on either of them."""


class Pairing:
    def __init__(self) -> None:
        self._both_seen_s: dict[tuple[int, ...], float] = {}

    def groups(self, people: Sequence[Person], time_s: float) -> list[tuple[int, ...]]:
        """Each close pair's tracks, and those of people in no pair: what looks like one may be two."""
        for one, other in itertools.combinations(sorted(people, key=lambda person: person.track), 2):
            pair = (one.track, other.track)
            limit_m = PART_M if pair in self._both_seen_s else JOIN_M
            if math.dist(one.centre[::2], other.centre[::2]) <= limit_m:
                self._both_seen_s[pair] = time_s
            else:
                self._both_seen_s.pop(pair, None)
        tracks = {person.track for person in people}
        self._both_seen_s = {
            pair: seen_s
            for pair, seen_s in self._both_seen_s.items()
            if time_s - seen_s <= MERGED_S and tracks.intersection(pair)
        }
        return [*self._both_seen_s, *((track,) for track in sorted(tracks.difference(*self._both_seen_s)))]
