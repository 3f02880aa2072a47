"""The guides, with a performer who is only a list of moments."""

import itertools

import numpy as np
import pytest

from recognizer.sessions.guided.free import FreeGuide
from recognizer.sessions.guided.guide import MAX_FAILURES, PromptingGuide
from recognizer.sessions.guided.logbook import rows_for
from recognizer.sessions.guided.movement import Movement
from recognizer.sessions.guided.plan import Plan
from recognizer.sessions.guided.prompt import Phase, Verdict
from recognizer.sessions.guided.watching import Framing, Sample
from recognizer.sessions.labels import IGNORE, read_labels, write_labels

STEP_S = 1 / 15
SPOT = (0.0, 2.0)


class Performer:
    def __init__(self, guide):
        self.guide, self.now_s = guide, 0.0

    def do(self, seconds, *, moving=False, away=False, place=SPOT, others=False, losing_frames=False):
        for _ in range(max(round(seconds / STEP_S), 1)):
            self.now_s += STEP_S
            framing = Framing.GOOD if place else Framing.NOBODY
            sample = Sample(Movement(self.now_s, moving, away), framing, place, others)
            self.guide.push(sample, losing_frames=losing_frames)

    def wait_for(self, phase):
        for _ in range(1000):
            if self.guide.prompt.phase is phase:
                return
            self.do(STEP_S)
        raise AssertionError(f"stuck at {self.guide.prompt}")

    def gesture(self, seconds=1.2, **how):
        """Returns when it began and ended."""
        start_s = self.now_s
        for length_s, away in ((0.2, False), (seconds, True), (0.2, False)):
            self.do(length_s, moving=True, away=away, **how)
        return start_s, self.now_s

    def take(self):
        self.wait_for(Phase.GO)
        self.do(0.6)
        times_s = self.gesture()
        self.do(0.7)
        return times_s


def prompted(*owed, natural_s=0, pair=False):
    plan = Plan(owed, "anna", 1, natural_s, pair)
    guide = PromptingGuide(plan, owed, natural_s)
    return guide, Performer(guide)


def labels(guide):
    return [span.label for span in guide.marks.spans]


def test_takes_are_trimmed_to_the_movement_and_natural_movement_stays_unlabelled():
    guide, performer = prompted("a", "b", natural_s=5)
    made = [performer.take(), performer.take()]
    assert (guide.prompt.phase, guide.prompt.label, guide.prompt.made) == (Phase.READY, None, 2)
    performer.wait_for(Phase.NATURAL)
    performer.gesture(4)
    performer.wait_for(Phase.DONE)
    assert labels(guide) == [IGNORE, "a", "b"]
    assert [(take.start_s, take.end_s) for take in guide.marks.takes] == [
        pytest.approx(times_s, abs=0.1) for times_s in made
    ]
    assert guide.marks.settled_s == guide.marks.natural_end_s == performer.now_s


def test_on_a_machine_that_skips_most_frames_a_take_errs_on_the_long_side():
    guide, performer = prompted("a", "b")
    push, count = guide.push, itertools.count()
    guide.push = lambda sample, **how: next(count) % 5 or push(sample, **how)
    made = [performer.take(), performer.take()]
    performer.wait_for(Phase.DONE)
    assert labels(guide) == [IGNORE, "a", "b"]
    for take, (start_s, end_s) in zip(guide.marks.takes, made, strict=True):
        assert start_s - 0.4 < take.start_s <= start_s + 0.01
        assert take.end_s == pytest.approx(end_s, abs=0.35)


def test_the_countdown_goes_from_three_to_one():
    guide, performer = prompted("a")
    performer.wait_for(Phase.READY)
    shown = []
    while guide.prompt.phase is Phase.READY:
        shown.append(guide.prompt.seconds)
        performer.do(STEP_S)
    assert list(dict.fromkeys(shown)) == [3, 2, 1]


def test_an_early_start_is_kept_whole_and_a_rehearsal_is_left_out():
    guide, performer = prompted("a")
    performer.wait_for(Phase.READY)
    performer.do(0.7)
    rehearsal = performer.gesture(0.5)
    performer.do(1.0)
    start_s, _ = performer.gesture()
    performer.do(1)
    _, ignored, take = guide.marks.spans
    assert ignored.start_s <= rehearsal[0] < rehearsal[1] <= ignored.end_s < take.start_s
    assert take.start_s == pytest.approx(start_s, abs=0.1)


def test_a_held_pose_is_one_take_whether_or_not_the_arms_come_down():
    guide, performer = prompted("held", "stays")
    performer.wait_for(Phase.GO)
    performer.do(0.5, moving=True, away=True)
    performer.do(2, away=True)
    performer.do(0.5, moving=True, away=True)
    performer.wait_for(Phase.READY)
    performer.wait_for(Phase.GO)
    performer.do(0.5, moving=True, away=True)
    performer.do(3, away=True)
    assert [take.end_s - take.start_s for take in guide.marks.takes] == pytest.approx([3, 1.1], abs=0.15)
    assert labels(guide)[-1] == IGNORE


def test_a_fidgeter_still_finishes():
    guide, performer = prompted("a")
    performer.wait_for(Phase.GO)
    performer.gesture()
    performer.do(1.5, moving=True)
    (take,) = guide.marks.takes
    assert take.end_s - take.start_s < 2.2


