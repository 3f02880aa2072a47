"""What the finder knows of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recognizer.scene.level import Level
from recognizer.scene.outline import Ball, Outline
from recognizer.scene.sight import sight_of
from sensors.frame import Frame


@dataclass(frozen=True, slots=True)
class Person:
    track: int
    """From 1; the same for as long as the person is followed."""
    centre: tuple[float, float, float]
    """The median of the visible body, in the room frame."""
    zone: str | None
    watched: bool
    """In a zone (or no zones exist), and among the nearest four such."""


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """Holds no pixels, so it is small. It also fits the frame that follows its own."""

    level: Level
    people: tuple[Person, ...]
    """Nearest first."""
    outlines: Mapping[int, Outline]
    """By track."""

    def paint(self, frame: Frame) -> NDArray[np.uint16]:
        """(height, width): each pixel's track number, 0 for nobody."""
        image = np.zeros(frame.depth_mm.shape, np.uint16)
        sight = sight_of(frame)
        for person in self.people:
            self.outlines[person.track].paint(frame, sight, self.level, image, person.track)
        image *= frame.calibration.valid
        return image

    def points(
        self, person: Person, frame: Frame, pitch_m: float = 0.02, *, ball: Ball | None = None
    ) -> NDArray[np.float32]:
        """(points, 3) in the room frame: one for every `pitch_m` across the person, whatever the camera.

        With `ball`, only those inside it, at the cost of little more than those.
        """
        return self.outlines[person.track].points(sight_of(frame), self.level, pitch_m, ball)
