import numpy as np
import pytest

from sensors.virtual.acting.clip_routines import clip_routine, uses_legs
from sensors.virtual.acting.editing import cut_rest, join, mirror, rescale, retime, seat, trim
from sensors.virtual.acting.rig import ELBOWS, WRISTS
from sensors.virtual.acting.routines import behaviour_routine, preview
from sensors.virtual.acting.strokes import find_act, hand_paths
from sensors.virtual.acting.vectors import length
from sensors.virtual.motion import Joint


@pytest.mark.parametrize(("label", "kind"), [("swipe_left", "swipe"), ("circle_clockwise", "circle")])
def test_a_mirror_swaps_the_hand_the_path_and_the_label(label, kind):
    motion = preview(label)
    mirrored = mirror(motion)
    assert find_act(motion, kind).label == label
    assert find_act(mirrored, kind).label == mirrored.acts[0].label != label
    assert hand_paths(mirrored)[..., 1].max(axis=0).argmax() == 0
    assert np.array_equal(mirror(mirrored).joints, motion.joints)


@pytest.mark.parametrize("speed", [0.5, 1.3, 2])
def test_retiming_moves_the_acts_with_the_poses(speed):
    motion = preview("draw_x")
    changed = retime(motion, speed)
    assert changed.duration_s == pytest.approx(motion.duration_s / speed, abs=0.07)
    ends = (one.pose_at(one.acts[0].end_s).joints for one in (motion, changed))
    assert np.allclose(*ends, atol=0.02)


def test_cutting_the_rest_leaves_the_hand_up():
    cut = cut_rest(preview("wave"))
    assert hand_paths(cut)[:, 1, 1].min() > 0
    assert cut.acts[0][:2] == pytest.approx((0, cut.duration_s), abs=0.07)
    drinking = behaviour_routine(0, "drinking")
    assert 2 < cut_rest(drinking).duration_s < drinking.duration_s - 3


def test_trimming_drops_acts_that_are_cut_away():
    assert trim(preview("wave"), 0, 0.1).acts == ()


def test_seating_keeps_the_gesture():
    motion = preview("push")
    seated = seat(motion)
    assert np.allclose(hand_paths(seated), hand_paths(motion), atol=1e-5)
    assert seated.joints[0, Joint.HEAD, 1] - motion.joints[0, Joint.HEAD, 1] > 0.3
    assert not uses_legs(motion)
    assert uses_legs(behaviour_routine(0, "sitting_and_standing"))


def test_a_join_is_smooth_and_keeps_bones_and_acts():
    parts = [cut_rest(preview("wave")), rescale(mirror(preview("knock")), 1.2), cut_rest(preview("push"))]
    whole = join(parts, [0.5, 0, 1])
    assert length(np.diff(whole.joints, axis=0)).max() < 0.12
    assert np.ptp(length(whole.joints[:, WRISTS] - whole.joints[:, ELBOWS])) < 0.002
    for part, act in zip(parts, whole.acts, strict=True):
        expected = rescale(part, 1.75).pose_at(part.acts[0].start_s).joints
        assert act.label == part.acts[0].label
        assert np.allclose(whole.pose_at(act.start_s).joints, expected, atol=1e-3)


def test_a_clip_routine_varies_the_hand_and_never_freezes():
    motion = clip_routine(0, [preview("swipe_left")] * 12, height_m=1.4)
    assert {act.label for act in motion.acts} == {"swipe_left", "swipe_right"}
    for start_s, end_s, label in motion.acts:
        moved = motion.pose_at(end_s).joints - motion.pose_at(start_s).joints
        assert (moved[np.abs(moved[:, 0]).argmax(), 0] > 0) == (label == "swipe_left")
    assert length(np.diff(motion.joints[:, Joint.HEAD], axis=0)).min() > 0
