"""Who performs: a body's proportions and a person's habits."""

from dataclasses import dataclass

import numpy as np

REFERENCE_HEIGHT_M = 1.75
"""Scripts and bone lengths are written for a body of this height."""

type Seed = int | np.random.Generator


@dataclass(frozen=True)
class Performer:
    """The defaults are an average right-handed adult. Numbers without a unit are ratios to that adult."""

    height_m: float = REFERENCE_HEIGHT_M
    legs: float = 1.0
    arms: float = 1.0
    shoulders: float = 1.0
    left_handed: bool = False
    tempo: float = 1.0
    restlessness: float = 1.0
    stance: float = 1.0
    slouch_deg: float = 0.0
    elbows_out_deg: float = 0.0
    seat: float = 1.0

    @classmethod
    def random(cls, seed: Seed, height_m: float | None = None) -> Performer:
        """Anyone from a child of five to a tall adult; one in five is a child."""
        rng = np.random.default_rng(seed)
        if height_m is None:
            child = rng.random() < 0.2
            height_m = rng.uniform(1.1, 1.5) if child else float(np.clip(rng.normal(1.71, 0.11), 1.48, 2.02))
        youth = max(1.55 - height_m, 0)
        return cls(
            height_m=height_m,
            legs=rng.uniform(0.96, 1.03) - 0.13 * youth,
            arms=rng.uniform(0.92, 1.05),
            shoulders=rng.uniform(0.87, 1.1),
            left_handed=rng.random() < 0.4,  # far above the true share, so that both hands are learnt
            tempo=float(np.exp(rng.normal(0, 0.18))),
            restlessness=rng.uniform(0.3, 1.8) + 2 * youth,
            stance=rng.uniform(0.65, 1.6),
            slouch_deg=rng.uniform(-3, 7),
            elbows_out_deg=rng.uniform(-8, 14),
            seat=rng.uniform(0.88, 1.2),
        )

    @property
    def scale(self) -> float:
        return self.height_m / REFERENCE_HEIGHT_M

    @property
    def head_m(self) -> float:
        """From the middle of the skull to its top. Children's heads are large for their height."""
        return float(0.115 * self.scale**0.35)
