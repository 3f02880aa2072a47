import pickle
from dataclasses import replace

import numpy as np
import pytest

from recognizer.errors import DataError
from recognizer.recipes.staging.footage import utd_footage
from recognizer.recipes.staging.joined import JoinedTake
from recognizer.recipes.staging.montage import edit
from recognizer.recipes.staging.programmes import shuffled, trials
from recognizer.recipes.staging.settings import PLACEMENTS, VARIATIONS, Setting, random_setting
from recognizer.recipes.staging.staged import StagedTake
from recognizer.recipes.staging.styles import TICK_HZ, Style, Turn, reach_m, suits
from recognizer.recipes.staging.takes import joined_takes, staged_takes
from sensors.frame import Frame
from sensors.virtual.acting.scripts import GESTURES


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def footage(data):
    return utd_footage(data, "7")


def one(footage, label, rng, style=Style.WHOLE, speed=1.0):
    return edit(footage, [Turn(*trials(footage, [label], 1), style, speed)], rng)


def performer_points(take, time_s):
    """The performer as rendered, in the stage's frame."""
    stage = take.stage()
    frame, owners = stage.truth_at(time_s)
    cloud = Frame(frame.depth_mm * (owners == 1), 0, frame.calibration).cloud()
    to_camera = stage.camera.matrix()
    return (cloud - to_camera[:3, 3]) @ to_camera[:3, :3]


def test_every_setting_shows_the_hands(rng):
    assert all(setting.hands_in_view for setting in (PLACEMENTS | VARIATIONS).values())
    assert not Setting(1.2).hands_in_view
    distances_m = [random_setting(rng).distance_m for _ in range(100)]
    assert min(distances_m) < 1.3 < 3.5 < max(distances_m)


@pytest.mark.parametrize("name", ["2.5 m, narrow", "camera at 2.2 m, 25 degrees down", "off-centre"])
def test_the_performer_stands_upright_on_the_floor_at_the_spans_place(footage, rng, name):
    take = StagedTake("", one(footage, "wave", rng), PLACEMENTS[name], 0)
    points, (span,) = performer_points(take, 0), take.spans
    heights_m = -points[:, 1]
    head, shins = points[heights_m > heights_m.max() - 0.25], points[(heights_m > 0.15) & (heights_m < 0.4)]
    assert 1.5 < heights_m.max() < 1.8
    assert np.percentile(heights_m, 0.5) < 0.1
    assert np.median(points, axis=0)[::2] == pytest.approx([span.x, span.z], abs=0.12)
    assert np.median(head, axis=0)[::2] == pytest.approx(np.median(shins, axis=0)[::2], abs=0.1)


@pytest.mark.parametrize(
    ("mirrored", "label", "towards_x"), [(False, "swipe_left", 1), (True, "swipe_right", -1)]
)
def test_a_cut_swipe_runs_the_way_its_label_says(footage, rng, mirrored, label, towards_x):
    take = StagedTake("", one(footage, "swipe_left", rng, Style.CUT), Setting(mirrored=mirrored), 0)
    (span,) = take.spans
    first, last = (
        performer_points(take, time_s)[:, 0] * towards_x for time_s in (span.start_s, span.end_s - 0.03)
    )
    assert span.label == label
    assert last.min() > first.min() + 0.2
    assert last.max() > first.max() + 0.05


def test_cuts_fall_inside_pauses_and_never_move_the_body(footage, rng):
    clips = trials(footage, ["bowling", "wave", "lunge", "clap"], 2)
    montage = edit(footage, shuffled(map(Turn, clips), rng), rng)
    cuts = np.flatnonzero([a is not b for a, b in zip(montage.clips, montage.clips[1:], strict=False)]) + 1
    assert len(cuts) > len(clips)
    assert not any(span.start_s <= cut / TICK_HZ <= span.end_s for span in montage.spans for cut in cuts)
    centres = np.array([frame.cloud().mean(axis=0) for frame in JoinedTake("", montage, TICK_HZ).frames()])
    assert np.ptp([clip.torso[0, 2] for clip in clips]) > 0.3
    assert np.linalg.norm(centres[cuts] - centres[cuts - 1], axis=1).max() < 0.08
    assert len(set(montage.frames[: round(montage.spans[0].start_s * TICK_HZ)])) > 2


