"""Scripted lessons and everyday behaviour in random rooms, for each kind of thing that can be taught.

A seed chooses the bodies, their habits, the room and the camera.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognizer.recipes.interactions.programmes import random_pair
from recognizer.recipes.interactions.takes import filmed
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import close_setting, random_setting
from recognizer.sessions.session import Take
from sensors.virtual.acting.couple import Couple, Stance
from sensors.virtual.acting.duet_routines import company, passing_by
from sensors.virtual.acting.duet_scripts import DuetScript, duet_scripts
from sensors.virtual.acting.editing import join
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import RIGHT
from sensors.virtual.acting.routines import demo_piece, everyday_routine
from sensors.virtual.acting.scripts import CUSTOM, load_scripts
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.motion import Motion

EXAMPLES = 5
EVERYDAY_S = 30
MARGIN_S = 0.5
"""An act spans the stroke alone, and a recorded label the way from rest and back too."""
SIGNS = ("horns", "three", "fist", "flat")
"""Hand shapes, all shown with the arm as in `peace`."""
NEW_DUETS = (
    DuetScript(
        "high_five",
        gap_m=(0.8, 1.05),
        meeting_m=(0.15, 0.35),
        opening=[
            {"t": (0.4, 0.6), "each": {"at": [0.25, 0.3, 0.1], "elbow": 30, "fingers": "flat"}},
            {"t": (0.2, 0.3), "each": {"meet": [0.02, 0, -0.02]}},
        ],
        closing=[{"t": 0.15}],
    ),
    DuetScript(
        "bow",
        gap_m=(1.2, 1.6),
        opening=[{"t": (0.6, 0.9), "each": {"bend": (25, 45), "nod": (5, 20)}}, {"t": (0.1, 0.5)}],
        closing=[{"t": (0.6, 0.9), "each": {"bend": 0, "nod": 0}}],
    ),
)
KNOWN_DUETS = ("handshake", "kick", "hug")
MAX_TURN_DEG = 30


class Course(NamedTuple):
    base: str
    lesson: Callable[[int], Take]
    everyday: Callable[[int], Take]


def arm_lesson(seed: int) -> Take:
    rng, performer = np.random.default_rng(seed), Performer.random(seed)
    pieces = [demo_piece(rng, label, performer) for label in CUSTOM * EXAMPLES]
    motion = _labelled(join(pieces, [0] * len(pieces)))
    return ScriptedTake(f"arms {seed}", motion, random_setting(rng), seed, person=str(seed))


def finger_lesson(seed: int) -> Take:
    """Near enough to show the fingers, and turned by 21 degrees at most."""
    setting = close_setting(np.random.default_rng(seed))
    setting = replace(setting, turn_deg=setting.turn_deg / 2, desk=False)
    return ScriptedTake(
        f"fingers {seed}", finger_signs(seed, SIGNS * EXAMPLES), setting, seed, person=str(seed)
    )


def finger_signs(seed: int, shapes: Sequence[str]) -> Motion:
    line, peace = Timeline(seed, Performer.random(seed)), load_scripts("japanese")["peace"]
    for shape in shapes:
        script = replace(peace, label=shape, keys=[{**key, "fingers": shape} for key in peace.keys])
        line.advance(0.8)
        line.prepare(script)
        line.perform(script, line.draw((0.7, 1.5)))
        line.lower()
    line.advance(1)
    return _labelled(line.motion())


def pair_lesson(seed: int) -> Take:
    """Either of the two may take the leading part."""
    rng = np.random.default_rng(seed)
    couple = Couple(rng, random_pair(rng), Stance.apart(1.1))
    for script in (*NEW_DUETS, *(duet_scripts(label)[0] for label in KNOWN_DUETS)):
        stance = Stance.apart(couple.lines[0].draw(script.gap_m))
        for _ in range(EXAMPLES):
            couple.take_up(stance)
            couple.wait(0.8)
            couple.play(script, int(rng.integers(2)), RIGHT)
            couple.wait(0.8)
    return filmed(f"pair {seed}", [*map(_labelled, couple.duet())], rng, MAX_TURN_DEG)


def everyday_alone(seed: int) -> Take:
    rng = np.random.default_rng(seed)
    seated, roam_m = seed % 5 == 1, 0.5 * (seed % 5 == 2)
    motion = everyday_routine(rng, EVERYDAY_S, seated=seated, roam_m=roam_m)
    return ScriptedTake(f"everyday {seed}", motion, random_setting(rng), seed, seated, person=str(seed))


def everyday_together(seed: int) -> Take:
    rng = np.random.default_rng(seed)
    pair, gap_m = random_pair(rng), rng.uniform(0.7, 1.8)
    duet = passing_by(rng, pair, EVERYDAY_S) if seed % 5 == 1 else company(rng, pair, gap_m, EVERYDAY_S)
    return filmed(f"company {seed}", [replace(motion, acts=()) for motion in duet], rng, MAX_TURN_DEG)


def _labelled(motion: Motion) -> Motion:
    acts = (act for act in motion.acts if act.label not in ("approach", "depart"))
    wider = (act._replace(start_s=act.start_s - MARGIN_S, end_s=act.end_s + MARGIN_S) for act in acts)
    return replace(motion, acts=tuple(wider))


COURSES = {
    "arms": Course("gestures", arm_lesson, everyday_alone),
    "fingers": Course("japanese", finger_lesson, everyday_alone),
    "pairs": Course("interactions", pair_lesson, everyday_together),
}
