import math
from dataclasses import replace

import numpy as np
import pytest

from app.outputs.spot import Spot, Spotlight, default_spot
from recognizer.scene.zones import Zone
from tests.app.receivers import people

MIDDLE = (0.0, 2.2)


def holders(places_at, seconds, spotlight=None):
    """Who holds the default spot at each step, 15 to the second."""
    spotlight, held = spotlight or Spotlight(), []
    for time_s in np.arange(0, seconds, 1 / 15):
        spotlight.update(people(places_at(time_s)), Spot(), time_s)
        held.append(spotlight.performer)
    return held


@pytest.mark.parametrize("place", [(0, 1.0), (0.4, 1.6), (-0.6, 2.2), (0, 3.4)])
def test_somebody_before_the_camera_needs_no_set_up(place):
    assert holders(lambda _: {7: place}, 1)[-1] == 7


@pytest.mark.parametrize("speed_m_s", [0.6, 1.4])
def test_people_beside_behind_or_walking_through_never_hold_it(speed_m_s):
    assert not any(holders(lambda t: {1: (1.0, 2.2), 2: (0, 4.0), 3: (-2 + speed_m_s * t, 2.2)}, 7))


@pytest.mark.parametrize("seed", range(5))
def test_a_swaying_performer_keeps_it_in_a_milling_crowd_that_sometimes_hides_them(seed):
    rng = np.random.default_rng(seed)
    phases, rates = rng.uniform(0, 7, (2, 6)), rng.uniform(0.05, 0.8, (2, 6))

    def places_at(time_s):
        x, z = np.sin(phases + rates * time_s) * [[1.5], [1.2]]
        crowd = {2 + index: (x[index], 2.4 + z[index]) for index in range(6)} if time_s > 1 else {}
        hidden = time_s % 5 > 4
        return crowd | ({} if hidden else {1: (0.2 + 0.25 * math.sin(time_s), 2 + rng.normal(0, 0.03))})

    assert set(holders(places_at, 60)[15:]) == {1}


def test_it_passes_on_when_the_performer_steps_off_or_vanishes():
    waiting = {2: (0.4, 2.6)}
    stepped = holders(lambda t: waiting | {1: (-0.8 if 2 < t < 4 else 0 if t < 4 else -1.0, 2.2)}, 3.5)
    assert set(stepped[15:]) == {1}, "just past the rim is still theirs"
    assert holders(lambda t: waiting | {1: (0 if t < 2 else -1.0, 2.2)}, 2.2)[-1] == 2
    vanished = holders(lambda t: waiting | ({1: MIDDLE} if t < 2 else {}), 4)
    assert (vanished[45], vanished[-1]) == (1, 2)


def test_an_onlooker_at_the_rim_yields_to_one_who_stays_in_the_middle():
    held = holders(lambda t: {1: (0, 3.4)} | ({2: MIDDLE} if t > 2 else {}), 5)
    assert (held[45], held[-1]) == (1, 2)


def test_a_new_pipeline_starts_with_nobody():
    spotlight = Spotlight()
    holders(lambda _: {1: MIDDLE}, 2, spotlight)
    assert holders(lambda _: {1: (0.8, 2.2)}, 1, spotlight) == [None] * 15


def test_somebody_who_is_not_watched_cannot_take_it():
    spotlight, (person,) = Spotlight(), people({1: MIDDLE})
    for time_s in range(3):
        spotlight.update([replace(person, watched=False)], Spot(), time_s)
    assert spotlight.performer is None


def test_the_default_spot_lies_in_a_zone():
    aside, ahead = Zone("aside", 1, 2, 2, 4), Zone("ahead", -1, 1, 1, 3)
    assert default_spot([]) == default_spot([aside, ahead]) == Spot()
    assert default_spot([aside]) == Spot(1.5, 3, 1, 2)
    assert default_spot([Zone("far and thin", 99, 99, -5, 99)]) == Spot(15, 15, 0.4, 15)
