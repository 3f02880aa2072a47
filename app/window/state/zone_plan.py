"""A camera's zones and the edits made to them. Places are (x, z) on the floor, in the room frame."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from app.window.state.chores import Chores
from app.window.state.notices import Notices
from recognizer.errors import DataError
from recognizer.scene.zones import MAX_ZONES, Zone, load_zones, save_zones

MAX_NAME_CHARACTERS = 40
MIN_SIDE_M = 0.3
CORNER_REACH_M = 0.2
RANGE_M = 15.0
"""Further than any Kinect sees."""

type Place = tuple[float, float]


class _Drag(NamedTuple):
    anchor: Place
    """The corner that stays, or for a move, where the zone was grabbed."""
    moved: Zone | None
    before: tuple[Zone, ...]


def corners(zone: Zone) -> list[Place]:
    """In order round the zone."""
    left, right, near, far = zone.x_min, zone.x_max, zone.z_min, zone.z_max
    return [(left, near), (right, near), (right, far), (left, far)]


class ZonePlan:
    def __init__(self, zones: tuple[Zone, ...], on_change: Callable[[tuple[Zone, ...]], None]) -> None:
        """`on_change` is called when an edit is finished, not during a drag."""
        self.zones = zones
        self.selected: int | None = None
        self._on_change = on_change
        self._drag: _Drag | None = None

    def zone_at(self, place: Place) -> int | None:
        """The smallest zone there, so that one inside another can be reached."""
        x, z = place
        areas = {
            index: (zone.x_max - zone.x_min) * (zone.z_max - zone.z_min)
            for index, zone in enumerate(self.zones)
            if zone.x_min <= x <= zone.x_max and zone.z_min <= z <= zone.z_max
        }
        return min(areas, key=areas.__getitem__, default=None)

    def corner_at(self, place: Place) -> tuple[int, Place] | None:
        """The zone with the nearest corner in reach, and its opposite corner."""
        reach_m, found = CORNER_REACH_M, None
        for index, zone in enumerate(self.zones):
            for number, corner in enumerate(corners(zone)):
                if math.dist(corner, place) < reach_m:
                    reach_m, found = math.dist(corner, place), (index, corners(zone)[number - 2])
        return found

    def press(self, place: Place) -> None:
        """Take hold of a corner, else of a zone, else of the floor to draw a new one."""
        if corner := self.corner_at(place):
            self.selected, anchor = corner
            self._drag = _Drag(anchor, None, self.zones)
        else:
            self.selected = self.zone_at(place)
            moved = None if self.selected is None else self.zones[self.selected]
            self._drag = _Drag(_in_range(place), moved, self.zones)

    def drag(self, place: Place) -> None:
        if self._drag is None:
            return
        (from_x, from_z), moved, _ = self._drag
        x, z = _in_range(place)
        if moved:
            dx, dz = x - from_x, z - from_z
            self._put(
                _zone(moved.name, moved.x_min + dx, moved.x_max + dx, moved.z_min + dz, moved.z_max + dz)
            )
        elif self.selected is not None:
            self._put(_zone(self.zones[self.selected].name, *_side(from_x, x), *_side(from_z, z)))
        elif math.dist((x, z), (from_x, from_z)) >= MIN_SIDE_M:  # anything shorter is a click
            self._append(*_side(from_x, x), *_side(from_z, z))

    def release(self) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.before != self.zones:
            self._on_change(self.zones)

    def add(self) -> None:
        """A zone where a performer usually stands, a little aside from those added before."""
        aside_m = MIN_SIDE_M * (len(self.zones) % 5)
        self._append(-0.75 - aside_m, 0.75 - aside_m, 1.5 + aside_m, 3.2 + aside_m)
        self._on_change(self.zones)

    def rename(self, index: int, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise DataError(f"Give the zone a name of 1 to {MAX_NAME_CHARACTERS} characters.")
        if name == self.zones[index].name:
            return
        if any(zone.name == name for zone in self.zones):
            raise DataError(f"Another zone is named {name}. Choose a different name.")
        self.selected = index
        self._put(replace(self.zones[index], name=name))
        self._on_change(self.zones)

    def delete_selected(self) -> None:
        if self.selected is not None:
            self.zones = self.zones[: self.selected] + self.zones[self.selected + 1 :]
            self.selected = self._drag = None
            self._on_change(self.zones)

    def _append(self, *sides: float) -> None:
        if len(self.zones) >= MAX_ZONES:
            raise DataError(f"A camera can have {MAX_ZONES} zones. Delete one first.")
        taken = {zone.name for zone in self.zones}
        name = next(name for number in itertools.count(1) if (name := f"Zone {number}") not in taken)
        self.zones, self.selected = (*self.zones, _zone(name, *sides)), len(self.zones)

    def _put(self, zone: Zone) -> None:
        self.zones = tuple(zone if index == self.selected else old for index, old in enumerate(self.zones))


def remembered_plan(
    camera_id: str, on_change: Callable[[], None], saves: Chores, notices: Notices
) -> ZonePlan:
    """The zones saved for a camera. Every edit is saved in its turn."""
    zones: tuple[Zone, ...] = ()
    with notices.reporting():
        zones = load_zones(camera_id)

    def changed(edited: tuple[Zone, ...]) -> None:
        saves.do(lambda: save_zones(camera_id, edited))
        on_change()

    return ZonePlan(zones, changed)


def _zone(name: str, *sides: float) -> Zone:
    return Zone(name, *(round(metres, 2) for metres in sides))


def _side(anchor: float, dragged: float) -> list[float]:
    return sorted([anchor, anchor + math.copysign(max(abs(dragged - anchor), MIN_SIDE_M), dragged - anchor)])


def _in_range(place: Place) -> Place:
    return min(max(place[0], -RANGE_M), RANGE_M), min(max(place[1], 0.0), RANGE_M)