def test_whoever_sits_down_stands_up_next(footage, rng):
    labels = [
        t.clip.label for t in shuffled(map(Turn, trials(footage, ["stand_up", "jog", "sit_down"], 4)), rng)
    ]
    assert [labels[at + 1] for at, label in enumerate(labels) if label == "sit_down"] == ["stand_up"] * 4


def test_three_swipes_have_a_span_each_a_second_apart(footage, rng):
    first, second, third = one(footage, "swipe_right", rng, Style.THRICE).spans
    assert (second.end_s - first.end_s, third.start_s - second.start_s) == pytest.approx((1, 1))
    assert second.end_s + 0.5 <= third.start_s


@pytest.mark.parametrize("label", ["wave", "cross_arms"])
def test_a_prolonged_gesture_is_one_span_with_the_hand_up_for_five_seconds(footage, rng, label):
    montage = one(footage, label, rng, Style.PROLONGED)
    (span,) = montage.spans
    during = montage.frames[round(span.start_s * TICK_HZ) : round(span.end_s * TICK_HZ)]
    reach = reach_m(*trials(footage, [label], 1))
    assert np.sum(reach[during] > 0.7 * reach.max()) / TICK_HZ == pytest.approx(5, abs=0.7)
    assert np.abs(np.diff(during)).max() == 1


def test_a_held_hand_is_up_on_both_sides_of_the_span(footage, rng):
    montage = one(footage, "knock", rng, Style.UP_BOTH)
    (span,) = montage.spans
    for time_s in (span.start_s - 0.7, span.end_s + 0.7):
        clip, frame, _ = montage.at(time_s)
        assert reach_m(clip)[frame] > 0.4
    assert one(footage, "knock", rng, Style.FALSE_START).spans == ()


def test_every_clip_plays_in_every_style_that_suits_it(footage, rng):
    for clip in footage.clips:
        for style in (style for style in Style if suits(style, clip.label)):
            for frames, _ in Turn(clip, style, speed=2 ** rng.uniform(-1, 1)).phases(rng):
                assert 0 <= frames.min() <= frames.max() < len(clip)
    slow, fast = (one(footage, "push", rng, speed=speed).spans[0] for speed in (0.5, 2))
    assert slow.end_s - slow.start_s == pytest.approx(4 * (fast.end_s - fast.start_s), rel=0.05)


@pytest.mark.parametrize("make", [staged_takes, joined_takes])
def test_training_takes_follow_from_their_seed_and_leave_actions_out(data, make):
    takes = make(data, ["7"], 20, leave_out={"bowling", "lunge"})
    shown = {clip.label for take in takes for clip in take.montage.clips}
    assert {span.person for take in takes for span in take.spans} == {"7"}
    assert {span.label for take in takes for span in take.spans} > {*GESTURES, "jog"}
    assert not shown & {"bowling", "lunge"}
    assert len({take.identity for take in [*takes, *make(data, ["7"], 1, seed=1)]}) == 21
    again = pickle.loads(pickle.dumps(make(data, ["7"], 1, leave_out={"bowling", "lunge"})[0]))
    assert again.identity == takes[0].identity
    np.testing.assert_array_equal(next(again.frames()).depth_mm, next(takes[0].frames()).depth_mm)


def test_a_bystander_is_in_view_and_stands_apart(footage, rng):
    take = StagedTake("", one(footage, "wave", rng), PLACEMENTS["bystander"], 0)
    for seed in range(3):
        pixels = np.bincount(replace(take, seed=seed).stage().truth_at(1).owners.ravel())
        assert pixels[2] > 0.4 * pixels[1]


def test_an_unknown_person_is_refused(data):
    with pytest.raises(DataError, match="has no person 9"):
        utd_footage(data, "9")
