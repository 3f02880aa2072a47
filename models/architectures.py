"""The networks, by the name that `--arch` and the model file use."""

from collections.abc import Callable

from models.gesture_cnn import GestureDesign
from models.gesture_forest import ForestDesign
from models.gesture_lstm import LstmDesign
from models.gesture_paper import PaperDesign
from models.interaction import InteractionDesign, PaperInteractionDesign
from models.network import Design
from models.taught import TaughtDesign

ARCHITECTURES: dict[str, Callable[..., Design]] = {
    "gesture": GestureDesign,
    "gesture-paper": PaperDesign,
    "gesture-lstm": LstmDesign,
    "forest": ForestDesign,
    "interaction": InteractionDesign,
    "interaction-paper": PaperInteractionDesign,
    "taught": TaughtDesign,
}
