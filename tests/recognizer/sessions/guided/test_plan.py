import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from recognizer.errors import DataError
from recognizer.sessions.guided.plan import Plan, load_course, named, new_course
from recognizer.sessions.labels import Span, labels_path, write_labels


def test_typed_names_become_those_that_a_labels_file_gives_back():
    plan = Plan(named(" Flap ,STIR、おいで，ｆｌａｐ;; "), " 02 ")  # noqa: RUF001
    assert (plan.gestures, plan.person) == (("flap", "stir", "おいで"), "2")
    assert len(named("Japanese")) == 9


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"gestures": (" ", "")}, "No gesture"),
        ({"gestures": ("Ignore",)}, "cannot be called"),
        ({"gestures": ("a\0b",)}, "control character"),
        ({"gestures": ("a" * 61,)}, "too long"),
        ({"gestures": tuple(map(str, range(51)))}, "at most 50"),
        ({"gestures": tuple("abcdefghij"), "free": True}, "at most 9"),
        ({"person": " "}, "not named"),
        ({"repeats": 0}, "1 to 100"),
        ({"natural_s": -1}, "0 to 600"),
    ],
)
def test_a_plan_that_cannot_be_followed_is_refused(fields, message):
    with pytest.raises(DataError, match=message):
        Plan(**{"gestures": ("a",), "person": "anna"} | fields)


@pytest.mark.parametrize("seed", range(10))
def test_takes_are_shuffled_in_rounds_with_no_gesture_twice_running(tmp_path, seed):
    owed = new_course(tmp_path / "a.mkv", Plan(tuple("abc"), "anna", 20)).owed(np.random.default_rng(seed))
    rounds = [tuple(owed[first : first + 3]) for first in range(0, 60, 3)]
    assert {tuple(sorted(one)) for one in rounds} == {tuple("abc")}
    assert len(set(rounds)) > 2
    assert all(one != other for one, other in pairwise(owed))


def test_a_moved_session_resumes_with_what_its_labels_lack(tmp_path):
    folder = tmp_path / "here"
    folder.mkdir()
    course = new_course(folder / "a.b.mkv", Plan(("a", "おいで"), "anna", 2)).continued()
    course.save()
    for recording, made in zip(course.recordings, (["a", "ignore"], ["a", "a", "おいで"]), strict=True):
        recording.touch()
        write_labels(labels_path(recording), [Span(n, n + 1, label, "anna") for n, label in enumerate(made)])
    resumed = load_course(folder.rename(tmp_path / "there") / "a.b.plan.json").continued()
    assert Counter(resumed.owed(np.random.default_rng(0))) == {"おいで": 1}
    assert resumed.recordings[-1] == tmp_path / "there" / "a.b-part3.mkv"


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "newer"), ({"plan": 1}, "damaged"), ({"recordings": ["../a.mkv"]}, "damaged")],
)
def test_a_newer_or_damaged_plan_is_refused(tmp_path, change, message):
    course = new_course(tmp_path / "a.mkv", Plan(("a",), "anna"))
    course.save()
    course.path.write_text(json.dumps(json.loads(course.path.read_text()) | change))
    with pytest.raises(DataError, match=message):
        load_course(course.path)
