"""The everyday movements that a taught gesture could be taken for."""

import itertools
from collections.abc import Sequence

import numpy as np

from models.probes import Singles
from models.reach import in_a_mirror, projected
from models.warping import Templates
from recognizer.teaching.advice import usual_likeness
from recognizer.teaching.close_calls import close_calls
from recognizer.teaching.examples import Stretch
from recognizer.teaching.store import STRIDE, WIDTH, Store

LOOK_ALIKES = 16
"""For each gesture."""
LEAST_LIKENESS = 0.28
LEEWAY = 0.05
"""A movement this nearly as like the examples as they are like each other is the gesture itself."""


def look_alikes(gestures: Sequence[Sequence[Stretch]], store: Store) -> list[list[Singles]]:
    """From each gesture's examples, the rows of the stored movements that are most like it."""
    if not gestures:
        return []
    movements = [[np.ascontiguousarray(one.rows[::STRIDE]) for one in examples] for examples in gestures]
    templates = Templates.of([*itertools.chain(*movements)], WIDTH)
    sides = projected(np.stack([store.everyday, in_a_mirror(store.everyday)]), store.metric)
    bounds = np.cumsum([0, *map(len, gestures)]).tolist()
    searches = close_calls(sides, np.ones(len(store.everyday), np.bool_), templates, bounds, LEAST_LIKENESS)
    found = []
    for own, calls in zip(movements, searches, strict=True):
        limit = usual_likeness(np.array([*map(Templates.of(own, WIDTH).at_end, own)])) - LEEWAY
        distinct = itertools.islice((call for call in calls if call.likeness < limit), LOOK_ALIKES)
        found.append([sides[side, first : last + 1].repeat(STRIDE, 0) for _, side, first, last in distinct])
    return found
