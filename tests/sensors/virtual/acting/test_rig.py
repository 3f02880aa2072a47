import numpy as np
import pytest

from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import (
    ANKLES,
    ELBOWS,
    FEET,
    HANDS,
    HIPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    seat_height_m,
)
from sensors.virtual.acting.routines import behaviour_routine, mixed_routine, preview, random_pose
from sensors.virtual.acting.vectors import bend_limb, length, swing, unit
from sensors.virtual.motion import Joint

BONES = [(SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (WRISTS, HANDS), (HIPS, KNEES), (KNEES, ANKLES)]


def test_a_limb_keeps_its_bones_and_reaches_what_it_can():
    goal, pole = np.random.default_rng(0).normal(0, 0.3, (2, 500, 3))
    middle, end = bend_limb(np.zeros(3), goal, pole, 0.3, 0.35)
    assert np.allclose(length(middle), 0.3)
    assert np.allclose(length(end - middle), 0.35)
    reachable = np.abs(length(goal)[:, 0] - 0.4) < 0.24
    assert np.allclose(end[reachable], goal[reachable])


def test_swing_is_the_smallest_rotation():
    source, target = unit(np.random.default_rng(0).normal(size=(2, 100, 3)))
    axis = np.cross(source, target)
    assert np.allclose(swing(source, source, target), target)
    assert np.allclose(swing(axis, source, target), axis)


@pytest.mark.parametrize("seed", range(12))
def test_bodies_stay_whole_and_above_the_floor(seed):
    motion = mixed_routine(seed, 90, seated=seed % 4 == 0, roam_m=seed % 2)
    joints = motion.joints
    for inner, outer in BONES:
        assert np.ptp(length(joints[:, outer] - joints[:, inner])) < 1e-4
    assert joints[..., 1].max() < 0.005
    assert np.median(joints[:, FEET, 1].max(axis=1)) > -0.04
    assert length(np.diff(joints, axis=0)).max() < 0.4 * motion.height_m / 1.75
    assert np.allclose(length(motion.palms), 1, atol=1e-4)
    assert np.abs(np.sum(motion.palms * (joints[:, HANDS] - joints[:, WRISTS]), axis=-1)).max() < 1e-4


@pytest.mark.parametrize("height_m", [1.1, 1.75, 2.0])
def test_a_performer_has_the_stated_height_and_faces_the_camera(height_m):
    performer = Performer.random(1, height_m)
    joints = behaviour_routine(0, "idle", performer=performer).joints[0]
    assert performer.head_m - joints[Joint.HEAD, 1] == pytest.approx(height_m, abs=0.025)
    assert joints[Joint.RIGHT_SHOULDER, 0] < 0 < joints[Joint.LEFT_SHOULDER, 0]
    assert (joints[FEET, 2] < joints[ANKLES, 2]).all()


def test_palms_face_the_way_the_gesture_needs():
    for label, normal in (("push", (0, 0, -1)), ("wave", (0, 0, -1)), ("clap", (1, 0, 0))):
        motion = preview(label)
        assert motion.pose_at(motion.acts[0].end_s).palms[1] @ normal > 0.7


def test_a_walker_has_one_foot_planted():
    joints = behaviour_routine(3, "walking_through", performer=Performer()).joints
    speeds = length(np.diff(joints[..., ::2], axis=0))[..., 0] * 30
    walking = speeds[:, Joint.PELVIS] > 0.6
    assert walking.sum() > 100
    assert np.median(speeds[walking][:, ANKLES].min(axis=1)) < 0.1


def test_a_sitter_is_over_the_origin_at_a_chair_s_height():
    pose = random_pose(0, Performer(), seated=True)
    assert np.allclose(pose.joints[Joint.PELVIS, ::2], 0)
    assert 0.4 < seat_height_m(pose, 1.75) < 0.5
    assert (pose.joints[KNEES, 2] < -0.3).all()
