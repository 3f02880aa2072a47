from pathlib import Path

import pytest

from recognizer.errors import DataError
from recognizer.sessions.labels import Span
from recognizer.sessions.session import Session, people_of
from recognizer.training.splits import folds_of, labels_of, split_takes


def takes(people, labels="ab", repeats=1):
    return [
        Session(Path(f"{person}{label}{repeat}.mkv"), [Span(0, 1, label, str(person))])
        for person in people
        for label in labels
        for repeat in range(repeats)
    ]


def test_the_last_fifth_of_the_people_validates():
    split = split_takes(takes(range(1, 11)))
    assert people_of(split.validation) == {"9", "10"}
    assert people_of(split.training) == set("12345678")


def test_one_persons_sessions_are_held_out_gesture_by_gesture():
    split = split_takes(takes([1], repeats=5))
    assert [take.spans[0].label for take in split.validation] == ["a", "b"]


@pytest.mark.parametrize("few", [takes([1]), takes([1], "a"), takes([1], "a") + takes([2], "b")])
def test_a_gestures_only_examples_are_never_held_out(few):
    split = split_takes(few)
    assert (split.training, split.validation) == (few, [])


@pytest.mark.parametrize(
    ("all_takes", "by_person"), [(takes(range(7)), True), (takes([1, 2], repeats=3), False)]
)
def test_each_take_validates_in_exactly_one_fold(all_takes, by_person):
    folds = folds_of(all_takes, 5)
    assert sorted(take.name for fold in folds for take in fold.validation) == sorted(
        t.name for t in all_takes
    )
    for fold in folds:
        assert len(fold.training) + len(fold.validation) == len(all_takes)
        assert labels_of(fold.validation) == ("a", "b")
        assert people_of(fold.training).isdisjoint(people_of(fold.validation)) == by_person


def test_too_few_sessions_for_the_folds_are_refused():
    with pytest.raises(DataError, match="5 folds need 5 sessions"):
        folds_of(takes([1, 2]), 5)
