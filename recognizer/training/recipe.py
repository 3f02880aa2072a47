"""How each architecture is trained."""

from dataclasses import dataclass

from models.gesture_cnn import GestureDesign
from models.gesture_paper import PaperDesign
from models.network import Design
from recognizer.training.augment import Augmentation


@dataclass(frozen=True)
class Recipe:
    design: Design
    augmentation: Augmentation
    updates: int
    reels: int
    """Reels in a batch."""
    learning_rate: float
    weight_decay: float = 0.0
    reel_steps: int = 96
    every: int = 1
    """Learn from one step in this many, for networks whose every decision is dear."""
    gesture_weight: float = 2.0
    """What a step in which a gesture is due counts, against a step of "no gesture"."""
    step_hz: float = 15.0


RECIPES = {
    "gesture": Recipe(
        GestureDesign(),
        Augmentation(
            yaw_rad=0.45,
            tilt_rad=0.17,
            scale=0.14,
            shift_m=0.05,
            roi_jitter_m=0.04,
            reach=0.35,
            hidden_legs_share=0.15,
            hidden_hand_share=0.25,
            max_thinning=0.4,
            max_speed=1.35,
        ),
        updates=3000,
        reels=8,
        learning_rate=0.003,
        weight_decay=0.05,
    ),
    "gesture-paper": Recipe(
        PaperDesign(), Augmentation(roi_jitter_m=0.05), updates=3000, reels=6, learning_rate=0.0005, every=16
    ),
}
