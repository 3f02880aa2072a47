"""Which gestures may be made with either hand."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.probes import Singles
from models.reach import in_a_mirror, projected
from models.warping import Templates
from recognizer.teaching.examples import Stretch
from recognizer.teaching.store import STRIDE, WIDTH
from recognizer.training.mirror import OPPOSITES

CLASH = 0.08
"""So much more like another gesture than the original is."""


def with_either_hand(examples: Sequence[Stretch], metric: Singles) -> NDArray[np.bool_]:
    """In the order of the labels. Not a gesture whose side or direction seems to matter: its name says so,
    or it becomes another of the gestures in a mirror or when played backwards."""
    movements = [example.steps[::STRIDE] for example in examples]
    templates = Templates.of([projected(one, metric) for one in movements], WIDTH)
    labels = np.array([example.label for example in examples])

    def like_others(some: Sequence[Singles], label: str) -> float:
        ends = [templates.at_end(projected(one, metric))[labels != label].max(initial=0) for one in some]
        return float(np.median(ends))

    def sided(label: str) -> bool:
        own = [movements[index] for index in np.flatnonzero(labels == label)]
        limit = like_others(own, label) + CLASH
        return (
            not OPPOSITES.keys().isdisjoint(re.findall("[a-z]+", label))
            or like_others([in_a_mirror(one) for one in own], label) > limit
            or like_others([-one[::-1] for one in own], label) > limit
        )

    return np.array([not sided(label) for label in dict.fromkeys(labels.tolist())], np.bool_)
