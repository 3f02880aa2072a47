"""The colours that mean something: a person keeps theirs in the cloud, the scores and the log."""

import colorsys

type Rgb = tuple[float, float, float]

_PEOPLE: tuple[Rgb, ...] = (
    (0.30, 0.86, 0.78),
    (1.00, 0.71, 0.33),
    (0.72, 0.62, 1.00),
    (1.00, 0.52, 0.64),
    (0.42, 0.72, 1.00),
    (0.74, 0.89, 0.38),
)
UNWATCHED: Rgb = (0.58, 0.61, 0.66)
_GOLDEN_TURN = 0.381966


def person_colour(track: int) -> Rgb:
    return _PEOPLE[(track - 1) % len(_PEOPLE)]


def label_colour(index: int) -> Rgb:
    """The colour of a model's label. Neighbours, such as the two swipes, get hues far apart."""
    return colorsys.hsv_to_rgb((0.58 + index * _GOLDEN_TURN) % 1, 0.5, 0.92)
