"""The marked spot, and who holds it. Places are (x, z) on the floor, in the room frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from recognizer.scene.zones import Zone

if TYPE_CHECKING:
    from recognizer.scene.scene import Person

RANGE_M = 15.0
MIN_SIDE_M = 0.4

SETTLE_S = 0.6
SETTLE_M = 0.3
"""Who stays within this distance for SETTLE_S stands there. Anybody faster is walking through."""
KEEP_REACH = 1.25
"""The performer may lean or step this far out, as a share of the way from the middle to the rim."""
HIDDEN_S = 1.5
"""The spot is kept this long for a performer whom a passer-by hides."""
MIDDLE_REACH = 0.45
RIM_REACH = 0.8
YIELD_S = 2.0
"""Somebody who only lingers at the rim yields to one who has stood in the middle for this long."""

type Place = tuple[float, float]


@dataclass(frozen=True)
class Spot:
    """An oval. By default it lies straight ahead, and spans the distances at which people gesture."""

    x_m: float = 0.0
    z_m: float = 2.2
    width_m: float = 1.5
    depth_m: float = 2.6

    def __post_init__(self) -> None:
        placed = abs(self.x_m) <= RANGE_M and 0 <= self.z_m <= RANGE_M
        if not (placed and all(MIN_SIDE_M <= side_m <= RANGE_M for side_m in (self.width_m, self.depth_m))):
            raise ValueError(
                f"the spot must lie within {RANGE_M:g} m before the camera, "
                f"and measure {MIN_SIDE_M:g} to {RANGE_M:g} m each way"
            )

    def reach(self, place: Place) -> float:
        """0 in the middle, 1 on the rim."""
        return 2 * math.hypot((place[0] - self.x_m) / self.width_m, (place[1] - self.z_m) / self.depth_m)


def default_spot(zones: Sequence[Zone]) -> Spot:
    """Nobody is recognised outside the zones, so where they leave out the usual spot, it fills the first."""
    usual = Spot()
    if not zones or any(zone.contains(usual.x_m, usual.z_m) for zone in zones):
        return usual
    zone = zones[0]
    sides_m = zone.x_max - zone.x_min, zone.z_max - zone.z_min
    middle = within_range(((zone.x_min + zone.x_max) / 2, (zone.z_min + zone.z_max) / 2))
    return Spot(*middle, *(min(max(side_m, MIN_SIDE_M), RANGE_M) for side_m in sides_m))


def within_range(place: Place) -> Place:
    return min(max(place[0], -RANGE_M), RANGE_M), min(max(place[1], 0.0), RANGE_M)


class Spotlight:
    """Picks the active performer: the first to stand on the spot keeps it, whoever else comes and goes."""

    def __init__(self) -> None:
        self.performer: int | None = None
        self._time_s = -math.inf
        self._seen_s = -math.inf
        self._rests: dict[int, tuple[Place, float]] = {}
        """For each track, where it last came to rest, and when."""

    def update(self, people: Sequence[Person], spot: Spot, time_s: float) -> None:
        if time_s <= self._time_s:  # a new pipeline, whose track numbers mean other people
            self.performer, self._rests = None, {}
        self._time_s = time_s
        places = {person.track: (person.centre[0], person.centre[2]) for person in people}
        self._rests = {track: self._rest(track, place) for track, place in places.items()}
        reaches = {track: spot.reach(place) for track, place in places.items()}
        watched = [person.track for person in people if person.watched]

        def standing(max_reach: float, for_s: float) -> int | None:
            settled = [track for track in watched if time_s - self._rests[track][1] >= for_s]
            return min((t for t in settled if reaches[t] <= max_reach), key=reaches.__getitem__, default=None)

        if self.performer in reaches:
            self._seen_s = time_s
            if reaches[self.performer] > KEEP_REACH:
                self.performer = None
            elif reaches[self.performer] > RIM_REACH:
                self.performer = standing(MIDDLE_REACH, YIELD_S) or self.performer
        elif time_s - self._seen_s > HIDDEN_S:
            self.performer = None
        if self.performer is None:
            self.performer, self._seen_s = standing(1.0, SETTLE_S), time_s

    def _rest(self, track: int, place: Place) -> tuple[Place, float]:
        rest = self._rests.get(track)
        return rest if rest and math.dist(rest[0], place) <= SETTLE_M else (place, self._time_s)
