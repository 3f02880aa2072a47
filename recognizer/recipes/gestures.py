"""Rebuilds the shipped `gestures` model: python -m recognizer.recipes.gestures --help"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.gesture_cnn import GestureDesign
from models.model_file import save_model
from recognizer.recipes.exam.questions import HELD, HELD_OUT_ACTIONS
from recognizer.recipes.log import log
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import random_setting
from recognizer.recipes.staging.takes import joined_takes, staged_takes
from recognizer.sessions.session import Take
from recognizer.training.augment import Augmentation
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Split, train
from sensors.virtual.acting.behaviours import CROSSINGS, SWIPES
from sensors.virtual.acting.clip_routines import clip_routine, uses_legs
from sensors.virtual.acting.routines import behaviour_routine, everyday_routine, mixed_routine
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.acting.skeleton_files import SkeletonClip, kinder_gator_clips
from sensors.virtual.body.figure import Held
from sensors.virtual.motion import Motion

TEACHERS, VALIDATION_PERSON, EXAM_PEOPLE = ("1", "3", "5"), "7", ("2", "4")

# Takes of about half a minute each.
STAGED_TAKES, JOINED_TAKES = 27, 9  # for each real person
MIXED_TAKES, EVERYDAY_TAKES, SPECIAL_TAKES = 128, 33, 4
KINDER_GATOR_TAKES = 54
VALIDATION_SHARE = 0.1

TAKE_S = 30
CLIPS_IN_A_TAKE = 8
SEATED_SHARE = 0.22
MARGINS_S = (0.1, 0.2)
"""A rendered act spans the stroke alone. These let the network see most of it before it must decide."""
EXTRA_STEPS = tuple(0 if label in SWIPES else 2 for label in GESTURES)
"""A swipe is over in a few steps. Waiting on the others spares a third of validation's false events."""
CREDITS = (
    "Real depth: UTD-MHAD (Chen, Jafari and Kehtarnavaz, 2015), placed in virtual rooms. "
    "Rendered real motion: Kinder-Gator (Aloba et al., 2018). Scripted motion: Kinesic's own."
)
RECIPE = replace(
    RECIPES["gesture"],
    design=GestureDesign(hand=False),
    reels=16,
    extra_steps=EXTRA_STEPS,
    reel_steps=72,
    # The takes already vary widely. Legs say nothing about these gestures, and cost a third of an update.
    augmentation=Augmentation(
        yaw_rad=0.15,
        tilt_rad=0.09,
        scale=0.09,
        shift_m=0.035,
        roi_jitter_m=0.02,
        reach=0.3,
        hidden_legs_share=0.7,
        max_thinning=0.4,
        max_speed=1.25,
    ),
)


def gestures(
    data: Annotated[Path, typer.Option(envvar="KINESIC_DATA", help="Holds utd-mhad/ and kinder-gator/.")],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    work: Annotated[Path, typer.Option(help="A folder for prepared takes and checkpoints: 3 GB.")],
    for_exam: Annotated[bool, typer.Option(help="Leave out the exam's people and unseen actions.")] = False,
    size: Annotated[float, typer.Option(min=0.01, help="Scales the number of takes.")] = 1,
    updates: Annotated[int, typer.Option(min=1)] = 4800,
) -> None:
    """Train on real depth, rendered real motion and scripts, all seen through the live pipeline."""
    model = train(curriculum(data, for_exam, size), GESTURES, replace(RECIPE, updates=updates), work, log)
    save_model(replace(model, card=model.card | {"data": CREDITS}), out)


def curriculum(data: Path, for_exam: bool, size: float) -> Split:
    """Validation has a real person, Kinder-Gator's last two, and scripted bodies of its own."""
    clips = kinder_gator_clips(data / "kinder-gator")
    held = sorted({clip.person for clip in clips})[-2:]

    def real(people: Sequence[str], leave_out: Sequence[str]) -> list[Take]:
        return [
            *staged_takes(data, people, math.ceil(size * STAGED_TAKES), leave_out=leave_out),
            *joined_takes(data, people, math.ceil(size * JOINED_TAKES), leave_out=leave_out),
        ]

    def rendered(validating: bool) -> list[Take]:
        share, rng = size * (VALIDATION_SHARE if validating else 1), np.random.default_rng(int(validating))
        own = [clip for clip in clips if (clip.person in held) == validating]
        return [*_scripted(share, rng), *_kinder_gator(own, math.ceil(share * KINDER_GATOR_TAKES), rng)]

    return Split(
        [*real(TEACHERS, HELD_OUT_ACTIONS), *rendered(False), *([] if for_exam else real(EXAM_PEOPLE, ()))],
        [*real([VALIDATION_PERSON], HELD_OUT_ACTIONS), *rendered(True)],
        f"UTD-MHAD's person {VALIDATION_PERSON}, two of Kinder-Gator's people, and scripted motion",
    )


def _scripted(size: float, rng: np.random.Generator) -> Iterator[Take]:
    for routine, count in ((mixed_routine, MIXED_TAKES), (everyday_routine, EVERYDAY_TAKES)):
        for _ in range(math.ceil(size * count)):
            seated, roam_m = rng.random() < SEATED_SHARE, 0.5 * (rng.random() < 0.2)
            yield _rendered(routine(rng, TAKE_S, seated=seated, roam_m=roam_m), "scripted", seated, rng)
    for name in (*CROSSINGS, *HELD):
        for _ in range(math.ceil(size * SPECIAL_TAKES)):
            yield _rendered(behaviour_routine(rng, name, TAKE_S), "scripted", False, rng, HELD.get(name))


def _kinder_gator(clips: Sequence[SkeletonClip], count: int, rng: np.random.Generator) -> Iterator[Take]:
    people = sorted({clip.person for clip in clips})
    for number in range(count):
        person, seated = people[number % len(people)], rng.random() < SEATED_SHARE
        own = [
            clip.motion for clip in clips if clip.person == person and not (seated and uses_legs(clip.motion))
        ]
        # Few of its clips are gestures.
        weights = np.array([3.0 if motion.acts else 1.0 for motion in own])
        chosen = rng.choice(len(own), CLIPS_IN_A_TAKE, p=weights / weights.sum())
        motion = clip_routine(rng, [own[index] for index in chosen], seated=seated)
        yield _rendered(motion, f"kinder-gator {person}", seated, rng)


def _rendered(
    motion: Motion, person: str, seated: bool, rng: np.random.Generator, held: Held | None = None
) -> Take:
    before_s, after_s = MARGINS_S
    acts = tuple(
        act._replace(start_s=act.start_s - before_s, end_s=act.end_s + after_s) for act in motion.acts
    )
    setting, seed = random_setting(rng), int(rng.integers(2**31))
    return ScriptedTake(person, replace(motion, acts=acts), setting, seed, seated, held, person)


if __name__ == "__main__":
    typer.run(gestures)
