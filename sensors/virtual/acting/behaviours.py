"""Things that a performer does. Each adds to a Timeline and leaves the arms at rest."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sensors.virtual.acting.rig import LEFT, PLACE, RIGHT, Body, X, Y
from sensors.virtual.acting.scripts import (
    GESTURES,
    SCRIPT_FILES,
    SCRIPTED,
    Script,
    load_scripts,
    mirrored_label,
)
from sensors.virtual.acting.timeline import Timeline

SWIPES = ("swipe_left", "swipe_right")


def vary(line: Timeline) -> None:
    """Chooses the hand and the speed, from half to double, for what comes next."""
    line.lead = LEFT if line.performer.left_handed != line.chance(0.25) else RIGHT
    line.speed = float(np.clip(line.performer.tempo * np.exp(line.rng.normal(0, 0.28)), 0.5, 2))


def gesture_script(line: Timeline, label: str, *, typical: bool = False) -> Script:
    """One of the ways to make this gesture with the leading hand."""
    written = mirrored_label(label) if line.lead == LEFT else label
    files = (load_scripts(name) for name, labels in SCRIPT_FILES.items() if label in labels)
    scripts = [script for known in files for script in known.values() if script.label == written]
    if not scripts:
        raise ValueError(f"No script performs {label!r}. The gestures are {', '.join(SCRIPTED)}.")
    return scripts[0 if typical else line.pick([script.weight for script in scripts])]


def _any_of(line: Timeline, labels: Sequence[str], label: str | None) -> str:
    return label or labels[int(line.rng.integers(len(labels)))]


def gesture(
    line: Timeline,
    label: str | None = None,
    *,
    up_before: bool = False,
    up_after: bool = False,
    lasting_s: float | None = None,
) -> None:
    """One gesture. The hand may wait in the air before it, and stay there after it."""
    script = gesture_script(line, _any_of(line, GESTURES, label))
    waits_aside = up_before and line.chance(0.4)
    if waits_aside:
        _hover(line, both=script.both)
    line.prepare(script)
    if up_before and not waits_aside:
        line.advance(line.draw((0.8, 3.5)))
    elif line.chance(0.35):
        line.advance(line.draw((0.05, 0.4)))
    line.perform(script, lasting_s)
    if up_after:
        # Arms that stayed crossed would still be making the gesture.
        if script.hold_s is not None or line.chance(0.4):
            _hover(line, both=script.both)
        else:
            line.advance(line.draw((1, 3.5)))
    elif script.hold_s is None and line.chance(0.35):
        line.advance(line.draw((0.05, 0.4)))
    line.lower()


def _hover(line: Timeline, *, both: bool) -> None:
    script = load_scripts("everyday")["hands_ready" if both else "hand_ready"]
    line.prepare(script)
    line.perform(script, line.draw((1, 3.5)))


def flowing(line: Timeline, label: str | None = None) -> None:
    """Two or three different gestures, with no rest between them."""
    label = _any_of(line, GESTURES, label)
    for _ in range(line.rng.integers(2, 4)):
        script = gesture_script(line, label)
        line.prepare(script)
        line.advance(line.draw((0.05, 0.5)))
        line.perform(script)
        if script.hold_s is None:
            line.advance(line.draw((0.05, 0.4)))
        label = _any_of(line, [other for other in GESTURES if other != label], None)
    line.lower()


def repeated_swipes(line: Timeline, label: str | None = None, count: int | None = None) -> None:
    """Two to four swipes about a second apart. The hand returns more slowly than it swipes."""
    script = gesture_script(line, _any_of(line, SWIPES, label))
    period_s, slack = line.draw((0.9, 1.4)), line.draw((0, 1))
    line.speed = line.draw((1.25, 1.75)) / period_s**0.5
    line.prepare(script)
    ready = line.arms.copy()
    line.advance(line.draw((0.05, 0.5)))
    for _ in range((count or line.rng.integers(2, 5)) - 1):
        next_s = line.now_s + period_s * line.draw((0.95, 1.05))
        line.perform(script)
        line.arms[:] = ready
        line.arms[line.lead, PLACE] += line.rng.normal(0, 0.02, 3)
        stroke_s = line.acts[-1].end_s - line.acts[-1].start_s
        back_s = max(0.9 * (next_s - line.now_s), 1.2 * stroke_s)
        sag = [0, -0.02 - slack * line.draw((0.15, 0.35)), -0.03 - slack * line.draw((0.05, 0.2))]
        line.move({"t": back_s * line.speed, "arc": sag})
        line.advance(next_s - line.now_s)
    line.perform(script)
    line.lower()


def everyday(line: Timeline, prefix: str = "") -> None:
    """One of the everyday scripts whose name starts with `prefix`."""
    scripts = [
        script
        for script in load_scripts("everyday").values()
        if script.name.startswith(prefix) and not (script.standing and line.seated)
    ]
    script = scripts[line.pick([script.weight for script in scripts])]
    line.speed **= 0.6
    line.prepare(script)
    line.perform(script)
    line.lower()


def wander_arms(line: Timeline) -> None:
    """Random arm movement. No hand visits three raised places in a row or sweeps sideways up there."""
    raised_m, raised_for = -0.25, [0, 0]
    for _ in range(line.rng.integers(3, 9)):
        for side in (LEFT, RIGHT) if line.chance(0.45) else (line.lead,):
            arm = line.arms[side]
            place = line.rng.uniform([0.02, -0.55, 0.05], [0.65, 0.5 if raised_for[side] < 2 else -0.35, 0.5])
            if max(place[Y], arm[Y]) > raised_m and abs(place[Y] - arm[Y]) < 0.45:
                place[X] = np.clip(place[X], arm[X] - 0.15, arm[X] + 0.15)
            raised_for[side] = raised_for[side] + 1 if place[Y] > raised_m else 0
            arm[:] = [
                *place,
                *line.rng.uniform([0, -80, -35, -15], [60, 90, 35, 15]),
                *[line.draw((0, 0.9))] * 5,
            ]
        line.body[[Body.BEND, Body.LEAN, Body.TWIST]] = line.rng.normal([2, 0, 0], [4, 3, 9])
        line.speed = line.draw((0.45, 1.2))
        line.travel()
        if line.chance(0.45):
            line.advance(line.draw((0.1, 1.2)))
    line.lower()


def idle(line: Timeline) -> None:
    """Shifts the weight and settles the arms somewhere else."""
    line.choose_rest()
    line.body[Body.SHIFT] = line.draw((-0.06, 0.06))
    line.speed = line.draw((0.35, 0.8))
    line.lower()
    line.advance(line.draw((0.3, 2.5)))


def turn(line: Timeline, heading_deg: float) -> None:
    """Turns the short way round. At 0 the performer faces -z, and at 90 what was their right."""
    change_deg = (heading_deg - line.body[Body.HEADING] + 180) % 360 - 180
    line.body[Body.HEADING] += change_deg
    line.advance(0.35 + abs(change_deg) / line.draw((110, 200)))


def walk(line: Timeline, x_m: float, z_m: float) -> None:
    """Walks to a place on the stage. A short way is stepped, without turning."""
    way = -np.array([x_m, z_m]) - line.body[[Body.RIGHT, Body.AHEAD]]
    distance_m = float(np.hypot(*way))
    if distance_m < 0.6:
        line.body[[Body.RIGHT, Body.AHEAD]] += way
        line.advance(0.6 + 2 * distance_m)
        return
    line.body[[Body.RIGHT, Body.AHEAD]] += way * 0.15 / distance_m
    turn(line, np.degrees(np.arctan2(*way)))
    speed_m_s = line.draw((0.7, 1.4)) * line.performer.scale**0.5
    for _ in range(3):
        line.body[[Body.RIGHT, Body.AHEAD]] += way * (1 - 0.15 / distance_m) / 3
        line.advance(distance_m / 3 / speed_m_s)


def sit_or_stand(line: Timeline) -> None:
    """Sits down on a seat behind the feet, or gets up from it."""
    goal = 0.0 if line.seated else 1.0
    line.body[[Body.SIT, Body.BEND]] = 0.6, line.draw((22, 45))
    line.arms[:, PLACE] = line.draw((0.17, 0.27)), line.draw((-0.52, -0.42)), line.draw((-0.05, 0.15))
    line.advance(line.draw((0.6, 1.0)))
    line.body[[Body.SIT, Body.BEND]] = goal, 0
    line.choose_rest()
    line.arms[:] = line.rest
    line.advance(line.draw((0.6, 1.1)))


def walk_through(line: Timeline) -> None:
    """Crosses the stage from 4 m out on one side to 4 m out on the other."""
    side = 4 if line.body[Body.RIGHT] > 0 else -4
    walk(line, side, line.draw((-0.7, 0.7)))


def enter_and_leave(line: Timeline) -> None:
    """Walks to the middle, faces the front for a while, and walks 4 m off."""
    walk(line, line.draw((-0.3, 0.3)), line.draw((-0.3, 0.3)))
    turn(line, line.draw((-25, 25)))
    idle(line)
    walk(line, 4 if line.chance(0.5) else -4, line.draw((-0.7, 0.7)))


GESTURE_BEHAVIOURS: dict[str, Callable[[Timeline, str | None], None]] = {
    "gesture": gesture,
    "hand_already_up": partial(gesture, up_before=True),
    "hand_stays_up": partial(gesture, up_after=True),
    "hand_up_throughout": partial(gesture, up_before=True, up_after=True),
    "flowing": flowing,
    "three_swipes": partial(repeated_swipes, count=3),
    "long_wave": lambda line, _: gesture(line, "wave", lasting_s=5),
    "held_cross_arms": lambda line, _: gesture(line, "cross_arms", lasting_s=5),
}
CROSSINGS: dict[str, Callable[[Timeline], None]] = {
    "walking_through": walk_through,
    "entering_and_leaving": enter_and_leave,
}
EVERYDAY_BEHAVIOURS: dict[str, Callable[[Timeline], None]] = {
    "talking": partial(everyday, prefix="talk"),
    "phone": partial(everyday, prefix="phone"),
    "touching_hair": partial(everyday, prefix="hair"),
    "touching_glasses": partial(everyday, prefix="glasses"),
    "touching_face": partial(everyday, prefix="face"),
    "drinking": partial(everyday, prefix="drink"),
    "folded_arms": partial(everyday, prefix="fold"),
    "raising_a_hand": partial(everyday, prefix="hand_"),
    "random_arms": wander_arms,
    "sitting_and_standing": sit_or_stand,
    "idle": idle,
    **CROSSINGS,
}
