"""How the shipped `interactions` model is trained."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from models.model_file import save_model
from recognizer.recipes.interactions import programmes
from recognizer.recipes.interactions.common import DataOption, SizeOption, UpdatesOption, WorkOption
from recognizer.recipes.interactions.motion import recorded_motion
from recognizer.recipes.interactions.programmes import Maker
from recognizer.recipes.interactions.takes import RenderedTake
from recognizer.recipes.log import log
from recognizer.training.recipe import RECIPES
from recognizer.training.train import Split, train
from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.acting.skeleton_files import PairClip

INTERACTING_TAKES, COMPANY_TAKES, PASSING_TAKES, ALONE_TAKES = 120, 25, 15, 20
SCRIPTED_CLIPS, BODIES_A_CLIP = 450, 2
"""A clip alone teaches an act from a third of the frames that a continuous take needs."""
VALIDATION_SHARE = 0.1
SCRIPTED_SHARE = 0.45
"""Trackers lose the arms of people who touch, so scripts look more like real depth than skeletons do."""
CREDITS = (
    "Rendered real motion: the skeletons of SBU Kinect Interaction (Yun et al., 2012) and K3HI "
    "(Hu et al., 2013). Scripted motion: Kinesic's own. No real depth."
)
NOTICE = "Trained on rendered people only. It needs both of them in view, roughly side-on, at 2 to 4.5 m."
RECIPE = RECIPES["interaction"]
THRESHOLD = 0.7
"""Validation holds few people who do not interact, and chooses 0.5. On 20 minutes of them, from the exam's
validation seeds, this spares a third of the false events and costs no F1."""


def interactions(
    data: DataOption,
    work: WorkOption,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    size: SizeOption = 1,
    updates: UpdatesOption = 10_000,
) -> None:
    """Train on recorded and scripted pairs in virtual rooms, all seen through the live pipeline."""
    model = train(curriculum(data, size), INTERACTIONS, replace(RECIPE, updates=updates), work, log)
    card = model.card | {"data": CREDITS, "notice": NOTICE}
    save_model(replace(model, threshold=THRESHOLD, card=card), out)


def curriculum(data: Path, size: float) -> Split:
    recorded = recorded_motion(data)
    return Split(
        _takes(recorded.training, size, seed=0),
        _takes(recorded.validation, size * VALIDATION_SHARE, seed=1),
        "a sixth of K3HI's clips, and scripted motion",
    )


def _takes(clips: Sequence[PairClip], size: float, seed: int) -> list[RenderedTake]:
    """A smaller size gives some of the same takes, so that their preparation is not lost."""
    kinds: list[tuple[int, Maker]] = [
        (INTERACTING_TAKES, lambda rng: programmes.interacting(rng, clips, SCRIPTED_SHARE)),
        (SCRIPTED_CLIPS, programmes.scripted_clip),
        (COMPANY_TAKES, programmes.in_company),
        (PASSING_TAKES, programmes.passing),
        (ALONE_TAKES, lambda rng: programmes.alone(rng, clips)),
    ]
    bodies = range(math.ceil(size * BODIES_A_CLIP))
    recorded = [programmes.recorded_clip(clip, body) for body in bodies for clip in clips]
    return [*itertools.chain(*programmes.seeded_takes(kinds, size, seed)), *recorded]
