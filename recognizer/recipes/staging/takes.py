"""Continuous takes of UTD-MHAD's real depth for training. A take follows from its person, number and seed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from recognizer.recipes.staging.footage import utd_footage
from recognizer.recipes.staging.joined import JoinedTake
from recognizer.recipes.staging.montage import Montage, edit
from recognizer.recipes.staging.programmes import random_turns, shuffled
from recognizer.recipes.staging.settings import random_setting
from recognizer.recipes.staging.staged import StagedTake

ACTIONS_IN_A_TAKE = 8
PAUSE_S = (0.2, 1.6)
MARGINS_S = (0.1, 0.25)
"""A whole clip's span has rest at both ends. These give a cut one the same room to be decided in."""


def staged_takes(
    data: Path, people: Sequence[str], count: int, *, leave_out: Collection[str] = (), seed: int = 0
) -> list[StagedTake]:
    """`count` takes of about 35 s for each person, each in its own room and random setting.

    They come person by person, so that a worker holds few people's clips. `leave_out` names actions.
    """
    takes = []
    for person in people:
        for number in range(count):
            rng = np.random.default_rng([seed, int(person), number, 0])
            montage = _random_montage(data, person, leave_out, rng)
            takes.append(
                StagedTake(
                    f"staged {person}.{number}", montage, random_setting(rng), int(rng.integers(2**31))
                )
            )
    return takes


def joined_takes(
    data: Path, people: Sequence[str], count: int, *, leave_out: Collection[str] = (), seed: int = 0
) -> list[JoinedTake]:
    """As `staged_takes`, but as the research camera saw them, with no room."""
    takes = []
    for person in people:
        for number in range(count):
            rng = np.random.default_rng([seed, int(person), number, 1])
            takes.append(
                JoinedTake(f"joined {person}.{number}", _random_montage(data, person, leave_out, rng))
            )
    return takes


def _random_montage(data: Path, person: str, leave_out: Collection[str], rng: np.random.Generator) -> Montage:
    footage = utd_footage(data, person)
    footage = replace(footage, clips=tuple(clip for clip in footage.clips if clip.label not in leave_out))
    turns = shuffled(random_turns(footage, ACTIONS_IN_A_TAKE, rng), rng)
    return edit(footage, turns, rng, PAUSE_S, MARGINS_S)
