"""Follows each person by their neck, and decides who is new, who is back and what is furniture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from recognizer.scene.kernel import Floats
from recognizer.scene.sighting import SURE_LOGIT, Sighting

type Examine = Callable[[Floats], Sighting]
type Carry = Callable[[Sighting], Sighting | None]

MAX_PEOPLE = 12
MAX_TRACK = 65535  # track numbers are painted into 16-bit images
BIRTH_LOGIT = 3.0
PROBATION_LOGIT = 1.0
PROVEN_LOGIT = 4.5
RETURN_LOGIT = 0.0
SECOND_LOOK_LOGIT = -2.0
DOUBT_LOGIT = -1.0
BELIEF_S = 0.3
REMEMBER_S = 4.0
SAME_NECK_M = 0.16
APART_M = 1.2
TAKEN_M = 0.25
SAME_BODY_SHARE = 0.6
RETURN_M = 0.7
WALK_M_PER_S = 1.0
MAX_RETURN_M = 1.8
RECHECK_S = 0.5
RECHECK_CLEARED_S = 1.0  # someone who steps beside a chair must not wait longer
FORGET_SUSPECT_S = 8.0
MAX_STEP_S = 0.15
PEOPLE_A_LOOK = 4
MAX_CARRY_S = 0.35
CROWDED_M = 0.75


@dataclass(eq=False)
class Track:
    number: int
    neck: Floats
    """In the camera's frame, when last seen."""
    seen_s: float
    examined_s: float
    belief: float
    """A running mean of the examiner's logits."""
    sighting: Sighting | None
    """None while the person is lost."""
    proven: bool = False
    """Once plainly a person, they get the benefit of the doubt. A coat that slipped in does not."""
    velocity: Floats = field(default_factory=lambda: np.zeros(3))

    def expected(self, time_s: float) -> Floats:
        return self.neck + self.velocity * min(time_s - self.seen_s, MAX_STEP_S)


