"""What teaching knows beforehand, of one person and of a pair. It suits any base.

`recognizer.recipes.movement_store` makes the file.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

import resources
from models.clouds import Subject
from models.probes import Singles

PATH = resources.FOLDER / "models" / "teaching.store"
"""In safetensors' format."""
WIDTH = 48
STRIDE = 2
"""It holds every second step of everyday movement, as a step's movement spans two."""
UNIT = 1 / 400
"""Of that movement, which is stored as int8."""


class Store(NamedTuple):
    metric: Singles
    """(probes, WIDTH): directions in which gestures differ more than their performers do."""
    everyday: Singles
    """(steps, probes): scripted everyday behaviour, without its pauses."""


def part_for(subject: Subject) -> str:
    return "pair" if subject is Subject.PAIR else "person"


@cache
def store_for(subject: Subject) -> Store:
    with safe_open(PATH, "np") as file:
        metric, everyday = (file.get_tensor(f"{part_for(subject)}.{name}") for name in Store._fields)
    return Store(metric, everyday * np.float32(UNIT))
