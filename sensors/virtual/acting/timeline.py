"""Collects one performer's key poses over time, and turns them into a Motion."""

from collections.abc import Sequence

import numpy as np

from sensors.virtual.acting.performer import Performer, Seed
from sensors.virtual.acting.rig import (
    ARM_CONTROLS,
    CURLS,
    FPS,
    LEFT,
    PLACE,
    RIGHT,
    SEAT_BEHIND_M,
    Arm,
    Body,
    X,
    Y,
    Z,
    solve,
)
from sensors.virtual.acting.scripts import FINGERS, Key, Range, Script, load_rests, mirrored_label
from sensors.virtual.acting.vectors import Floats, drift, rotate, round_off, smoothstep
from sensors.virtual.motion import Act, Motion

_ARM_FIELDS = {control.name.lower(): control for control in Arm}
_POSTURE = {control.name.lower(): control for control in Body if control >= Body.CROUCH}
_SIDEWAYS = (Body.LEAN, Body.TWIST, Body.SHIFT)
_SWAY = {Body.BEND: 0.9, Body.LEAN: 0.6, Body.TWIST: 2.0, Body.SHIFT: 0.009, Body.SHRUG: 0.002, Body.NOD: 3.0}
_ARM_SWAY = np.array([0.005, 0.004, 0.007, 3, 5, 4, 3, *[0.03] * 5])