@dataclass(eq=False)
class Suspect:
    """A place that was examined and held nobody. One lucky look must not make a coat a person."""

    place: list[float]
    logit: float
    checked_s: float

    @property
    def due_s(self) -> float:
        return self.checked_s + (RECHECK_S if self.logit > SECOND_LOOK_LOGIT else RECHECK_CLEARED_S)


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._suspects: list[Suspect] = []
        self._last_number = 0
        self._time_s = -math.inf

    def update(
        self, examine: Examine, carry: Carry, leads: Floats, looks: int, time_s: float
    ) -> dict[int, Sighting]:
        """Who is in view, by track number. Follows everyone known, and examines at most `looks` leads."""
        self._tracks = [t for t in self._tracks if t.sighting or time_s - t.seen_s < REMEMBER_S]
        self._suspects = [s for s in self._suspects if time_s - s.checked_s < FORGET_SUSPECT_S]
        followed = [track for track in self._tracks if track.sighting]
        expected = [track.expected(time_s) for track in followed]
        taken = [
            place for track, place in zip(followed, expected, strict=True) if track.seen_s == self._time_s
        ]
        chosen = self._choose(leads, taken, time_s)[: min(looks, 2 * (MAX_PEOPLE - len(followed)))]

        carried = {t: carry(t.sighting) for t in _spared(followed, time_s) if t.sighting}
        sightings = [carried.get(t) or examine(place) for t, place in zip(followed, expected, strict=True)]
        self._follow(followed, sightings, time_s)
        promising = []
        for lead in chosen:
            sighting = examine(lead)
            if sighting.logit > SECOND_LOOK_LOGIT and not self._known(sighting, time_s):
                promising.append((lead, sighting))
            else:
                # A lead on someone's raised arm is not cleared for long: another person may step there.
                self._suspect(lead, min(sighting.logit, 0), time_s)
        # A lead is rough. The verdict and the outline come from a patch that is centred on the neck.
        closer = [(lead, examine(sighting.neck)) for lead, sighting in promising]
        for lead, sighting in sorted(closer, key=lambda pair: -pair[1].logit):
            self._consider(lead, sighting, time_s)
        self._time_s = time_s
        return {track.number: track.sighting for track in self._tracks if track.sighting}

    def _choose(self, leads: Floats, taken: list[Floats], time_s: float) -> list[Floats]:
        """The leads worth a look: new places in the scout's order, then those that have waited longest."""
        waited = []
        places = [place.tolist() for place in taken]
        for lead in leads:
            if all(math.dist(lead, place) > TAKEN_M for place in places):
                suspect = self._suspect_at(lead)
                waited.append((time_s - suspect.due_s if suspect else math.inf, lead))
        return [lead for wait_s, lead in sorted(waited, key=lambda pair: -pair[0]) if wait_s >= 0]

    def _follow(self, tracks: list[Track], sightings: list[Sighting], time_s: float) -> None:
        share = 1 - math.exp(-(time_s - self._time_s) / BELIEF_S)
        # When two tracks land on one body, it stays with the one that expected it there.
        pairs = sorted(
            zip(tracks, sightings, strict=True),
            key=lambda pair: (pair[1].logit < DOUBT_LOGIT, math.dist(pair[1].anchor, pair[1].neck) // 0.1),
        )
        kept: list[Sighting] = []
        for track, sighting in pairs:
            track.belief += share * (min(max(sighting.logit, -1.5 * SURE_LOGIT), SURE_LOGIT) - track.belief)
            track.proven |= track.belief >= PROVEN_LOGIT
            least = DOUBT_LOGIT if track.proven else PROBATION_LOGIT
            if track.belief < least or any(_same_person(sighting, other) for other in kept):
                track.sighting = None
                continue
            track.sighting = sighting
            if not sighting.carried:
                track.examined_s = time_s
            kept.append(sighting)
            if sighting.logit > DOUBT_LOGIT:
                measured = (sighting.neck - track.neck) / max(time_s - track.seen_s, 1 / 30)
                track.velocity = 0.6 * track.velocity + 0.3 * measured
                track.neck, track.seen_s = sighting.neck, time_s

    def _known(self, sighting: Sighting, time_s: float) -> bool:
        seen_now = (track.sighting for track in self._tracks if track.seen_s == time_s)
        return any(other and _same_person(sighting, other) for other in seen_now)

    def _consider(self, lead: Floats, sighting: Sighting, time_s: float) -> None:
        """Give a sighting the number of someone who was lost near by, or a new one, or none."""
        if self._known(sighting, time_s):
            return
        missing = [
            track
            for track in self._tracks
            if track.seen_s < time_s
            and math.dist(track.neck, sighting.neck)
            < min(RETURN_M + WALK_M_PER_S * (time_s - track.seen_s), MAX_RETURN_M)
        ]
        back = min(missing, key=lambda track: math.dist(track.expected(time_s), sighting.neck), default=None)
        logit = sighting.logit
        if logit < SURE_LOGIT and (suspect := self._suspect_at(lead)):
            logit = 0.5 * (logit + max(suspect.logit, -SURE_LOGIT))
        proven = back is not None and back.proven
        in_place = back and proven and math.dist(back.neck, sighting.neck) < RETURN_M
        if logit < (RETURN_LOGIT if in_place else BIRTH_LOGIT):
            self._suspect(lead, logit, time_s)
            return
        if back:
            self._tracks.remove(back)
        number = back.number if back else self._new_number()
        belief = min(logit, SURE_LOGIT)
        self._tracks.append(Track(number, sighting.neck, time_s, time_s, belief, sighting, proven))

    def _new_number(self) -> int:
        while True:
            self._last_number = self._last_number % MAX_TRACK + 1
            if all(track.number != self._last_number for track in self._tracks):
                return self._last_number

    def _suspect_at(self, place: Floats) -> Suspect | None:
        here = place.tolist()
        return next((s for s in self._suspects if math.dist(s.place, here) < TAKEN_M), None)

    def _suspect(self, place: Floats, logit: float, time_s: float) -> None:
        if suspect := self._suspect_at(place):
            suspect.logit, suspect.checked_s = logit, time_s
        else:
            self._suspects.append(Suspect(place.tolist(), logit, time_s))


def _spared(tracks: list[Track], time_s: float) -> list[Track]:
    """Those who can do without the examiner this time. People take turns, unless they are in any doubt."""
    waiting = sorted(tracks, key=lambda track: track.examined_s)[math.ceil(len(tracks) / PEOPLE_A_LOOK) :]
    necks = {track: track.neck.tolist() for track in tracks}
    return [
        track
        for track in waiting
        if track.proven
        and track.sighting
        and track.sighting.logit >= SURE_LOGIT
        and time_s - track.examined_s < MAX_CARRY_S
        and all(other is track or math.dist(necks[track], neck) > CROWDED_M for other, neck in necks.items())
    ]


def _same_person(one: Sighting, other: Sighting) -> bool:
    apart_m = math.dist(one.neck.tolist(), other.neck.tolist())
    if not SAME_NECK_M < apart_m < APART_M:
        return apart_m < APART_M
    return max(one.overlap(other), other.overlap(one)) > SAME_BODY_SHARE
