from collections import Counter

import numpy as np
import pytest
from scipy.io import savemat

from sensors.errors import SourceError
from sensors.virtual.acting.rig import ANKLES, HANDS, SHOULDERS
from sensors.virtual.acting.routines import preview
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.acting.skeleton_files import k3hi_clips, kinder_gator_clips, sbu_clips, utd_mhad_clips
from sensors.virtual.acting.strokes import hand_paths
from sensors.virtual.acting.vectors import length, rotate
from sensors.virtual.motion import Joint


def as_kinect_sees(motion):
    """Mirrored, y up, noisy, turned, and through a tilted camera."""
    joints = rotate(rotate(motion.joints, 0.3, 0, 2), 0.2, 1, 2) + np.array([0.3, 1, 2.8])
    return (joints + np.random.default_rng(0).normal(0, 0.004, joints.shape)) * [-1, -1, 1]


def write_kinder_gator(folder, action, motion):
    joints = as_kinect_sees(motion).reshape(-1, 60)
    rows = [f"{5000 + n * 1000 / 30},{','.join(map(str, row))},103,{action}," for n, row in enumerate(joints)]
    (folder / f"POSE-p103_01-{action}-1455.csv").write_text("\n".join(["header", *rows]))


def test_a_tracked_skeleton_comes_back_level_and_unmirrored(tmp_path):
    motion = preview("swipe_left")
    skeleton = as_kinect_sees(motion)[:, [3, 2, 1, 0, *range(4, 20)]].transpose(1, 2, 0)
    for person in (1, 2):
        savemat(tmp_path / f"a1_s{person}_t1_skeleton.mat", {"d_skel": skeleton})
    (clip,) = utd_mhad_clips(tmp_path, {"1"})
    assert clip.person == "1"
    assert clip.motion.height_m == pytest.approx(1.75, abs=0.04)
    assert length(clip.motion.joints - motion.joints).max() < 0.06
    assert clip.motion.acts[0].label == "swipe_left"
    assert clip.motion.acts[0][:2] == pytest.approx(motion.acts[0][:2], abs=0.15)


def test_kinder_gator_labels_come_from_the_skeleton(tmp_path):
    write_kinder_gator(tmp_path, "Bow", preview("push"))
    write_kinder_gator(tmp_path, "Draw-a-circle", preview("circle_counterclockwise"))
    write_kinder_gator(tmp_path, "Draw-a-square", preview("circle_clockwise"))
    write_kinder_gator(tmp_path, "Swipe-from-left-to-right", preview("swipe_left"))
    write_kinder_gator(tmp_path, "Wave-your-hand", preview("push"))
    labels = [[act.label for act in clip.motion.acts] for clip in kinder_gator_clips(tmp_path)]
    assert labels == [[], ["circle_counterclockwise"], ["swipe_left"]]


def test_missing_and_damaged_files_are_named(tmp_path):
    with pytest.raises(SourceError, match="none of this set's"):
        sbu_clips(tmp_path)
    (tmp_path / "a1_s1_t1_skeleton.mat").write_text("version https://git-lfs")
    with pytest.raises(SourceError, match="a1_s1_t1"):
        utd_mhad_clips(tmp_path, {"1"})


def test_real_utd_mhad_gestures_are_right_handed_and_keep_their_labels(data):
    clips = [clip for clip in utd_mhad_clips(data / "utd-mhad", {"1", "3", "5", "7"}) if clip.motion.acts]
    counts = Counter(clip.motion.acts[0].label for clip in clips)
    assert min(counts[label] for label in GESTURES) >= 13
    for clip in clips:
        first = clip.motion.joints[0]
        assert first[Joint.RIGHT_SHOULDER, 0] < first[Joint.LEFT_SHOULDER, 0]
        assert np.abs(first[Joint.NECK, ::2]).max() < 0.15
        assert hand_paths(clip.motion)[:, 1, 1].max() > -0.25


def test_real_kinder_gator_has_children_and_no_near_twins(data):
    clips = kinder_gator_clips(data / "kinder-gator")
    gestures = [clip for clip in clips if clip.motion.acts]
    assert len(gestures) > 110
    assert len({clip.person for clip in gestures}) == 20
    assert len({clip.person for clip in gestures if clip.motion.height_m < 1.5}) == 10
    assert not {"Punch", "Raise-your-hand", "Make-the-letter-X", "Draw-a-square"} & {c.action for c in clips}


@pytest.mark.parametrize(("read", "name", "count"), [(sbu_clips, "sbu", 282), (k3hi_clips, "k3hi", 312)])
def test_real_pairs_stand_on_one_floor_and_shake_right_hands(data, read, name, count):
    clips = read(data / f"{name}-skeleton")
    assert len(clips) == count
    assert all(motion.joints[:, ANKLES, 1].max() < 0 for clip in clips for motion in clip.motions)
    right, facing = [], []
    for first, second in (clip.motions for clip in clips if clip.label == "handshake"):
        gaps_m = length(first.joints[:, HANDS] - second.joints[:, HANDS]).min(axis=0)
        right.append(gaps_m.argmin() == 1)
        left_shoulder, right_shoulder = first.joints[:, SHOULDERS].mean(axis=0)
        ahead = np.cross(left_shoulder - right_shoulder, [0, -1, 0])
        facing.append(ahead @ (second.joints - first.joints)[:, Joint.PELVIS].mean(axis=0) > 0)
    assert np.mean(right) > 0.5  # a third of K3HI's handshakes are left to left
    assert np.mean(facing) > 0.9
