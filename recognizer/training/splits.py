"""Which takes teach, and which are held out to validate."""

from collections.abc import Sequence
from dataclasses import dataclass

from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE
from recognizer.sessions.session import Take, people_of


@dataclass(frozen=True)
class Split:
    training: Sequence[Take]
    validation: Sequence[Take]
    held_out: str
    """Who or what validates, in words."""


def labels_of(takes: Sequence[Take]) -> tuple[str, ...]:
    return tuple(sorted({span.label for take in takes for span in take.spans} - {IGNORE}))


def split_takes(takes: Sequence[Take]) -> Split:
    """Hold out a fifth of the people; of the sessions when there is one person; else nothing.

    What is left to teach always has every gesture.
    """
    people = _people(takes)
    by_person = _without_people(takes, people[-max(len(people) // 5, 1) :])
    parts = min(len(takes), 5)
    for split in (by_person, _without_sessions(takes, parts - 1, parts)):
        if split.training and split.validation and labels_of(split.training) == labels_of(takes):
            return split
    return Split(takes, [], "nothing")


def folds_of(takes: Sequence[Take], count: int) -> list[Split]:
    """For cross-validation: by person if there is one for each fold, else by session."""
    people, labels = _people(takes), labels_of(takes)
    by_person = [_without_people(takes, people[fold::count]) for fold in range(min(count, len(people)))]
    by_session = [_without_sessions(takes, fold, count) for fold in range(min(count, len(takes)))]
    for folds in (by_person, by_session):
        if len(folds) == count and all(labels_of(fold.training) == labels for fold in folds):
            return folds
    raise DataError(
        f"{count} folds need {count} sessions, and each gesture in two. Record more, or use fewer folds."
    )


def _people(takes: Sequence[Take]) -> list[str]:
    return sorted(people_of(takes), key=lambda person: (len(person), person))


def _without_people(takes: Sequence[Take], people: Sequence[str]) -> Split:
    held = [not people_of([take]).isdisjoint(people) for take in takes]
    return _split(takes, held, f"{'person' if len(people) == 1 else 'people'} {', '.join(people)}")


def _without_sessions(takes: Sequence[Take], part: int, parts: int) -> Split:
    """Sessions are dealt out gesture by gesture, so that each part gets its share of each."""
    dealt = set(sorted(range(len(takes)), key=lambda index: labels_of([takes[index]]))[part::parts])
    return _split(takes, [index in dealt for index in range(len(takes))], f"one session in {parts}")


def _split(takes: Sequence[Take], held: Sequence[bool], words: str) -> Split:
    return Split(
        [take for take, out in zip(takes, held, strict=True) if not out],
        [take for take, out in zip(takes, held, strict=True) if out],
        words,
    )
