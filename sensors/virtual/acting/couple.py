"""Two performers on one clock: they take up stances, and play the scripts of interactions.toml."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sensors.virtual.acting import behaviours
from sensors.virtual.acting.duet_scripts import Beat, DuetScript
from sensors.virtual.acting.performer import Performer, Seed
from sensors.virtual.acting.rig import ANKLES, FEET, FPS, HIPS, KNEES, LEFT, RIGHT, SIDES, Body, X, Z
from sensors.virtual.acting.scripts import Key
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.acting.vectors import Floats, bend_limb, length, rotate, smoothstep, stack, swing, unit
from sensors.virtual.motion import Act, Motion

type Duet = tuple[Motion, Motion]
"""Two people on one stage. Their motions are equally long and have the same acts."""

SHUFFLE_M = 0.6
"""A gap that changes by more is an approach or a departure. Less is shuffled slowly, and is no act."""
SHOULDER_HEIGHT_M = 1.42
PLACE = [Body.RIGHT, Body.AHEAD]


class Stance(NamedTuple):
    places: Floats
    """(2, 2): each performer's x and z on the stage."""
    headings_deg: Floats
    """(2,): at 0 a performer faces -z, and at 90 -x."""

    @classmethod
    def apart(cls, gap_m: float, turns_deg: Sequence[float] = (0, 0)) -> Stance:
        """Along x, around the origin, each turned this far from facing the other."""
        return cls(np.array([[-gap_m / 2, 0], [gap_m / 2, 0]]), np.array([-90.0, 90.0]) + turns_deg)

    @property
    def gap_m(self) -> float:
        return math.dist(*self.places)


