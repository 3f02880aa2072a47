"""Which way is down, and where the floor lies."""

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
        right = np.cross(down, (0.0, 0.0, 1.0))
        length = np.linalg.norm(right)
        right = right / length if length > 1e-6 else np.array([1.0, 0.0, 0.0])
        return cls(np.stack([right, down, np.cross(right, down)]), floor_y)

    @property
    def down(self) -> NDArray[np.float64]:
        """The unit vector of gravity in the camera's frame."""
        down: NDArray[np.float64] = self.rotation[1]
        return down

    def degrees_from(self, other: "Level") -> float:
        return float(np.degrees(np.arccos(min(1.0, self.down @ other.down))))
