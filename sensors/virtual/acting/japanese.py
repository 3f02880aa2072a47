"""Routines of the Japanese gestures, among the movements that are most easily mistaken for them."""

from collections.abc import Sequence
from dataclasses import replace

from sensors.virtual.acting import behaviours
from sensors.virtual.acting.performer import Seed
from sensors.virtual.acting.scripts import GESTURES, JAPANESE, Key, Script, load_scripts
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.motion import Motion

WRONG_FINGERS = {
    "me": "relaxed grip flat open scoop four",  # not a fist: from the front, the hand hides the index finger
    "money": "flat open relaxed grip fist scoop point point_loosely thumb_up vee four",
    "peace": "point point_loosely gun three four flat open relaxed fist horns little thumb_up ring",
}
"""For each gesture that only the fingers tell from a look-alike, the look-alikes' hand shapes."""
FINGER_GESTURES = tuple(WRONG_FINGERS)
OTHER_GESTURES = tuple(label for label in GESTURES if label != "cross_arms")  # which is not_allowed


def japanese_routine(seed: Seed, seconds: float, *, seated: bool = False) -> Motion:
    """At least `seconds` at the origin. Half of the things done are Japanese gestures; the rest should give
    no event: a finger gesture with the wrong fingers, other near misses, other gestures, everyday behaviour.

    Everything but the everyday behaviour has an Act, so that a false event can be traced to its cause.
    """
    line = Timeline(seed, seated=seated)
    behaviours.idle(line)
    due: list[str] = []
    while line.now_s < seconds:
        behaviours.vary(line)
        line.speed **= 0.7
        match line.pick([0.5, 0.2, 0.07, 0.08, 0.13, 0.02]):
            case 0:
                due = due or [JAPANESE[index] for index in line.rng.permutation(len(JAPANESE))]
                _gesture(line, behaviours.gesture_script(line, due.pop()))
            case 1:
                _gesture(line, with_wrong_fingers(line, _any_of(line, FINGER_GESTURES)))
            case 2:
                misses = {name: one for name, one in load_scripts("japanese").items() if not one.label}
                name = _any_of(line, list(misses))
                _gesture(line, replace(misses[name], label=name))
            case 3:
                behaviours.gesture(line, _any_of(line, OTHER_GESTURES))
            case 4:
                behaviours.everyday(line)
            case _:
                behaviours.wander_arms(line)
        if line.chance(0.8):
            line.lower()
            line.advance(0.1 + line.rng.exponential(0.4))
            if line.chance(0.08):
                behaviours.idle(line)
        else:  # the hand stays up, and opens
            line.prepare(ready := load_scripts("everyday")["hand_ready"])
            line.straighten()
            line.perform(ready, line.draw((0.3, 1.2)))
    line.lower()
    line.advance(0.6)
    return line.motion()


def finger_drill(seed: Seed, seconds: float, *, seated: bool = False) -> Motion:
    """Finger gestures and their near misses in quick turns, with the hand kept up: many shapes a minute."""
    line = Timeline(seed, seated=seated)
    behaviours.vary(line)
    line.advance(0.5)
    before = None
    while line.now_s < seconds:
        label = _any_of(line, FINGER_GESTURES)
        right = label != before and line.chance(0.55)
        script = behaviours.gesture_script(line, label) if right else with_wrong_fingers(line, label)
        before = label if right else None
        line.straighten()
        line.prepare(script)
        line.perform(script, line.draw((0.45, 0.9)))
    line.lower()
    return line.motion()


def with_wrong_fingers(line: Timeline, label: str) -> Script:
    """A finger gesture's very arm movement with another hand shape, labelled `near_` and its label."""
    script = behaviours.gesture_script(line, label)
    shape = _any_of(line, WRONG_FINGERS[label].split())
    keys: list[Key] = [{**key, "fingers": shape} for key in script.keys]
    return replace(script, label=f"near_{label}", keys=keys)


def _gesture(line: Timeline, script: Script) -> None:
    line.prepare(script)
    if script.start and line.chance(0.3):
        line.advance(line.draw((0.05, 0.8)))
    line.perform(script)


def _any_of(line: Timeline, names: Sequence[str]) -> str:
    return names[int(line.rng.integers(len(names)))]
