"""Which way is down, and where the floor lies."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, eq=False)
class Level:
    """The room frame: the camera's frame, pitched and rolled so that y points down."""

    rotation: NDArray[np.float64]
    """(3, 3): room = camera @ rotation.T."""
    floor_y: float | None
    """The camera's height above the floor in metres, when a floor has been seen."""

    @classmethod
    def from_down(cls, down: NDArray[np.float64], floor_y: float | None = None) -> Self:
        """The level in which the camera-frame vector `down` is the y axis."""
        down = down / np.linalg.norm(down)
        roll = math.atan2(down[0], down[1])
        cos, sin = math.cos(roll), math.sin(roll)
        ahead = -sin * down[2], -cos * down[2], math.hypot(down[0], down[1])
        return cls(np.array([(cos, -sin, 0.0), down, ahead]), floor_y)

    @property
    def down(self) -> NDArray[np.float64]:
        """The unit vector of gravity in the camera's frame."""
        down: NDArray[np.float64] = self.rotation[1]
        return down

    def degrees_from(self, other: Level) -> float:
        return float(np.degrees(np.arccos(np.clip(self.down @ other.down, -1, 1))))