@pytest.mark.parametrize(
    ("how", "seconds", "verdict"),
    [
        ({}, 6.2, Verdict.NO_MOVEMENT),
        ({"moving": True, "away": True}, 15.2, Verdict.NO_REST),
        ({"place": None}, 0.1, Verdict.LEFT),
        ({"place": (0.0, 1.0), "away": True}, 3, Verdict.LEFT),
        ({"losing_frames": True}, 0.1, Verdict.DROPPED_FRAMES),
    ],
)
def test_a_spoilt_take_is_asked_for_again_but_not_for_ever(how, seconds, verdict):
    guide, performer = prompted("a")
    for _ in range(MAX_FAILURES):
        performer.wait_for(Phase.GO)
        assert guide.problem is None
        performer.do(seconds, **how)
        assert guide.prompt.verdict is verdict or guide.problem
    assert guide.prompt.phase is Phase.DONE
    assert "in a row" in guide.problem
    assert not guide.marks.takes


def test_out_of_view_there_is_a_warning_and_no_countdown():
    guide, performer = prompted("a")
    performer.wait_for(Phase.READY)
    performer.do(20, place=None)
    assert (guide.prompt.phase, guide.prompt.warning) == (Phase.STEP_BACK, Framing.NOBODY.value)
    performer.take()
    assert (labels(guide), guide.prompt.warning) == ([IGNORE, "a"], "")
    assert guide.marks.spans[0].end_s > 23


@pytest.mark.parametrize("phase", [Phase.STEP_BACK, Phase.NATURAL])
def test_a_deserted_session_stops(phase):
    guide, performer = prompted("a", natural_s=5)
    if phase is Phase.NATURAL:
        performer.take()
    performer.wait_for(phase)
    performer.do(91, place=None)
    assert "Nobody" in guide.problem
    assert guide.marks.natural_end_s is None


def test_redo_drops_the_last_take_and_whatever_is_under_way():
    guide, performer = prompted("a", "b")
    start_s, _ = performer.take()
    performer.wait_for(Phase.GO)
    performer.do(0.5, moving=True, away=True)
    assert guide.prompt.redoable == "a"
    guide.redo()
    assert (guide.prompt.made, guide.prompt.verdict) == (0, Verdict.REDONE)
    assert guide.marks.spans[-1].start_s < start_s < guide.marks.spans[-1].end_s == performer.now_s
    guide.redo()
    performer.take()
    performer.take()
    assert [take.label for take in guide.marks.takes] == ["a", "b"]


def test_among_others_a_take_says_where_its_performer_stood():
    guide, performer = prompted("a")
    performer.wait_for(Phase.GO)
    performer.gesture(others=True)
    performer.do(1)
    assert [(take.x, take.z) for take in guide.marks.takes] == [SPOT]


def test_free_mode_ends_a_take_at_rest_or_at_the_next_key():
    guide = FreeGuide(Plan(("a", "tiny"), "anna", free=True))
    performer = Performer(guide)
    performer.gesture()
    performer.do(2)
    guide.press(1)
    performer.do(1)
    moved = performer.gesture()
    performer.do(1)
    guide.press(3)
    assert guide.prompt.phase is Phase.WAITING
    guide.press(2)
    pressed_s = performer.now_s
    performer.do(8)
    guide.press(2)
    assert [(span.label, (span.start_s, span.end_s)) for span in guide.marks.spans] == [
        ("a", pytest.approx(moved, abs=0.1)),
        ("tiny", (pressed_s, performer.now_s)),
    ]
    guide.redo()
    assert labels(guide) == ["a", IGNORE]


@pytest.mark.parametrize("free", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_whatever_happens_and_wherever_it_is_cut_off_the_labels_can_be_read(tmp_path, seed, free):
    rng, plan = np.random.default_rng(seed), Plan(("a", "b"), "anna", 9, 5, free=free)
    guide = FreeGuide(plan) if free else PromptingGuide(plan, ["a", "b"] * 9, 5)
    performer, most = Performer(guide), 0
    for _ in range(150):
        place = SPOT if rng.random() < 0.97 else None
        if rng.random() < 0.4:
            performer.gesture(rng.exponential(1), others=rng.random() < 0.3)
        performer.do(rng.exponential(0.8), moving=rng.random() < 0.1, away=rng.random() < 0.1, place=place)
        guide.press(int(rng.integers(4)))
        if rng.random() < 0.03:
            guide.redo()
        written_s = max(performer.now_s - rng.exponential(1), 0.1)
        write_labels(tmp_path / "a.csv", rows_for(guide.marks, written_s, closed=False))
        rows = read_labels(tmp_path / "a.csv", written_s)
        on_disk = [take for take in guide.marks.takes if take.end_s <= written_s]
        assert [row.label for row in rows if row.label != IGNORE] == [take.label for take in on_disk]
        if guide.prompt.phase is Phase.GO and written_s > guide.marks.settled_s + 0.001:
            assert (rows[-1].label, rows[-1].end_s) == (IGNORE, written_s)
        most = max(most, len(on_disk))
    assert most >= 2
