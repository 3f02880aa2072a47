"""The recorded interactions, and which of them the shipped model may learn from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sensors.virtual.acting.skeleton_files import PairClip, k3hi_clips, sbu_clips

EXAM_PERSON = "7"
PARTS = 6


class Recorded(NamedTuple):
    training: Sequence[PairClip]
    validation: Sequence[PairClip]
    exam: Sequence[PairClip]


def recorded_motion(data: Path) -> Recorded:
    """The exam has every SBU clip with one of its people in it, and the last sixth of each K3HI class.

    K3HI names no people, so runs of clips, in the order of their names, stand in for them. Validation has
    K3HI's last sixth but one, and none of SBU, whose every clip is in a test fold.
    """
    sbu, k3hi = sbu_clips(data / "sbu-skeleton"), k3hi_clips(data / "k3hi-skeleton")
    parts: list[list[PairClip]] = [[] for _ in range(PARTS)]
    for label in sorted({clip.label for clip in k3hi}):
        own = [clip for clip in k3hi if clip.label == label]
        for number, clip in enumerate(own):
            parts[number * PARTS // len(own)].append(clip)
    *training, validation, exam = parts
    return Recorded(
        [clip for clip in sbu if EXAM_PERSON not in clip.people]
        + [clip for part in training for clip in part],
        validation,
        [clip for clip in sbu if EXAM_PERSON in clip.people] + exam,
    )
