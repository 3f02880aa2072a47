from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from sensors.virtual.acting.japanese import (
    FINGER_GESTURES,
    finger_drill,
    japanese_routine,
    with_wrong_fingers,
)
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import ELBOWS, HANDS, RIGHT
from sensors.virtual.acting.routines import preview
from sensors.virtual.acting.scripts import JAPANESE, load_scripts
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.body.bones import SIDE, Bone, bone_frames
from sensors.virtual.motion import Joint
from sensors.virtual.scenes import open_scene

THUMB, INDEX, MIDDLE, RING = range(4)
DOWN, AHEAD = np.array([0, 1, 0]), np.array([0, 0, -1])


def performed(script):
    line = Timeline(0, Performer(restlessness=0))
    line.variety = 0
    line.prepare(script)
    line.perform(script)
    return line.motion()


def styles(label):
    scripts = [script for script in load_scripts("japanese").values() if script.label == label]
    assert len(scripts) >= 3
    return [performed(script) for script in scripts]


def last_poses(label):
    return [motion.pose_at(motion.duration_s) for motion in styles(label)]


def tip(pose, finger):
    bone = bone_frames(*pose, 1.0)[SIDE + Bone.FINGERS + 3 * finger + 2]
    return bone[0] + bone[1]


def apart_m(one, other):
    return np.linalg.norm(one - other)


def reversals(values):
    steps = np.diff(values)
    return np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 0.002])))


def test_come_beckons_with_the_palm_down():
    for motion in styles("come"):
        times_s = np.arange(*motion.acts[0][:2], 1 / 30)
        assert reversals([tip(motion.pose_at(time_s), MIDDLE)[1] for time_s in times_s]) >= 4
        assert np.mean([motion.pose_at(time_s).palms[RIGHT] @ DOWN for time_s in times_s]) > 0.4


def test_me_points_at_the_nose():
    for pose in last_poses("me"):
        nose = pose.joints[Joint.HEAD] + 0.1 * AHEAD + 0.03 * DOWN
        assert apart_m(tip(pose, INDEX), nose) < 0.12
        assert apart_m(tip(pose, INDEX), nose) < apart_m(pose.joints[Joint.RIGHT_HAND], nose) - 0.04


def test_no_thank_you_fans_edge_on_before_the_face():
    for motion in styles("no_thank_you"):
        poses = [motion.pose_at(time_s) for time_s in np.arange(*motion.acts[0][:2], 1 / 30)]
        assert reversals([tip(pose, MIDDLE)[0] for pose in poses]) >= 4
        assert np.mean([abs(pose.palms[RIGHT, 0]) for pose in poses]) > 0.75
        assert abs(np.mean([pose.joints[Joint.RIGHT_HAND, 0] for pose in poses])) < 0.12


def test_money_is_a_ring_with_the_palm_up():
    for pose in last_poses("money"):
        assert apart_m(tip(pose, THUMB), tip(pose, INDEX)) < 0.03
        assert pose.palms[RIGHT] @ DOWN < -0.5


def test_peace_is_two_parted_fingers_with_the_palm_ahead():
    for pose in last_poses("peace"):
        wrist = pose.joints[Joint.RIGHT_WRIST]
        assert apart_m(tip(pose, INDEX), tip(pose, MIDDLE)) > 0.06
        assert apart_m(tip(pose, RING), wrist) < 0.6 * apart_m(tip(pose, MIDDLE), wrist)
        assert pose.palms[RIGHT] @ AHEAD > 0.7


def test_the_two_handed_gestures_end_in_their_shapes():
    for pose in last_poses("not_allowed"):
        assert np.diff(pose.joints[HANDS, 0]) * np.diff(pose.joints[ELBOWS, 0]) < 0
    for pose in last_poses("ok"):
        assert pose.joints[HANDS, 1].max() < pose.joints[Joint.HEAD, 1] - 0.12
        assert apart_m(*pose.joints[HANDS]) < 0.25 < 0.55 < apart_m(*pose.joints[ELBOWS])
    for pose in last_poses("sorry"):
        assert apart_m(*pose.joints[HANDS]) < 0.07
        assert pose.palms[0] @ pose.palms[1] < -0.85
    for pose in last_poses("got_it"):
        assert apart_m(*pose.joints[HANDS]) < 0.1
        assert pose.curls[0].max() < 0.3 < 0.8 < pose.curls[1].min()


@pytest.mark.parametrize("label", FINGER_GESTURES)
def test_a_near_miss_differs_from_its_gesture_only_in_the_fingers(label):
    for seed in range(12):
        script = with_wrong_fingers(Timeline(seed, Performer()), label)
        wrong, right = performed(script), performed(load_scripts("japanese")[script.name])
        assert wrong.acts[0].label == f"near_{label}"
        assert np.allclose(wrong.joints, right.joints)
        assert np.abs(wrong.curls[-1] - right.curls[-1]).max() > 0.35


@pytest.mark.parametrize("seated", [False, True])
def test_a_routine_is_smooth_and_holds_every_gesture_among_near_misses(seated):
    motion = japanese_routine(3, 240, seated=seated)
    counts = Counter(act.label for act in motion.acts)
    assert min(counts[label] for label in JAPANESE) >= 2
    assert all(counts[f"near_{label}"] for label in FINGER_GESTURES)
    assert not counts["cross_arms"]
    assert np.linalg.norm(np.diff(motion.joints, axis=0), axis=2).max() < 0.25
    assert np.array_equal(motion.joints, japanese_routine(3, 240, seated=seated).joints)


def test_a_drill_is_dense_and_never_holds_one_gesture_twice_in_a_row():
    labels = [act.label for act in finger_drill(0, 60).acts]
    assert len(labels) > 35
    assert all(one != other for one, other in pairwise(labels) if one in FINGER_GESTURES)


@pytest.mark.parametrize("label", JAPANESE)
def test_each_has_a_preview(label):
    assert [act.label for act in preview(label).acts] == [label]


@pytest.mark.parametrize("seed", range(3))
def test_the_scene_shows_all_nine_in_turn_with_the_raised_arms_in_view(seed):
    scene = open_scene("japanese", seed=seed)
    scene.stage.frame_at(45)
    acts = scene.acts[: len(JAPANESE)]
    assert sorted(act.label for act in acts) == sorted(JAPANESE)
    assert np.diff([act.start_s for act in acts]).max() <= 5.5
    ring = next(act for act in acts if act.label == "ok")
    assert np.flatnonzero(scene.stage.truth_at(ring.end_s).owners.any(axis=1)).min() > 20
