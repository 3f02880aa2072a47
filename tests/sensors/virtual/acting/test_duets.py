import math

import numpy as np
import pytest

from sensors.virtual.acting.couple import SHUFFLE_M, Couple, Stance
from sensors.virtual.acting.duet_routines import company, demo_duet, interaction, passing_by
from sensors.virtual.acting.duet_scripts import INTERACTIONS, WALKS
from sensors.virtual.acting.duets import aligned, chain, moved, recast, stance_at
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import ANKLES, FPS, HANDS, HIPS, KNEES
from sensors.virtual.motion import Joint

PAIR = Performer(1.82), Performer(1.63)
SEEDS = range(5)


def during(duet):
    (act,) = duet[0].acts
    return [motion.joints[round(act.start_s * FPS) : round(act.end_s * FPS)] for motion in duet]


def nearest_m(duet, own, theirs):
    """How near one person's joints come to the other's, whichever person that is."""
    first, second = during(duet)
    return min(
        np.linalg.norm(one[:, own, None] - other[:, None, theirs], axis=3).min()
        for one, other in ((first, second), (second, first))
    )


def gaps_m(duet):
    return np.linalg.norm((duet[0].joints - duet[1].joints)[:, Joint.PELVIS, ::2], axis=1)


@pytest.mark.parametrize(
    ("label", "own", "theirs", "within_m"),
    [
        ("handshake", HANDS, HANDS, 0.12),
        ("give", HANDS, HANDS, 0.25),
        ("hug", [Joint.NECK], [Joint.NECK], 0.4),
        ("push", HANDS, [Joint.NECK], 0.35),
        ("punch", HANDS, [Joint.NECK, Joint.HEAD], 0.5),
        ("pat_on_back", HANDS, [Joint.NECK, Joint.SPINE], 0.33),
        ("touch_pocket", HANDS, HIPS, 0.33),
    ],
)
def test_scripts_reach_a_partner_of_another_size(label, own, theirs, within_m):
    for seed in SEEDS:
        duet = interaction(seed, label, PAIR)
        assert [act.label for act in duet[1].acts] == [label]
        assert nearest_m(duet, own, theirs) < within_m


def test_pointing_does_not_touch():
    assert all(nearest_m(interaction(seed, "point", PAIR), HANDS, [Joint.NECK]) > 0.25 for seed in SEEDS)


def test_a_kick_lifts_a_foot_towards_the_partner_and_keeps_the_legs_length():
    for seed in SEEDS:
        duet = interaction(seed, "kick", PAIR)
        kicker = min(duet, key=lambda motion: motion.joints[:, ANKLES, 1].min())
        assert kicker.joints[:, ANKLES, 1].min() < -0.22
        assert nearest_m(duet, ANKLES, [Joint.PELVIS]) < gaps_m(duet)[0]
        assert np.ptp(np.linalg.norm(kicker.joints[:, KNEES] - kicker.joints[:, ANKLES], axis=2)) < 1e-3


@pytest.mark.parametrize(("gap_m", "labels"), [(2.6, ["depart"]), (1.7, []), (0.6, ["approach"])])
def test_a_change_of_stance_is_an_act_only_when_it_is_large(gap_m, labels):
    couple, goal = Couple(0, PAIR, Stance.apart(1.4), plain=True), Stance.apart(gap_m, (40, -100))
    couple.take_up(goal)
    duet = couple.duet()
    assert [act.label for act in duet[0].acts] == labels
    reached = stance_at(duet, -1)
    np.testing.assert_allclose(reached.places, goal.places, atol=0.03)
    np.testing.assert_allclose((reached.headings_deg - goal.headings_deg + 180) % 360, 180, atol=5)


def test_aligning_moves_both_people_as_one():
    duet = interaction(0, "hug", PAIR)
    askew = tuple(moved(motion, np.zeros(2), np.array([2.0, 3.0]), 70) for motion in duet)
    back = aligned(askew, np.zeros(2))
    first, second = stance_at(back, 0).places
    np.testing.assert_allclose([first + second, second - first], [[0, 0], [gaps_m(duet)[0], 0]], atol=1e-5)
    np.testing.assert_allclose(gaps_m(back), gaps_m(duet), atol=1e-5)


def test_recast_hands_still_meet():
    for seed in SEEDS:
        duet = recast(
            interaction(seed, "handshake", [Performer()] * 2), [1.5, 1.55], np.random.default_rng(seed), 1.3
        )
        assert [motion.height_m for motion in duet] == [1.5, 1.55]
        assert nearest_m(duet, HANDS, HANDS) < 0.2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chain_has_no_jump_and_labels_the_walks_it_adds(seed):
    rng = np.random.default_rng(seed)
    pieces = [
        interaction(rng, "pat_on_back", PAIR),
        company(rng, PAIR, 2.8, 1),
        interaction(rng, "give", PAIR),
    ]
    duet = chain(rng, pieces, PAIR)
    assert len(duet[0].joints) == len(duet[1].joints)
    assert [act.label for act in duet[0].acts] == ["pat_on_back", "depart", "approach", "give"]
    assert max(np.abs(np.diff(motion.joints[:, :4], axis=0)).max() for motion in duet) < 0.1
    for start_s, end_s, _ in duet[0].acts[1:3]:
        assert abs(gaps_m(duet)[round(end_s * FPS)] - gaps_m(duet)[round(start_s * FPS)]) > SHUFFLE_M


def test_people_pass_without_meeting():
    for seed in SEEDS:
        duet = passing_by(seed, PAIR, 6)
        assert not duet[0].acts
        assert 0.55 < gaps_m(duet).min() < 1.7 < gaps_m(duet).max()


def test_demo_pieces_join_exactly():
    pieces = [demo_duet(seed, label, PAIR) for seed, label in enumerate(INTERACTIONS)]
    for label, duet in zip(INTERACTIONS, pieces, strict=True):
        assert {act.label for act in duet[0].acts} == (set(WALKS) if label in WALKS else {label})
        for motion, first in zip(duet, pieces[0], strict=True):
            for time_s in (0, math.inf):
                np.testing.assert_allclose(motion.pose_at(time_s).joints, first.joints[0], atol=2e-3)
