"""Rebuilds the shipped `japanese` model: python -m recognizer.recipes.japanese --help"""

import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.model_file import save_model
from recognizer.recipes.exam.questions import HELD
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import Setting, random_setting
from recognizer.sessions.session import Take
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Progress, Split, train
from sensors.virtual.acting.behaviours import CROSSINGS
from sensors.virtual.acting.japanese import finger_drill, japanese_routine
from sensors.virtual.acting.routines import behaviour_routine, everyday_routine
from sensors.virtual.acting.scripts import JAPANESE

NOTICE = "Trained on scripted motion only; me, money and peace need the performer within 2 m."

TAKES = 1000
TAKE_S = 15
VALIDATION_SHARE = 0.06
SEATED_SHARE = 0.2
CLOSE_SHARE = 0.45
CLEAR_PIXEL_M = 0.005
"""Where a pixel is no wider than this, a finger is three or more across."""
TRAINING_SEED, VALIDATION_SEED = 0, 1

RECIPE = replace(
    RECIPES["gesture"],
    reels=16,
    # Bodies, cameras and strokes already vary, and a hidden hand would leave a finger gesture unknowable.
    augmentation=replace(
        RECIPES["gesture"].augmentation,
        yaw_rad=0.2,
        tilt_rad=0.12,
        scale=0.1,
        reach=0.2,
        hidden_hand_share=0,
        max_thinning=0.25,
        max_speed=1.25,
    ),
)


def japanese(
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    work: Annotated[Path, typer.Option(help="A folder for prepared takes and checkpoints: 5 GB.")],
    takes: Annotated[
        int, typer.Option(min=1, help=f"Takes of about {TAKE_S} s, each with its own body.")
    ] = TAKES,
    updates: Annotated[int, typer.Option(min=1)] = 12_000,
) -> None:
    """Train on scripted motion in virtual rooms, seen through the live pipeline."""
    split = Split(
        [_take(TRAINING_SEED, number) for number in range(takes)],
        [_take(VALIDATION_SEED, number) for number in range(math.ceil(takes * VALIDATION_SHARE))],
        "scripted motion of other bodies in other rooms",
    )
    model = train(split, JAPANESE, replace(RECIPE, updates=updates), work, _log)
    save_model(replace(model, card=model.card | {"notice": NOTICE}), out)


def close_setting(rng: np.random.Generator) -> Setting:
    """Any installation that shows the fingers."""
    while True:
        setting = random_setting(rng)
        if setting.distance_m / setting.lens.fx <= CLEAR_PIXEL_M:
            return setting


def _take(seed: int, number: int) -> Take:
    rng = np.random.default_rng([seed, number])
    close, seated, held = rng.random() < CLOSE_SHARE, rng.random() < SEATED_SHARE, None
    if (kind := rng.random()) < 0.04:
        name = str(rng.choice([*CROSSINGS, *HELD]))
        motion, seated, held = behaviour_routine(rng, name, TAKE_S), False, HELD.get(name)
    elif kind < 0.12:
        motion = everyday_routine(rng, TAKE_S, seated=seated, roam_m=0.0 if close else 0.5)
    elif kind < 0.4:
        motion, close = finger_drill(rng, TAKE_S, seated=seated), True
    else:
        motion = japanese_routine(rng, TAKE_S, seated=seated)
    setting = close_setting(rng) if close else random_setting(rng)
    return ScriptedTake(
        f"{seed}.{number}", motion, setting, int(rng.integers(2**31)), seated, held, "scripted"
    )


def _log(progress: Progress) -> None:
    if line := progress.describe():
        print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    typer.run(japanese)
