"""Where the 3D view looks from. It follows the people until the user takes over."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.window.state.picture import Figure, Picture

VERTICAL_FOV_DEG = 50.0

_EASE_S = 0.3
_SLACK = (0.25, 0.25, 0.15, 0.35, 1.0, 1.0)  # people may sway and gesture this much before the view follows
_SETTLED = 0.004
_HEADROOM_M = 0.4  # for a raised hand and the name above it
_FOOTROOM_M = 0.25


class Viewpoint(NamedTuple):
    """An orbit round the point (x, y, z) of the display frame."""

    x: float
    y: float
    z: float
    distance_m: float
    elevation_deg: float
    azimuth_deg: float = -90.0


def overhead(picture: Picture) -> Viewpoint:
    """High above the floor in front of the camera, where zones are drawn."""
    return Viewpoint(0.0, 2.4, picture.floor_m + 0.2, 5.8, 52.0)


def facing(picture: Picture, aspect: float) -> Viewpoint:
    """Before the watched people, near enough that they fill a view of this width over height."""
    figures: Sequence[Figure] = [figure for figure in picture.figures if figure.watched] or picture.figures
    if not figures:
        return Viewpoint(0.0, 2.6, picture.floor_m + 1.0, 2.9, 9.0)
    left, right = min(f.centre[0] for f in figures), max(f.centre[0] for f in figures)
    low, high = min(f.low_m for f in figures) - _FOOTROOM_M, max(f.head_m for f in figures) + _HEADROOM_M
    half_m = max((high - low) / 2, ((right - left) / 2 + 0.9) / aspect)
    distance_m = half_m / math.tan(math.radians(VERTICAL_FOV_DEG / 2))
    return Viewpoint((left + right) / 2, min(f.centre[1] for f in figures), (low + high) / 2, distance_m, 9.0)


class Follower:
    """Glides to the viewpoints it is offered, and ignores small changes so that the view stays calm."""

    def __init__(self) -> None:
        self._goal: Viewpoint | None = None

    def offer(self, viewpoint: Viewpoint) -> None:
        if self._goal is None or (np.abs(np.subtract(viewpoint, self._goal)) > _SLACK).any():
            self._goal = viewpoint

    def advance(self, current: Viewpoint, elapsed_s: float) -> Viewpoint | None:
        """The next viewpoint on the way, or None when there."""
        if self._goal is None:
            return None
        gap = np.subtract(self._goal, current)
        gap[-1] = (gap[-1] + 180) % 360 - 180
        if np.abs(gap).max() < _SETTLED:
            return None
        return Viewpoint(*(current + gap * (1 - math.exp(-elapsed_s / _EASE_S))).tolist())
