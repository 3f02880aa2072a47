from collections import Counter

import numpy as np
import pytest

from recognizer.recipes.interactions import programmes
from recognizer.recipes.interactions.motion import EXAM_PERSON, recorded_motion
from recognizer.recipes.interactions.sbu import FOLDS
from recognizer.recipes.interactions.takes import DISTANCE_M
from recognizer.recipes.interactions.transfer import rendered_clips
from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.acting.skeleton_files import sbu_clips


@pytest.fixture(scope="module")
def takes():
    return [programmes.interacting(np.random.default_rng(seed), (), 1) for seed in range(16)]


def test_scripts_alone_give_every_label_and_no_two_at_once(takes):
    assert {span.label for take in takes for span in take.spans} == set(INTERACTIONS)
    for take in takes:
        times_s = [time_s for span in take.spans for time_s in (span.start_s, span.end_s)]
        assert times_s == sorted(times_s)


def test_pairs_are_seen_from_either_side_and_both_show(takes):
    assert {abs(take.setting.turn_deg) < 90 for take in takes} == {True, False}
    assert all(DISTANCE_M[0] <= take.setting.distance_m <= DISTANCE_M[1] for take in takes)
    both = [
        set(np.unique(take.stage().truth_at(take.spans[0].start_s).owners)) == {0, 1, 2} for take in takes[:4]
    ]
    assert all(both)


def test_a_take_follows_from_its_seed(takes):
    again = programmes.interacting(np.random.default_rng(0), (), 1)
    assert again.identity == takes[0].identity != takes[1].identity


def test_negatives_have_no_spans():
    rng = np.random.default_rng(0)
    negatives = [programmes.in_company(rng), programmes.passing(rng)]
    negatives += [programmes.alone(rng, ()) for _ in range(4)]
    assert [len(take.motions) for take in negatives] == [2, 2, 1, 1, 1, 1]
    assert not any(take.spans for take in negatives)


def test_the_exams_motion_is_held_out(data):
    recorded = recorded_motion(data)
    clips = [clip for part in recorded for clip in part]
    assert len({id(clip) for clip in clips}) == len(clips) == 282 + 312
    assert not any(EXAM_PERSON in clip.people for clip in recorded.training)
    assert not any(clip.people for clip in recorded.validation)
    assert {clip.label for clip in recorded.exam} == {clip.label for clip in recorded.training}


def test_every_sbu_clip_is_in_one_fold(data):
    folds = Counter(pair for fold in FOLDS for pair in fold)
    assert {folds["-".join(clip.people)] for clip in sbu_clips(data / "sbu-skeleton")} == {1}


def test_rendered_skeletons_have_all_27_actions_and_no_background(data):
    takes = rendered_clips(data, ["1"], 1)
    assert len({span.label for take in takes for span in take.spans}) == 27
    truth = takes[0].stage().truth_at(0)
    assert np.array_equal(truth.owners > 0, truth.frame.depth_mm > 0)
