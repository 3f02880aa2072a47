"""Rebuilds the shipped `japanese` model: python -m recognizer.recipes.japanese --help"""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from safetensors.torch import save_file

from models.gesture_cnn import GestureDesign
from models.model_file import save_model
from recognizer.recipes.exam.questions import HELD
from recognizer.recipes.fingers import finger_weights
from recognizer.recipes.log import log
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import close_setting, random_setting
from recognizer.sessions.session import Take
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Split, train
from sensors.virtual.acting.behaviours import CROSSINGS
from sensors.virtual.acting.japanese import finger_drill, japanese_routine
from sensors.virtual.acting.routines import behaviour_routine, everyday_routine
from sensors.virtual.acting.scripts import JAPANESE

NOTICE = "Trained on scripted motion only; me, money and peace need the performer within 2 m."

FINGER_BODIES, FINGER_UPDATES = 1500, 12_000
TAKES, UPDATES = 400, 3200
TAKE_S = 15
VALIDATION_SHARE = 0.07
SPECIAL_SHARE, EVERYDAY_SHARE, DRILL_SHARE = 0.03, 0.08, 0.25
SEATED_SHARE = 0.2
CLOSE_SHARE = 0.45
TRAINING_SEED, VALIDATION_SEED = 0, 1

DESIGN = GestureDesign(hand=True)
RECIPE = replace(
    RECIPES["gesture"],
    design=DESIGN,
    reels=12,
    reel_steps=56,
    # Bodies, cameras and strokes already vary, and a hidden hand would leave a finger gesture unknowable.
    augmentation=replace(
        RECIPES["gesture"].augmentation,
        yaw_rad=0.17,
        tilt_rad=0.1,
        scale=0.1,
        shift_m=0.04,
        roi_jitter_m=0.02,
        reach=0.2,
        hidden_legs_share=0.8,  # they say nothing here, and cost a third of an update
        hidden_hand_share=0,
        max_thinning=0.25,
        max_speed=1.25,
    ),
)


def japanese(
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    work: Annotated[Path, typer.Option(help="A folder for prepared takes and checkpoints: 2 GB.")],
    size: Annotated[float, typer.Option(min=0.001, help="Scales the data and the updates.")] = 1,
) -> None:
    """Learn fingers from stills, then gestures from scripted motion seen through the live pipeline."""
    bodies, finger_updates, takes, updates = (
        math.ceil(size * count) for count in (FINGER_BODIES, FINGER_UPDATES, TAKES, UPDATES)
    )
    work.mkdir(parents=True, exist_ok=True)
    fingers = work / f"fingers-{bodies}-{finger_updates}.safetensors"
    if not fingers.exists():
        save_file(finger_weights(DESIGN, bodies, finger_updates, log), fingers)
    split = Split(
        [_take(TRAINING_SEED, number) for number in range(takes)],
        [_take(VALIDATION_SEED, number) for number in range(math.ceil(takes * VALIDATION_SHARE))],
        "scripted motion of other bodies in other rooms",
    )
    model = train(split, JAPANESE, replace(RECIPE, updates=updates, starting_weights=fingers), work, log)
    save_model(replace(model, card=model.card | {"notice": NOTICE}), out)


def _take(seed: int, number: int) -> Take:
    rng = np.random.default_rng([seed, number])
    close, seated, held = rng.random() < CLOSE_SHARE, rng.random() < SEATED_SHARE, None
    if (kind := rng.random()) < SPECIAL_SHARE:
        name = str(rng.choice([*CROSSINGS, *HELD]))
        motion, seated, held = behaviour_routine(rng, name, TAKE_S), False, HELD.get(name)
    elif kind < SPECIAL_SHARE + EVERYDAY_SHARE:
        motion = everyday_routine(rng, TAKE_S, seated=seated, roam_m=0.0 if close else 0.5)
    elif kind > 1 - DRILL_SHARE:
        motion, close = finger_drill(rng, TAKE_S, seated=seated), True
    else:
        motion = japanese_routine(rng, TAKE_S, seated=seated)
    setting = close_setting(rng) if close else random_setting(rng)
    return ScriptedTake(
        f"{seed}.{number}", motion, setting, int(rng.integers(2**31)), seated, held, "scripted"
    )


if __name__ == "__main__":
    typer.run(japanese)
