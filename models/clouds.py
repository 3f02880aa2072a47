"""What every network is given: one point cloud of a body for each step."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray


class Subject(Enum):
    """What a network looks at."""

    PERSON = "person"
    PERSON_AND_HAND = "person and hand"
    """Two clouds a step: the body, then a finer one centred on the active hand."""
    PAIR = "pair"
    """Two people who are close to each other, as one cloud."""


@dataclass(frozen=True, eq=False)
class Clouds:
    """Sequences of equal length, flattened. Each starts with one extra cloud, the step before its first.

    Body frame, in metres: the origin is in the head (or the hand, or between two heads),
    y points down and z away from the camera.
    """

    points: NDArray[np.float32]
    """(points, 3), cloud after cloud."""
    offsets: NDArray[np.int64]
    """(clouds + 1,): cloud i is `points[offsets[i]:offsets[i + 1]]`."""
    sequences: int

    @property
    def steps(self) -> int:
        """The length of each sequence, without its extra cloud."""
        return (len(self.offsets) - 1) // self.sequences - 1

    @classmethod
    def of(cls, sequences: Sequence[Sequence[NDArray[np.float32]]]) -> Self:
        clouds = [cloud for sequence in sequences for cloud in sequence]
        offsets = np.array([0, *accumulate(map(len, clouds))], np.int64)
        return cls(np.concatenate(clouds), offsets, len(sequences))
