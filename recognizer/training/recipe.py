"""How each architecture is trained."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from models.gesture_cnn import GestureDesign
from models.gesture_forest import ForestDesign
from models.gesture_lstm import LstmDesign
from models.gesture_paper import PaperDesign
from models.interaction import InteractionDesign, PaperInteractionDesign
from models.network import Design
from recognizer.training.augment import Augmentation
from recognizer.training.schedule import Schedule

ROI_JITTER_M = 0.05
"""One voxel."""


@dataclass(frozen=True)
class Recipe:
    design: Design
    augmentation: Augmentation
    updates: int
    reels: int
    """Reels in a batch."""
    learning_rate: float
    weight_decay: float = 0.0
    muon: bool = False
    """Give the hidden layers to the Muon optimiser, which needs far fewer updates than Adam."""
    reel_steps: int = 96
    every: int = 1
    """Learn from one step in this many, for networks whose every decision is dear."""
    gesture_weight: float = 2.0
    """What a step in which a gesture is due counts, against a step of "no gesture"."""
    joined_s: float = math.inf
    """A span whose beginning was missed is due after this much of it: a handshake shows in any part."""
    step_hz: float = 15.0
    extra_steps: tuple[int, ...] = ()
    """As in `Model`. Validation chooses the threshold with them."""
    schedule: Schedule = Schedule.COOLING
    epochs: int | None = None
    """Stop after this many, if that comes before `updates`."""
    cools_down_on_all: bool = True
    """Whether the last updates of a cooling schedule learn from the validation takes too."""
    mirror: bool = True
    """Show half of the reels mirrored, when every label's mirror image is known."""
    whole_clips: bool = False
    """A reel is one labelled span, stretched to `reel_steps` by interval frame sampling."""
    starting_weights: Path | None = None
    """A safetensors file with some of the network's weights. The others start at random."""

    def with_roi_jitter(self, wanted: bool) -> Recipe:
        size_m = (self.augmentation.roi_jitter_m or ROI_JITTER_M) if wanted else 0.0
        return replace(self, augmentation=replace(self.augmentation, roi_jitter_m=size_m))


GESTURE_PAPER = Recipe(
    PaperDesign(),
    Augmentation(roi_jitter_m=ROI_JITTER_M),
    updates=40_000,
    reels=6,
    learning_rate=0.0005,
    every=8,
    schedule=Schedule.PLATEAU,
    epochs=60,
    mirror=False,
)

RECIPES = {
    "gesture": Recipe(
        GestureDesign(probes=True, exemplars=600),
        Augmentation(
            yaw_rad=0.45,
            tilt_rad=0.17,
            scale=0.2,
            shift_m=0.05,
            roi_jitter_m=0.04,
            reach=0.6,
            hidden_legs_share=0.05,
            hidden_hand_share=0.25,
            max_thinning=0.4,
            max_speed=1.6,
        ),
        updates=1200,
        reels=8,
        muon=True,
        learning_rate=0.003,
        weight_decay=0.05,
    ),
    "gesture-paper": GESTURE_PAPER,
    "gesture-lstm": replace(GESTURE_PAPER, design=LstmDesign(), learning_rate=0.001),
    "forest": replace(GESTURE_PAPER, design=ForestDesign(), updates=150, every=4, epochs=2),
    "interaction": Recipe(
        InteractionDesign(),
        Augmentation(
            yaw_rad=0.2,
            tilt_rad=0.09,
            scale=0.08,
            shift_m=0.04,
            hidden_legs_share=0.08,
            max_thinning=0.35,
            max_speed=1.2,
        ),
        updates=4000,
        reels=6,
        muon=True,
        learning_rate=0.003,
        weight_decay=0.05,
        reel_steps=64,
        every=2,
        joined_s=0.4,
        step_hz=10.0,
    ),
    "interaction-paper": Recipe(
        PaperInteractionDesign(),
        Augmentation(yaw_rad=0.7, tilt_rad=0.17, max_thinning=0.5, point_jitter_m=0.012),
        updates=1_000_000,
        reels=32,
        learning_rate=0.001,
        reel_steps=24,
        every=24,
        schedule=Schedule.HALVING,
        epochs=90,
        mirror=False,
        whole_clips=True,
    ),
}
