"""Who is watched together, for models of two-person interactions."""

import itertools
import math
from collections.abc import Sequence

from recognizer.scene.scene import Person

JOIN_M = 3.0
PART_M = 3.5
TOUCH_M = 1.2
MERGED_S = 6.0
"""Two who touch may be seen as one. Their pair lasts this long on either of them."""
MISSED_S = 0.7
"""A pair that stood further apart lasts only through a few frames in which one of them is missed."""


class Pairing:
    def __init__(self) -> None:
        self._lasts_until_s: dict[tuple[int, ...], float] = {}

    def groups(self, people: Sequence[Person], time_s: float) -> list[tuple[int, ...]]:
        """Each close pair's tracks, and those of people in no pair: what looks like one may be two."""
        pairs, tracks = self._lasts_until_s, {person.track for person in people}
        newly_paired: set[int] = set()
        for one, other in itertools.combinations(sorted(people, key=lambda person: person.track), 2):
            pair, gap_m = (one.track, other.track), math.dist(one.centre[::2], other.centre[::2])
            if gap_m > (PART_M if pair in pairs else JOIN_M):
                pairs.pop(pair, None)
                continue
            if pair not in pairs and gap_m <= TOUCH_M:
                newly_paired.update(pair)
            pairs[pair] = time_s + (MERGED_S if gap_m <= TOUCH_M else MISSED_S)
        # A newcomer right beside half of a pair is its other half under a new number.
        self._lasts_until_s = {
            pair: until_s
            for pair, until_s in pairs.items()
            if tracks.issuperset(pair) or (time_s <= until_s and (tracks - newly_paired).intersection(pair))
        }
        return [
            *self._lasts_until_s,
            *((track,) for track in sorted(tracks.difference(*self._lasts_until_s))),
        ]
