import numpy as np
import pytest

from app.window.state.zone_plan import MAX_ZONES, MIN_SIDE_M, ZonePlan
from recognizer.errors import DataError
from recognizer.scene.zones import Zone

STAGE = Zone("Stage", -1, 1, 1, 3)


def dragged(plan, *places):
    plan.press(places[0])
    for place in places[1:]:
        plan.drag(place)
    plan.release()
    return plan.zones


def test_a_click_selects_and_changes_nothing():
    changes = []
    plan = ZonePlan((STAGE, Zone("Spot", -0.3, 0.3, 1.7, 2.3)), changes.append)
    for place, selected in (((0, 2), 1), ((0.6, 2), 0), ((3, 3), None)):
        dragged(plan, place, place)
        assert plan.selected == selected
    dragged(plan, (3, 3), (3.05, 3.05))
    assert changes == []


def test_a_drag_is_reported_once_when_it_ends():
    changes = []
    dragged(ZonePlan((STAGE,), changes.append), (0, 2), (0.2, 2), (0.5, 3))
    assert changes == [(Zone("Stage", -0.5, 1.5, 2, 4),)]


def test_a_corner_can_be_dragged_past_its_opposite():
    assert dragged(ZonePlan((STAGE,), len), (1.1, 3), (-2, 0.5)) == (Zone("Stage", -2, -1, 0.5, 1),)


def test_any_drags_leave_usable_boxes_with_names_of_their_own():
    rng, plan = np.random.default_rng(0), ZonePlan((), len)
    for _ in range(300):
        dragged(plan, *(rng.normal(size=(3, 2)) * rng.choice([0.2, 2, 1e6])).tolist())
        if len(plan.zones) > 8:
            plan.delete_selected()
        for zone in plan.zones:
            assert min(zone.x_max - zone.x_min, zone.z_max - zone.z_min) > MIN_SIDE_M - 0.05
            assert max(map(abs, (zone.x_min, zone.x_max, zone.z_min, zone.z_max))) < 100
        assert len({zone.name for zone in plan.zones}) == len(plan.zones)
    assert plan.zones


@pytest.mark.parametrize("name", ["  ", "x" * 41, " Stage "])
def test_a_blank_long_or_taken_name_is_refused(name):
    plan = ZonePlan((STAGE, Zone("Door", 2, 3, 1, 2)), len)
    with pytest.raises(DataError):
        plan.rename(1, name)
    assert plan.zones[1].name == "Door"


def test_zones_are_limited():
    plan = ZonePlan((), len)
    for _ in range(MAX_ZONES):
        plan.add()
    with pytest.raises(DataError, match="Delete one"):
        plan.add()
