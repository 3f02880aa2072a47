from collections import Counter

import numpy as np
import pytest

from sensors.virtual.acting.behaviours import CROSSINGS, EVERYDAY_BEHAVIOURS
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import ELBOWS, HANDS, Arm, Body
from sensors.virtual.acting.routines import (
    behaviour_routine,
    demo_piece,
    everyday_routine,
    mixed_routine,
    preview,
)
from sensors.virtual.acting.scripts import FINGERS, GESTURES, load_scripts
from sensors.virtual.acting.strokes import hand_paths
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.motion import Joint


def during(motion, start_s, end_s):
    """The busier hand's path: right, up, ahead."""
    paths = hand_paths(motion)[round(start_s * 30) : round(end_s * 30) + 1]
    return paths[:, np.abs(np.diff(paths, axis=0)).sum(axis=(0, 2)).argmax()]


def test_every_script_plays_and_has_no_misspelt_field():
    known = {"t", "at", "draw", "arc", "fingers", "other"} | {
        control.name.lower() for control in (*Arm, *Body)
    }
    for script in (*load_scripts("gestures").values(), *load_scripts("everyday").values()):
        for key in (*script.start, *script.keys, *script.end):
            for part in (key, key.get("other", {})):
                assert set(part) <= known, script.name
                assert set(part.get("fingers", "").split()) <= set(FINGERS), script.name
        line = Timeline(0, Performer())
        line.prepare(script)
        line.perform(script)
        motion = line.motion()
        assert np.ptp(motion.joints, axis=0).max() > 0.08, script.name
        assert [act.label for act in motion.acts] == ([script.label] if script.label else [])


def test_directions_are_the_performer_s_with_either_hand():
    seen = Counter()
    for seed in range(8):
        motion = mixed_routine(seed, 120, gesture_share=1, seated=seed % 3 == 0)
        for start_s, end_s, label in motion.acts:
            right, up, ahead = during(motion, start_s, end_s).T
            area = np.sum(right * np.roll(up, -1) - up * np.roll(right, -1)) / 2
            measure = {
                "swipe_left": right[0] - right[-1] - 0.15,
                "swipe_right": right[-1] - right[0] - 0.15,
                "circle_clockwise": -area - 0.02,
                "circle_counterclockwise": area - 0.02,
                "push": ahead[-1] - ahead[0] - 0.12,
            }
            assert measure.get(label, 1) > 0, (seed, start_s, label)
            seen[label] += 1
    assert min(seen[label] for label in GESTURES) > 10


def test_the_seed_decides_the_motion():
    first, again, other = (mixed_routine(seed, 20, Performer()) for seed in (1, 1, 2))
    assert np.array_equal(first.joints, again.joints)
    assert first.acts == again.acts != other.acts


@pytest.mark.parametrize("label", GESTURES)
def test_demo_pieces_chain_and_previews_loop(label):
    performer = Performer.random(4)
    first, second = demo_piece(1, label, performer), demo_piece(2, "wave", performer)
    assert [act.label for act in first.acts] == [label]
    assert first.duration_s < 4.8
    assert np.allclose(first.joints[-1], second.joints[0], atol=1e-5)
    loop = preview(label)
    assert np.allclose(loop.joints[0], loop.joints[-1], atol=1e-5)


def test_an_unknown_gesture_is_refused_by_name():
    with pytest.raises(ValueError, match="'juggle'"):
        preview("juggle")


@pytest.mark.parametrize("seed", range(10))
def test_three_swipes_come_a_second_apart_with_slower_returns(seed):
    first, second, third = behaviour_routine(seed, "three_swipes").acts
    assert first.label == second.label == third.label
    assert 0.8 < second.start_s - first.start_s < 1.6
    assert second.start_s - first.end_s > first.end_s - first.start_s


@pytest.mark.parametrize("name", ["long_wave", "held_cross_arms"])
def test_a_long_gesture_is_one_act(name):
    (act,) = behaviour_routine(0, name).acts
    assert 5 <= act.end_s - act.start_s < 6.5


@pytest.mark.parametrize("seed", range(6))
def test_the_hand_waits_in_the_air_around_a_gesture(seed):
    motion = behaviour_routine(seed, "hand_up_throughout", label="wave")
    ((start_s, end_s, _),) = motion.acts
    heights_m = hand_paths(motion)[round((start_s - 0.7) * 30) : round((end_s + 0.7) * 30), :, 1]
    assert heights_m.max(axis=1).min() > -0.3


@pytest.mark.parametrize("seed", range(10))
def test_crossed_forearms_rise_and_folded_ones_lie_level(seed):
    def slope_deg(name):
        joints = behaviour_routine(seed, name).joints
        crossed = joints[:, Joint.RIGHT_HAND, 0] - joints[:, Joint.LEFT_HAND, 0] > 0.1
        forearms = (joints[:, HANDS] - joints[:, ELBOWS])[crossed]
        return np.degrees(np.median(np.arcsin(-forearms[..., 1] / np.linalg.norm(forearms, axis=-1))))

    assert slope_deg("folded_arms") < 20 < slope_deg("held_cross_arms")


@pytest.mark.parametrize("name", EVERYDAY_BEHAVIOURS)
def test_everyday_behaviours_move_and_have_no_act(name):
    motion = behaviour_routine(0, name, 20)
    assert motion.duration_s >= 20
    assert motion.acts == ()
    assert np.ptp(motion.joints, axis=0).max() > (4 if name in CROSSINGS else 0.05)


def test_an_everyday_routine_keeps_to_its_ground():
    for roam_m in (0, 1):
        motion = everyday_routine(0, 120, roam_m=roam_m)
        assert motion.acts == ()
        assert roam_m / 2 < np.abs(motion.joints[:, Joint.PELVIS, ::2]).max() < roam_m + 0.5
