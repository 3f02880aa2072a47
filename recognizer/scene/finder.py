"""Finds the people in a stream of frames, with no set-up."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import resources
from models.people_graphs import PeopleGraphs, open_people_graphs
from recognizer.scene.background import Background
from recognizer.scene.carrying import carry
from recognizer.scene.kernel import Floats
from recognizer.scene.leveller import Leveller
from recognizer.scene.outline import CENTRE_PITCH_M, Outline
from recognizer.scene.scene import Person, Scene
from recognizer.scene.scouting import Scouting
from recognizer.scene.sight import Sight, sight_of
from recognizer.scene.sighting import Sighting, examine, share_out
from recognizer.scene.tracker import Tracker
from recognizer.scene.zones import Zone
from sensors.frame import Frame

SHIPPED_NET = resources.FOLDER / "models" / "people.safetensors"
UPDATE_HZ = 15
MAX_WATCHED = 4
LOOKS_AT_FIRST = 16
LOOKS_LATER = 1
AFRESH_AFTER_S = 0.5
ZONE_MARGIN_M = 0.1  # someone who sways on a zone's edge stays inside
WATCHED_MARGIN_M = 0.3  # and two people at one distance do not take turns at being fourth


class PeopleFinder:
    def __init__(self, zones: Iterable[Zone] = (), net: PeopleGraphs | None = None) -> None:
        self.zones: Sequence[Zone] = tuple(zones)
        self._net = net or _shipped_net()
        self._background = Background()
        self._leveller = Leveller()
        self._tracker = Tracker()
        self._people: dict[int, Person] = {}
        self._timestamp_us: int | None = None
        self._time_s = 0.0
        self._scouting: Scouting | None = None

    @property
    def empty_room(self) -> Frame | None:
        """A frame that holds nobody: nothing in it will be, or be part of, a person."""
        return self._background.empty_room

    @empty_room.setter
    def empty_room(self, frame: Frame | None) -> None:
        self._background.empty_room = frame

    def update(self, frame: Frame) -> Scene:
        """Call about UPDATE_HZ times a second of stream time."""
        afresh = self._advance(frame) > AFRESH_AFTER_S
        sight = sight_of(frame)
        self._leveller.look(sight, frame.gravity, self._time_s)
        self._background.learn(frame)

        sightings = self._find(sight, afresh)
        share_out(list(sightings.values()))
        outlines = {track: Outline.of(sighting) for track, sighting in sightings.items()}
        if outlines and self._leveller.needs_bodies:
            body = next(iter(outlines.values())).points(sight, self._leveller.level, CENTRE_PITCH_M)
            self._leveller.follow_body(body, self._time_s)

        level = self._leveller.level
        centres = {track: outline.centre(sight, level) for track, outline in outlines.items()}
        self._people = self._place({track: centre for track, centre in centres.items() if centre})
        return Scene(level, tuple(self._people.values()), outlines)

    def _advance(self, frame: Frame) -> float:
        """Seconds since the last update. The finder's own clock never runs backwards."""
        before_us, self._timestamp_us = self._timestamp_us, frame.timestamp_us
        if before_us is None:
            return math.inf
        elapsed_s = max(abs(frame.timestamp_us - before_us) / 1e6, 1e-3)
        self._time_s += elapsed_s
        return elapsed_s

    def _find(self, sight: Sight, afresh: bool) -> dict[int, Sighting]:
        """Search the whole view at the start; after that a part each time, to keep the work even."""
        down = self._leveller.level.down

        def look_at(anchor: Floats) -> Sighting:
            sighting = examine(self._net.examiner, sight, anchor, down)
            self._background.weigh(sighting, sight)
            return sighting

        def carry_on(last: Sighting) -> Sighting | None:
            if sighting := carry(last, sight):
                self._background.weigh(sighting, sight)
            return sighting

        if self._scouting is None or not self._scouting.fits(sight):
            self._scouting = Scouting(sight)
        leads = self._scouting.leads(self._net.scout, sight, down, whole_view=afresh)
        looks = LOOKS_AT_FIRST if afresh else LOOKS_LATER
        return self._tracker.update(look_at, carry_on, leads, looks, self._time_s)

    def _place(self, centres: dict[int, tuple[float, float, float]]) -> dict[int, Person]:
        """Everyone's zone and whether they are watched, nearest first."""
        distances = {track: math.hypot(x, z) for track, (x, _, z) in centres.items()}
        zones = {track: self._zone_of(track, x, z) for track, (x, _, z) in centres.items()}
        watched_before = {track for track, person in self._people.items() if person.watched}
        watched = sorted(
            (track for track, zone in zones.items() if zone is not None or not self.zones),
            key=lambda track: distances[track] - WATCHED_MARGIN_M * (track in watched_before),
        )[:MAX_WATCHED]
        return {
            track: Person(track, (x, y, z), zones[track], track in watched)
            for track, (x, y, z) in sorted(centres.items(), key=lambda item: distances[item[0]])
        }

    def _zone_of(self, track: int, x: float, z: float) -> str | None:
        before = self._people[track].zone if track in self._people else None
        stayed = (zone for zone in self.zones if zone.name == before and zone.contains(x, z, ZONE_MARGIN_M))
        entered = (zone for zone in self.zones if zone.contains(x, z))
        zone = next(stayed, None) or next(entered, None)
        return zone.name if zone else None


@cache
def _shipped_net() -> PeopleGraphs:
    return open_people_graphs(SHIPPED_NET)