class Couple:
    def __init__(
        self, seed: Seed, performers: Sequence[Performer], stance: Stance, plain: bool = False
    ) -> None:
        """`plain` keeps to the middle of every range, with the arms hanging."""
        self.rng = np.random.default_rng(seed)
        self.lines = [Timeline(self.rng, performer) for performer in performers]
        self._acts: list[Act] = []
        self._kicks: list[_Kick] = []
        for line, place, heading_deg in zip(self.lines, *stance, strict=True):
            line.variety = 0.4 if plain else 1.0
            line.choose_rest(plain=plain or line.chance(0.5))
            line.arms[:], line.body[PLACE], line.body[Body.HEADING] = line.rest, -place, heading_deg
            line.begin()

    @property
    def stance(self) -> Stance:
        bodies = np.array([line.body for line in self.lines])
        return Stance(-bodies[:, PLACE], bodies[:, Body.HEADING])

    def wait(self, duration_s: float = 0.0) -> float:
        """Lets whoever is behind catch up, then both wait. Returns the time reached."""
        until_s = max(line.now_s for line in self.lines) + duration_s
        for line in self.lines:
            line.advance(until_s - line.now_s)
        return until_s

    def take_up(self, goal: Stance) -> None:
        """Both go to their places and turn."""
        change_m = goal.gap_m - self.stance.gap_m
        ways = goal.places - self.stance.places
        walking = abs(change_m) > SHUFFLE_M
        for line, way in zip(self.lines, ways, strict=True):
            if change_m < -SHUFFLE_M and math.hypot(*way) > SHUFFLE_M:
                behaviours.turn(line, math.degrees(math.atan2(*-way)))
        start_s = self.wait()
        for line, place, heading_deg, way in zip(self.lines, *goal, ways, strict=True):
            way_m = math.hypot(*way)
            backwards = change_m > 0 and way_m < 1.2 and line.chance(0.25)
            if walking and way_m > SHUFFLE_M and not backwards:
                behaviours.walk(line, *place)
            elif walking:
                line.body[PLACE] = -place
                line.advance(0.4 + way_m * line.draw((1, 1.5)))
            else:
                turn_deg = (heading_deg - line.body[Body.HEADING] + 180) % 360 - 180
                line.body[PLACE], line.body[Body.HEADING] = -place, line.body[Body.HEADING] + turn_deg
                line.advance(0.4 + max(way_m * line.draw((2, 3.5)), abs(turn_deg) / line.draw((110, 200))))
        if walking:
            self._acts.append(Act(start_s, self.wait(), "approach" if change_m < 0 else "depart"))
            self.wait(self.lines[0].draw((0.2, 0.7)))
            for line, heading_deg in zip(self.lines, goal.headings_deg, strict=True):
                behaviours.turn(line, heading_deg)
        self.wait()

    def play(self, script: DuetScript, first: int, side: int) -> None:
        """Performer number `first` takes the part "a". Both lead with the arm on `side`."""
        cast = self.lines[first], self.lines[1 - first]
        draw = cast[0].draw
        for line in cast:
            line.lead, line.speed = side, 1.0
        shoulders_m = [SHOULDER_HEIGHT_M * line.performer.scale for line in cast]
        meeting_m = (sum(shoulders_m) / 2) * (1 + draw(script.meeting_m) / SHOULDER_HEIGHT_M)
        speed = math.exp(draw((-0.35, 0.3)))

        def run(beats: Sequence[Beat]) -> float:
            now_s = max(line.now_s for line in cast)
            for beat in beats:
                now_s += draw(beat["t"]) / speed
                self._beat(cast, beat, now_s, meeting_m)
            return now_s

        self.wait()
        start_s = run(script.start)
        end_s = run([*script.opening, *[*script.keys] * round(draw(script.repeats)), *script.closing])
        self._acts.append(Act(start_s, end_s, script.label))
        run(script.end)
        for line in cast:
            line.lower()
        self.wait()

    def duet(self) -> Duet:
        frames = round(self.wait() * FPS) + 3
        motions = []
        for line in self.lines:
            line.advance(0.2)
            whole = line.motion()
            joints, palms, curls = (
                np.concatenate([track[: frames - 1], track[-1:]])
                for track in (whole.joints, whole.palms, whole.curls)
            )
            for kick in self._kicks:
                if kick.line is line:
                    _swing_leg(joints, kick)
            motions.append(replace(whole, joints=joints, palms=palms, curls=curls, acts=tuple(self._acts)))
        return motions[0], motions[1]

    def _beat(self, cast: tuple[Timeline, Timeline], beat: Beat, until_s: float, meeting_m: float) -> None:
        parts = [(cast[0], cast[1], beat.get("a", {})), (cast[1], cast[0], beat.get("b", {}))]
        parts = [(line, partner, {**beat.get("each", {}), **key}) for line, partner, key in parts]
        # Both step first, so that a hand aims at where the partner will be.
        gap_m = self.stance.gap_m
        for line, partner, key in parts:
            step_m = line.draw(key.get("step", 0)) * line.performer.scale
            if "close" in key:
                step_m = (gap_m - line.draw(key["gap"]) * line.performer.scale) * key["close"]
            line.body[PLACE] += step_m * unit(partner.body[PLACE] - line.body[PLACE])
            line.body[Body.HEADING] += line.draw(key.get("turn", 0)) * SIDES[line.lead]
        for line, partner, key in parts:
            if "kick" in key:
                lift_rad, back_s = math.radians(line.draw(key["kick"])), line.draw((0.35, 0.65))
                times_s = line.now_s, until_s, until_s + back_s
                ahead = unit(line.body[PLACE] - partner.body[PLACE])
                self._kicks.append(_Kick(line, line.lead, times_s, ahead, lift_rad, line.draw((0.05, 0.4))))
            line.move(_aimed(line, partner, key, meeting_m) | {"t": until_s - line.now_s})


