"""Learns UTD-MHAD's 27 actions from rendered skeletons alone, and is scored on its real depth.

python -m recognizer.recipes.interactions.transfer --help
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from models.clouds import Subject
from models.interaction import InteractionDesign
from recognizer.evaluation.evaluate import evaluate
from recognizer.recipes.interactions.common import DataOption, UpdatesOption, WorkOption, mistakes
from recognizer.recipes.interactions.takes import FPS, RenderedTake
from recognizer.recipes.log import log
from recognizer.recipes.papers_table import TEST_PEOPLE, TRAINING_PEOPLE, PublishedClip
from recognizer.recipes.staging.settings import Setting
from recognizer.sessions.importers import utd_mhad
from recognizer.sessions.importers.research import CALIBRATION
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Split, train
from sensors.virtual.acting.editing import rescale, retime
from sensors.virtual.acting.skeleton_files import utd_mhad_clips
from sensors.virtual.motion import Act
from sensors.virtual.noise import random_noise

RECIPE = replace(
    RECIPES["interaction"],
    design=InteractionDesign(watches=Subject.PERSON.value),
    augmentation=replace(RECIPES["interaction"].augmentation, reach=0.3, hidden_legs_share=0),
)


def transfer(
    data: DataOption,
    work: WorkOption,
    validate: Annotated[bool, typer.Option(help="Learn from people 1, 3 and 5, and score person 7.")] = False,
    bodies: Annotated[int, typer.Option(min=1, help="How often each clip is rendered.")] = 2,
    updates: UpdatesOption = 1200,
) -> None:
    """Train on the skeletons of people 1, 3, 5 and 7, and score the real depth of 2 and 4."""
    teachers, judges = (
        (TRAINING_PEOPLE[:-1], TRAINING_PEOPLE[-1:]) if validate else (TRAINING_PEOPLE, TEST_PEOPLE)
    )
    split = Split(rendered_clips(data, teachers, bodies), [], "nothing")
    model = train(split, utd_mhad.ACTIONS, replace(RECIPE, updates=updates), work, log)
    report = evaluate(real_clips(data, judges), model)
    print(
        f"Real depth of people {', '.join(judges)}: {report.clip_accuracy:.1%} of {len(report.guesses)} clips"
    )
    print(f"Commonest mistakes: {mistakes(report.guesses)}")


def real_clips(data: Path, people: Sequence[str]) -> list[PublishedClip]:
    return [
        PublishedClip.of(file) for file in utd_mhad.find_files(data / "utd-mhad") if file.person in people
    ]


def rendered_clips(data: Path, people: Sequence[str], bodies: int) -> list[RenderedTake]:
    """Each clip on several bodies, before a camera like the set's own, with no background."""
    takes = []
    for number, clip in enumerate(utd_mhad_clips(data / "utd-mhad", people)):
        label = utd_mhad.ACTIONS[int(clip.action) - 1]
        for body in range(bodies):
            rng = np.random.default_rng([number, body])
            motion = rescale(retime(clip.motion, rng.uniform(0.9, 1.1)), rng.uniform(1.55, 1.9))
            motion = replace(motion, acts=(Act(0, motion.duration_s, label),))
            setting = Setting(
                distance_m=rng.uniform(2.5, 3.2),
                height_m=rng.uniform(0.8, 1.5),
                tilt_deg=rng.uniform(0, 8),
                turn_deg=rng.normal(0, 10),
                lens=CALIBRATION,
                fps=FPS,
                noise=replace(random_noise(rng, structured_light=True), far_m=10, step_mm=1, border=0),
            )
            takes.append(RenderedTake(label, [motion], setting, int(rng.integers(2**31)), furnished=False))
    return takes


if __name__ == "__main__":
    typer.run(transfer)
