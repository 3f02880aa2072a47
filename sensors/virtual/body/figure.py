"""What a person looks like: size, build, clothes, hair and what they carry."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

type Hair = Literal["bald", "short", "full", "long", "bun", "cap"]
type Held = Literal["phone", "cup"]

ADULT_M = 1.75
CHILD_BELOW_M = 1.48


@dataclass(frozen=True)
class Figure:
    height_m: float = ADULT_M
    """Must be the height of the motion that it performs."""
    girth: float = 1.0
    """About 0.85 for thin, 1.4 for heavy."""
    curves: float = 0.0
    """From 0 to 1: wider hips and a bust, narrower waist and limbs."""
    top_m: float = 0.008
    """How far the clothes stand off the upper body: 0.04 is a padded coat."""
    trousers_m: float = 0.008
    sleeves: bool = True
    hem: float = 0.0
    """Where a skirt or a coat ends: 0 for none, 1 at the knee."""
    hair: Hair = "short"
    backpack: bool = False
    held: Held | None = None
    held_left: bool = False
    albedo: tuple[float, float, float, float] = (0.6, 0.4, 0.3, 0.3)
    """Of the top, the trousers, the shoes and the hair, in infrared."""
    seed: int = 0
    """Of the folds in the clothes."""

    @property
    def scale(self) -> float:
        return self.height_m / ADULT_M


def random_figure(rng: np.random.Generator, height_m: float, held: Held | None = None) -> Figure:
    def pick[Choice](odds: dict[Choice, float]) -> Choice:
        return list(odds)[rng.choice(len(odds), p=list(odds.values()))]

    def albedo(dark_odds: float) -> float:
        return rng.uniform(0.02, 0.12) if rng.random() < dark_odds else rng.uniform(0.25, 0.9)

    child = height_m < CHILD_BELOW_M
    woman = rng.random() < np.interp(height_m, [CHILD_BELOW_M, 1.55, 1.7, 1.85], [0.5, 0.9, 0.5, 0.05])
    coat = rng.random() < 0.22
    hair: dict[Hair, float] = {"bald": 0.1, "short": 0.62, "full": 0.13, "long": 0.05, "cap": 0.1}
    if woman:
        hair = {"short": 0.1, "full": 0.2, "long": 0.45, "bun": 0.22, "cap": 0.03}
    return Figure(
        height_m,
        girth=min(0.85 + rng.gamma(2.5, 0.05 if child else 0.075), 1.5),
        curves=rng.uniform(0.5, 1) if woman and not child else rng.uniform(0, 0.15),
        top_m=rng.uniform(0.02, 0.045) if coat else rng.uniform(0.002, 0.02),
        trousers_m=rng.uniform(0.002, 0.022),
        sleeves=coat or rng.random() < 0.6,
        hem=rng.uniform(0.45, 1.5) if rng.random() < (0.35 if coat or woman else 0) else 0.0,
        hair=pick(hair),
        backpack=rng.random() < 0.06,
        held=held,
        held_left=rng.random() < 0.35,
        albedo=(albedo(0.06), albedo(0.15), albedo(0.4), albedo(0.35)),
        seed=int(rng.integers(2**31)),
    )
