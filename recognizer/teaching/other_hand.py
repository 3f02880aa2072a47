"""Mirror images of the examples, so that a gesture can be made with either hand."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.reach import Singles
from models.warping import Templates
from recognizer.teaching.examples import Stretch
from recognizer.training.mirror import OPPOSITES

CLASH = 0.08
"""So much more like another gesture than the original is."""


def with_mirror_images(examples: Sequence[Stretch]) -> list[Stretch]:
    """In the order of their labels. A gesture gets none if its side or its direction seems to matter:
    its name says so, or it becomes another of the gestures in a mirror or when played backwards."""
    templates = Templates.of([example.steps for example in examples])
    labels = np.array([example.label for example in examples])

    def like_others(movements: Sequence[Singles], label: str) -> float:
        return float(np.median([templates.at_end(one)[labels != label].max(initial=0) for one in movements]))

    both = []
    for label in dict.fromkeys(labels.tolist()):
        own = [example for example in examples if example.label == label]
        images = [replace(example, mirrored=True) for example in own]
        limit = like_others([one.steps for one in own], label) + CLASH
        sided = (
            not OPPOSITES.keys().isdisjoint(re.findall("[a-z]+", label))
            or like_others([one.steps for one in images], label) > limit
            or like_others([-one.steps[::-1] for one in own], label) > limit
        )
        both += own if sided else own + images
    return both
