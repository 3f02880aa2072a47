"""Finds when, and which way round, a recorded performer makes a gesture."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sensors.virtual.acting.performer import REFERENCE_HEIGHT_M
from sensors.virtual.acting.rig import HANDS, SHOULDERS, X, Y
from sensors.virtual.acting.vectors import Floats
from sensors.virtual.motion import Act, Motion

_HANGING_M = -0.58
# A gesture lasts from the first to the last moment at which the hand is these shares of the way up.
_RAISED = {"draw_x": (0.85, 0.4), "circle": (0.6, 0.6), "draw_triangle": (0.7, 0.7), "push": (0.85, 0.85)}


def hand_paths(motion: Motion) -> Floats:
    """(T, 2, 3): the hands from between the shoulders: right, up and ahead, scaled to the reference body."""
    middle = motion.joints[:, SHOULDERS].mean(axis=1, keepdims=True)
    paths: Floats = (middle - motion.joints[:, HANDS]) * (REFERENCE_HEIGHT_M / motion.height_m)
    return paths


def find_act(motion: Motion, kind: str) -> Act | None:
    """The one gesture in a clip, or None where the skeleton does not show exactly one.

    `kind` is a label, or "swipe" or "circle", whose direction is then read from the hand's path.
    """
    paths = hand_paths(motion)
    hand = paths[:, np.quantile(paths[..., Y], 0.85, axis=0).argmax()]
    rise_m = hand[:, Y] - _HANGING_M
    top_m = np.quantile(rise_m, 0.95)
    if top_m < 0.25:
        return None
    if kind == "swipe":
        return _find_swipe(hand, rise_m > 0.55 * top_m, motion.fps)
    first, last = (np.flatnonzero(rise_m >= share * top_m) for share in _RAISED.get(kind, (0.8, 0.8)))
    if kind == "draw_triangle" and np.diff(first).max(initial=1) == 1:
        # The hand is at the apex only once, so the triangle begins and ends at a low corner.
        first = last = np.flatnonzero(rise_m >= 0.38 * top_m)
    path = hand[first[0] : last[-1] + 1, :2]
    if kind == "circle":
        centred = path - (path.min(axis=0) + path.max(axis=0)) / 2
        angle = np.unwrap(np.arctan2(centred[:, Y], centred[:, X]))
        turns = (angle[-1] - angle[0]) / (2 * np.pi)
        if not 0.7 < abs(turns) < 1.9:
            return None
        kind = "circle_counterclockwise" if turns > 0 else "circle_clockwise"
    elif kind == "wave":
        # The tracker misses a wave of the fingers alone, and what is left is only a raised hand.
        if sum(abs(path[end, X] - path[start, X]) > 0.025 for start, end in _runs(path[:, X])) < 3:
            return None
    elif kind.startswith("draw") and np.ptp(path, axis=0).min() < 0.15:
        return None
    return Act(float(first[0] / motion.fps), float(last[-1] / motion.fps), kind)


def _runs(values: Floats) -> list[tuple[int, int]]:
    """The first and last index of each stretch in which the values only rise or only fall."""
    turns = np.flatnonzero(np.diff(np.diff(values) > 0)) + 1
    return list(pairwise([0, *turns.tolist(), len(values) - 1]))


def _find_swipe(hand: Floats, raised: NDArray[np.bool_], fps: float) -> Act | None:
    # Sideways travel counts only while the hand is up, and for less while it rises or falls.
    step = np.diff(hand[:, :2], axis=0)
    level = np.abs(step[:, X]) / np.maximum(np.hypot(*step.T), 1e-6)
    travel_m = step[:, X] * raised[1:] * level**2
    runs = sorted(_runs(hand[:, X]), key=lambda run: -abs(travel_m[slice(*run)].sum()))
    widths_m = [float(travel_m[slice(*run)].sum()) for run in runs]
    if abs(widths_m[0]) < 0.22 or any(abs(width_m / widths_m[0]) > 0.65 for width_m in widths_m[1:]):
        return None
    done = np.cumsum(travel_m[slice(*runs[0])]) / widths_m[0]
    start, end = runs[0][0] + np.searchsorted(done, [0.01, 0.99])
    return Act(float(start / fps), float((end + 1) / fps), "swipe_right" if widths_m[0] > 0 else "swipe_left")
