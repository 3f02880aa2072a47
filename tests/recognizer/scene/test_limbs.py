import numpy as np
import pytest

from models.relief import BODY, REACH_M
from recognizer.scene.limbs import NOT_THEIRS, attach_legs, attach_limbs, drop_islands


def patch(*surfaces):
    """A claimed trunk at the anchor, and more surfaces given as (cells, relief, claim)."""
    relief = np.full((BODY.rows, BODY.columns), REACH_M, np.float32)
    claims = np.full_like(relief, NOT_THEIRS)
    for cells, relief_m, claim in ((np.s_[20:50, 24:32], 0, 5), *surfaces):
        relief[cells], claims[cells] = relief_m, claim
    return relief, claims


def test_a_hand_beyond_a_gap_is_attached_but_a_desk_and_a_scrap_of_wall_are_not():
    hand, desk, wall = np.s_[22:25, 33:36], np.s_[40:45, 2:24], np.s_[30:33, 32:35]
    relief, claims = patch((hand, -0.35, -1), (desk, 0, -1), (wall, 0.4, -1))
    attach_limbs(relief, claims)
    assert (claims[hand] > 0).all()
    assert (claims[desk] < 0).all()
    assert (claims[wall] < 0).all()


KICKED_OUT = np.s_[36:40, 4:24]


@pytest.mark.parametrize(
    ("more", "attached"),
    [
        pytest.param([], True, id="a leg in free air"),
        pytest.param([(np.s_[40:50, 4:6], 0, -9)], False, id="a table that stands on the floor"),
        pytest.param([(np.s_[33:36, 4:24], 0.2, -9)], False, id="the edge of a desk that goes on"),
        pytest.param([(np.s_[20:36, 4:22], 0, -9)], False, id="a cupboard on the wall"),
    ],
)
def test_a_surface_at_the_hip_is_a_leg_only_if_nothing_else_holds_it(more, attached):
    relief, claims = patch((KICKED_OUT, 0, -9), *more)
    attach_legs(relief, claims)
    assert ((claims[KICKED_OUT] > 0) == attached).all()


def test_what_lies_far_aside_or_far_behind_is_given_up():
    hand, lamp, pillar = np.s_[22:25, 18:21], np.s_[5:9, 48:52], np.s_[2:20, 26:30]
    relief, claims = patch((hand, -0.6, 2), (lamp, 0, 2), (pillar, 0.8, 2))
    drop_islands(relief, claims)
    assert np.count_nonzero(claims > 0) == 30 * 8 + claims[hand].size
    assert (claims[hand] > 0).all()