class Timeline:
    """Each call adds to the end. `arms` and `body` are the rig's controls: change them, then `advance`."""

    def __init__(self, seed: Seed, performer: Performer | None = None, *, seated: bool = False) -> None:
        self.rng = np.random.default_rng(seed)
        self.performer = performer or Performer.random(self.rng)
        self.variety = 1.0
        """How much of each range is used: 0 takes the middle, 1 all of it."""
        self.speed = self.performer.tempo
        self.lead = LEFT if self.performer.left_handed else RIGHT
        self.arms, self.body = np.zeros((2, ARM_CONTROLS)), np.zeros(len(Body))
        if seated:
            self.body[[Body.SIT, Body.AHEAD]] = 1, SEAT_BEHIND_M * self.performer.scale
        self.acts: list[Act] = []
        self._both = False
        self._centre: Floats = np.zeros(3)
        self._axes: Floats = np.eye(3)
        self.choose_rest(plain=True)
        self.arms[:] = self.rest
        self.begin()

    def begin(self) -> None:
        """Starts afresh from the controls as they are now."""
        self._times_s, self._arms, self._bodies = [0.0], [self.arms.copy()], [self.body.copy()]
        self._corners: list[int] = []
        self._arcs: list[tuple[float, float, Floats]] = []
        self.acts.clear()

    @property
    def now_s(self) -> float:
        return self._times_s[-1]

    @property
    def seated(self) -> bool:
        return bool(self.body[Body.SIT] > 0.5)

    def draw(self, value: Range) -> float:
        if isinstance(value, int | float):
            return value
        low, high = value
        return (low + high) / 2 + (high - low) * self.variety * (self.rng.random() - 0.5)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, weights: Sequence[float]) -> int:
        totals = np.cumsum(weights)
        return int(np.searchsorted(totals, self.rng.random() * totals[-1]))

    def advance(self, duration_s: float) -> None:
        """Reaches the present controls after this time; if none has changed, that is a pause."""
        self._times_s.append(self.now_s + max(duration_s, 0.02))
        self._arms.append(self.arms.copy())
        self._bodies.append(self.body.copy())

    def choose_rest(self, *, plain: bool = False) -> None:
        """Chooses where the arms go when they have nothing to do."""
        rests = load_rests()["seated" if self.seated else "standing"]
        weights = [rest["weight"] for rest in rests]
        self.rest = np.zeros_like(self.arms)
        choice = 0 if plain else self.pick(weights)
        for side in (LEFT, RIGHT):
            variety, self.variety = self.variety, 0 if plain else self.variety
            self._set_arm(self.rest[side], rests[choice])
            self.variety = variety
            if not plain and self.chance(0.3):
                choice = self.pick(weights)

    def lower(self) -> None:
        """Brings both arms to rest and straightens up."""
        self.arms[:] = self.rest
        self.straighten()
        self.travel()

    def straighten(self) -> None:
        """Sets the controls of the trunk and the head upright, for the next move."""
        self.body[[Body.CROUCH, Body.BEND, Body.LEAN, Body.TWIST, Body.SHRUG, Body.NOD]] = 0

    def travel(self) -> None:
        """Reaches the present controls in a natural time and on a natural curve."""
        before, after = self._arms[-1][:, PLACE], self.arms[:, PLACE]
        shift = np.abs(after - before)
        # A hand that stays up goes sideways slowly and on a dip; otherwise that would be a swipe.
        stays_up = smoothstep(np.minimum(before[:, Y], after[:, Y]), -0.5, -0.3)
        effort_m = (0.6 * shift.sum(axis=1) + stays_up * shift[:, X]).max()
        effort_m += abs(self.body - self._bodies[-1])[Body.BEND] / 70
        # One that rises or falls swings round the shoulder: ahead, and to the side of its higher end.
        higher = np.where(before[:, Y] > after[:, Y], before[:, X], after[:, X])
        arc = shift[:, Y, None] * [self.draw((-0.05, 0.18)), 0, self.draw((0.08, 0.42))]
        arc[:, X] += shift[:, Y] * (higher - 0.2) * self.draw((0, 0.6))
        arc[:, Y] -= self.draw((0.05, 0.3)) * shift[:, X]
        round_the_hip = (np.minimum(before[:, Z], after[:, Z]) < -0.1) & (shift[:, Z] > 0.1)
        arc[round_the_hip] = 0.2, -0.2 * shift[:, Y].max(), -0.05
        self._corners += [len(self._times_s) - 1, len(self._times_s)]
        self._curve((0.22 + 0.5 * effort_m) * self.draw((0.7, 1.35)) / self.speed**0.7, arc)

    def move(self, key: Key) -> None:
        """Reaches a key pose. It moves the leading arm, or both while the prepared script says so."""
        self._set_arm(self.arms[self.lead], key)
        if self._both:
            self._set_arm(self.arms[1 - self.lead], key)
        if "other" in key:
            self._set_arm(self.arms[1 - self.lead], key["other"])
        for name, control in _POSTURE.items():
            if name in key:
                mirrored = self.lead == LEFT and control in _SIDEWAYS
                self.body[control] = self.draw(key[name]) * (-1 if mirrored else 1)
        if "t" not in key:
            self.travel()
            return
        duration_s = self.draw(key["t"]) * self.draw((0.9, 1.1)) / self.speed
        if "arc" in key:
            arc = np.zeros((2, 3))
            arc[slice(None) if self._both else self.lead] = [self.draw(part) for part in key["arc"]]
            self._curve(duration_s, arc)
        else:
            self.advance(duration_s)

    def prepare(self, script: Script) -> None:
        """Draws this performance's place, size and slant, and moves through the script's `start`."""
        self._both = script.both
        self._centre = np.array([self.draw(part) for part in script.centre])
        axes: Floats = np.diag([-1.0 if script.flip else 1.0, 1, 1]) * self.draw(script.size)
        axes = rotate(axes, np.radians(self.draw(script.spin)), Y, X)
        self._axes = axes * [self.draw((0.85, 1.15)), self.draw((0.85, 1.15)), 1]
        if not script.both:
            self._axes[:2, Z] += self._axes[:2, :2] @ [self.draw((-0.2, 0.2)), self.draw((-0.25, 0.15))]
            self.arms[1 - self.lead] = self.rest[1 - self.lead]
        for key in script.start:
            self.move(key)

    def perform(self, script: Script, lasting_s: float | None = None) -> None:
        """Plays a prepared script's `keys`: one Act, if it has a label. `lasting_s` overrides its length."""
        start_s = self.now_s
        if script.lasts_s is None:
            for key in [*script.keys] * round(self.draw(script.repeats)):
                self.move(key)
        else:
            end_s = start_s + (lasting_s or self._mostly_short(script.lasts_s))
            while self.now_s < end_s:
                for key in script.keys:
                    self.move(key)
        if script.hold_s is not None:
            self.advance(lasting_s or self._mostly_short(script.hold_s))
        if script.label:
            label = mirrored_label(script.label) if self.lead == LEFT else script.label
            self.acts.append(Act(start_s, self.now_s, label))
        for key in script.end:
            self.move(key)

    def motion(self) -> Motion:
        """Everything so far, with sway added. The sway fades at both ends, so that pieces join exactly."""
        from scipy.interpolate import PchipInterpolator

        times_s = np.arange(int(np.ceil(self.now_s * FPS)) + 2) / FPS
        held_s = np.minimum(times_s, self.now_s)
        # This curve never overshoots a key, so pauses stay still and hands that meet do not pass each other.
        arms = PchipInterpolator(self._times_s, np.array(self._arms))(held_s)
        body = PchipInterpolator(self._times_s, np.array(self._bodies))(held_s)
        for start_s, end_s, arc in self._arcs:
            frames = slice(int(start_s * FPS), int(end_s * FPS) + 1)
            share = smoothstep(times_s[frames], start_s, end_s)[:, None, None]
            arms[frames, :, PLACE] += 4 * share * (1 - share) * arc
        # People flow from raising a hand into the gesture, and from that into lowering it.
        for key in sorted(set(self._corners) - {0, len(self._times_s) - 1}):
            before_s, at_s, after_s = self._times_s[key - 1 : key + 2]
            reach_s = self.draw((0.2, 0.5)) * min(at_s - before_s, after_s - at_s)
            round_off(arms[..., PLACE], round((at_s - reach_s) * FPS), round((at_s + reach_s) * FPS))

        fade = smoothstep(np.minimum(times_s, times_s[-1] - times_s), 0, 0.7) * self.performer.restlessness
        sway = drift(self.rng, times_s, len(_SWAY) + 2 * ARM_CONTROLS) * fade[:, None]
        body[:, list(_SWAY)] += sway[:, : len(_SWAY)] * list(_SWAY.values())
        unsupported = 1 + smoothstep(arms[..., Y, None], -0.3, 0) * smoothstep(arms[..., Z, None], 0.2, 0.4)
        arms += sway[:, len(_SWAY) :].reshape(arms.shape) * _ARM_SWAY * unsupported
        return solve(arms, body, self.performer, tuple(self.acts))

    def _mostly_short(self, duration_s: Range) -> float:
        low, high = np.broadcast_to(duration_s, 2)
        return float(low + (high - low) * self.draw((0, 1)) ** 2.5)

    def _curve(self, duration_s: float, arc: Floats) -> None:
        start_s = self.now_s
        self.advance(duration_s)
        self._arcs.append((start_s, self.now_s, arc))

    def _set_arm(self, arm: Floats, key: Key) -> None:
        if "at" in key:
            arm[PLACE] = [self.draw(part) for part in key["at"]]
        if "draw" in key:
            offset = [self.draw(part) + self.draw((-0.07, 0.07)) for part in key["draw"]]
            arm[PLACE] = self._centre + offset @ self._axes
        for name, control in _ARM_FIELDS.items():
            if name in key:
                arm[control] = self.draw(key[name])
        if "fingers" in key:
            shapes = key["fingers"].split()
            arm[CURLS] = FINGERS[shapes[int(self.rng.random() * self.variety * len(shapes))]]