def _aimed(line: Timeline, partner: Timeline, key: Key, meeting_m: float) -> dict[str, Any]:
    """The key in a single performer's terms: `meet` and `touch` become `at`."""
    aimed = dict(key)
    sign = SIDES[line.lead]
    for name, control, mirror in (
        ("crouch", Body.CROUCH, 1),
        ("bend", Body.BEND, 1),
        ("twist", Body.TWIST, sign),
    ):
        if name in aimed:
            line.body[control] = line.draw(aimed.pop(name)) * mirror
    other = {**key} if key.get("both") else dict(key.get("other", {}))
    for arm, side in ((aimed, line.lead), (other, RIGHT if line.lead == LEFT else LEFT)):
        if "meet" in arm or "touch" in arm:
            arm["at"] = _target(line, partner, arm, side, meeting_m).tolist()
        elif arm.get("rest"):
            line.arms[side] = line.rest[side]
    return aimed | {"other": other}


def _shoulders(line: Timeline) -> Floats:
    """Between the shoulders, in the rig's body frame of the whole stage."""
    bend, heading = np.radians(line.body[[Body.BEND, Body.HEADING]])
    crouch_m = line.body[Body.CROUCH]
    own = stack(
        0, SHOULDER_HEIGHT_M - crouch_m - 0.45 * (1 - np.cos(bend)), 0.29 * np.sin(bend) - 0.4 * crouch_m
    )
    return rotate(own * line.performer.scale, heading, Z, X) + stack(
        line.body[Body.RIGHT], 0, line.body[Body.AHEAD]
    )


def _target(line: Timeline, partner: Timeline, arm: Mapping[str, Any], side: int, meeting_m: float) -> Floats:
    own, theirs = _shoulders(line), _shoulders(partner)
    way = partner.body[PLACE] - line.body[PLACE]
    middle = line.body[PLACE] + way / 2
    origin = theirs if "touch" in arm else stack(middle[0], meeting_m, middle[1])
    outwards = np.array([SIDES[side], 1, 1])
    offset = np.array([line.draw(part) for part in arm.get("touch") or arm["meet"]]) * partner.performer.scale
    goal = origin + rotate(offset * outwards, math.atan2(*way), Z, X)
    facing_rad = math.radians(line.body[Body.HEADING] + line.body[Body.TWIST])
    place: Floats = rotate(goal - own, facing_rad, X, Z) * outwards
    return place / (line.performer.scale * line.performer.arms)


class _Kick(NamedTuple):
    line: Timeline
    side: int
    times_s: tuple[float, float, float]
    """When the foot leaves the floor, is furthest out, and is back."""
    ahead: Floats
    """x and z on the stage."""
    lift_rad: float
    fold: float
    """How much the leg shortens on the way, as the knee comes up first."""


def _swing_leg(joints: Floats, kick: _Kick) -> None:
    """The rig's legs only walk, so a kick is laid over its (T, 20, 3) joints."""
    times_s, (start_s, out_s, end_s) = np.arange(len(joints)) / FPS, kick.times_s
    share = np.minimum(smoothstep(times_s, start_s, out_s), smoothstep(times_s, end_s, out_s))
    during, chain = share > 0, [joint[kick.side] for joint in (HIPS, KNEES, ANKLES, FEET)]
    hip, knee, ankle, foot = (joints[during, joint] for joint in chain)
    share, ahead, down = share[during, None], stack(kick.ahead[0], 0, kick.ahead[1]), np.array([0.0, 1, 0])
    thigh_m, shin_m = length(knee - hip), length(ankle - knee)
    direction = np.sin(share * kick.lift_rad) * ahead + np.cos(share * kick.lift_rad) * down
    goal = hip + direction * (thigh_m + shin_m) * (0.97 - kick.fold * 4 * share * (1 - share))
    goal = ankle + smoothstep(share, 0, 0.15) * (goal - ankle)
    new_knee, new_ankle = bend_limb(hip, goal, ahead - down, thigh_m, shin_m)
    toes = new_ankle + swing(foot - ankle, unit(ankle - knee), unit(new_ankle - new_knee))
    for joint, moved in zip(chain[1:], (new_knee, new_ankle, toes), strict=True):
        joints[during, joint] = moved
