"""Whole performances from scripts. The same seed gives the same Motion.

Where `performer` is None, the seed draws one. A routine lasts at least `seconds`: the last thing begun is
finished. Performers stay at the origin and face -z unless a function says otherwise; a seated one has the
pelvis above the origin.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sensors.virtual.acting import behaviours
from sensors.virtual.acting.behaviours import CROSSINGS, EVERYDAY_BEHAVIOURS, GESTURE_BEHAVIOURS
from sensors.virtual.acting.performer import Performer, Seed
from sensors.virtual.acting.rig import Body
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.motion import Joint, Motion, Pose

_AVERAGE_ADULT = Performer()


def demo_piece(seed: Seed, label: str, performer: Performer = _AVERAGE_ADULT) -> Motion:
    """One clear gesture, 4 to 4.5 s long. One performer's pieces all start and end in the same pose."""
    line = Timeline(seed, performer)
    line.variety, line.speed = 0.4, line.rng.uniform(0.9, 1.1)
    line.advance(0.7)
    _show(line, label)
    line.advance(4 - line.now_s)
    return line.motion()


def everyday_piece(seed: Seed, performer: Performer) -> Motion:
    """A few seconds without a gesture, which chain with that performer's demo pieces."""
    line = Timeline(seed, performer)
    behaviours.vary(line)
    line.advance(line.draw((0.1, 0.6)))
    _any_everyday(line)
    return line.motion()


def preview(label: str) -> Motion:
    """A short loop that shows the typical way to make a gesture, right-handed and without sway."""
    line = Timeline(0, replace(_AVERAGE_ADULT, restlessness=0))
    line.variety, line.speed = 0, 0.75
    line.advance(0.2)
    _show(line, label)
    line.advance(0.3)
    return line.motion()


def _show(line: Timeline, label: str) -> None:
    script = behaviours.gesture_script(line, label, typical=True)
    line.prepare(script)
    line.advance(0.1)
    line.perform(script, lasting_s=1.1)
    line.lower()


def mixed_routine(
    seed: Seed,
    seconds: float,
    performer: Performer | None = None,
    *,
    gesture_share: float = 0.6,
    seated: bool = False,
    roam_m: float = 0.0,
) -> Motion:
    """Gestures in all their variants, as `gesture_share` of the things done, among everyday behaviour.

    With `roam_m`, a standing performer also walks that far from the origin, turns away, and sits down for a
    while. Gestures are made facing within 20 degrees of -z.
    """
    line = _settled(seed, performer, seated)
    labels: list[str] = []
    while line.now_s < seconds:
        behaviours.vary(line)
        if line.chance(gesture_share):
            labels = labels or [GESTURES[index] for index in line.rng.permutation(len(GESTURES))]
            _any_gesture(line, labels.pop())
        elif roam_m and not seated and line.chance(0.5 if line.seated else 0.25):
            _roam(line, roam_m)
        else:
            _any_everyday(line)
        line.advance(0.15 + line.rng.exponential(0.6))
        if line.chance(0.12):
            behaviours.idle(line)
    return line.motion()


def everyday_routine(
    seed: Seed,
    seconds: float,
    performer: Performer | None = None,
    *,
    seated: bool = False,
    roam_m: float = 0.0,
) -> Motion:
    """A mixed routine without any gesture."""
    return mixed_routine(seed, seconds, performer, gesture_share=0, seated=seated, roam_m=roam_m)


def behaviour_routine(
    seed: Seed,
    name: str,
    seconds: float = 0.0,
    performer: Performer | None = None,
    *,
    label: str | None = None,
    seated: bool = False,
) -> Motion:
    """One of GESTURE_BEHAVIOURS or EVERYDAY_BEHAVIOURS, at least once, with 1.5 s of rest on either side.

    `label` chooses the gesture, where that is open. CROSSINGS start and end 4 m to the side.
    """
    line = _settled(seed, performer, seated)
    if name in CROSSINGS:
        line.body[Body.RIGHT] = 4 if line.chance(0.5) else -4
        line.begin()
    line.advance(1.5)
    while True:
        behaviours.vary(line)
        if name in GESTURE_BEHAVIOURS:
            GESTURE_BEHAVIOURS[name](line, label)
        else:
            EVERYDAY_BEHAVIOURS[name](line)
        line.advance(1.5)
        if line.now_s >= seconds:
            return line.motion()


def random_pose(seed: Seed, performer: Performer, *, seated: bool = False) -> Pose:
    """A moment of a gesture, of everyday behaviour or of a walk, with the pelvis above the origin."""
    line = _settled(seed, performer, seated)
    behaviours.vary(line)
    if not seated and line.chance(0.2):
        behaviours.walk(line, 0, -3)
    else:
        choices: list[Callable[[Timeline], None]]
        choices = [behaviours.gesture, behaviours.everyday, behaviours.wander_arms, behaviours.idle]
        choices[line.pick([2, 4, 2, 2])](line)
    pose = line.motion().pose_at(line.rng.uniform(0, line.now_s))
    return pose._replace(joints=pose.joints - pose.joints[Joint.PELVIS] * np.array([1, 0, 1], np.float32))


def _settled(seed: Seed, performer: Performer | None, seated: bool) -> Timeline:
    line = Timeline(seed, performer, seated=seated)
    line.choose_rest()
    line.arms[:] = line.rest
    line.begin()
    line.advance(line.draw((0.3, 1.0)))
    return line


def _any_gesture(line: Timeline, label: str) -> None:
    if label in behaviours.SWIPES and line.chance(0.4):
        behaviours.repeated_swipes(line, label)
    elif line.chance(0.15):
        behaviours.flowing(line, label)
    else:
        behaviours.gesture(line, label, up_before=line.chance(0.25), up_after=line.chance(0.25))


def _any_everyday(line: Timeline) -> None:
    if line.chance(0.15):
        behaviours.wander_arms(line)
    else:
        behaviours.everyday(line)


def _roam(line: Timeline, roam_m: float) -> None:
    if line.seated or line.chance(0.2):
        behaviours.sit_or_stand(line)
        return
    if line.chance(0.7):
        behaviours.walk(line, line.draw((-roam_m, roam_m)), line.draw((-roam_m, roam_m)))
    if line.chance(0.5):
        behaviours.turn(line, line.draw((-180, 180)))
        _any_everyday(line)
    behaviours.turn(line, line.draw((-20, 20)))
