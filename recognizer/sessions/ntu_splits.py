"""The four standard splits of NTU RGB+D, told from the sessions' names."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from recognizer.errors import DataError

if TYPE_CHECKING:
    from recognizer.sessions.session import Session

TRAINING_PEOPLE = frozenset(
    (
        *(1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38),
        *(45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82, 83, 84, 85, 86, 89),
        *(91, 92, 93, 94, 95, 97, 98, 100, 103),
    )
)
LAST_ACTION_OF_60 = 60


class ClipName(NamedTuple):
    setup: int
    camera: int
    person: int
    repeat: int
    action: int


class NtuSplit(StrEnum):
    CROSS_SUBJECT_60 = "ntu60-xsub"
    CROSS_VIEW_60 = "ntu60-xview"
    CROSS_SUBJECT_120 = "ntu120-xsub"
    CROSS_SETUP_120 = "ntu120-xset"

    def holds(self, name: ClipName) -> bool:
        return self.startswith("ntu120") or name.action <= LAST_ACTION_OF_60

    def trains_on(self, name: ClipName) -> bool:
        if self is NtuSplit.CROSS_VIEW_60:
            return name.camera != 1
        if self is NtuSplit.CROSS_SETUP_120:
            return name.setup % 2 == 0
        return name.person in TRAINING_PEOPLE


def parse_name(text: str) -> ClipName | None:
    match = re.fullmatch(r"S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})", text, re.IGNORECASE)
    return ClipName(*map(int, match.groups())) if match else None


def side_of(split: NtuSplit | None, sessions: Sequence[Session], *, training: bool) -> list[Session]:
    """The split's training or test sessions. Without a split, all of them."""
    if split is None:
        return list(sessions)
    chosen = []
    for session in sessions:
        if (name := parse_name(session.name)) is None:
            raise DataError(
                f"{session.path} is not named like a clip of NTU RGB+D, so {split} has no place for it. "
                "Give only what `kinesic import ntu` made, or leave out --split."
            )
        if split.holds(name) and split.trains_on(name) == training:
            chosen.append(session)
    if not chosen:
        side = "training" if training else "test"
        raise DataError(f"None of the sessions is on the {side} side of {split}. Import the rest of the set.")
    return chosen
