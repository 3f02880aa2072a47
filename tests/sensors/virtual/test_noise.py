from dataclasses import replace

import numpy as np
import pytest

from sensors.virtual.lenses import KINECT_1, azure_lens
from sensors.virtual.noise import PERFECT, STRUCTURED_LIGHT, TIME_OF_FLIGHT, random_noise
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera, Stage


def wall(distance_m, noise, albedo=0.5, board_m=None, lens=KINECT_1, time_s=0):
    kit = Kit(np.random.default_rng(0))
    kit.albedo = albedo
    kit.add("box", 0, -20, distance_m + 0.5, (40, 40, 1))
    if board_m:
        kit.add("box", 0, -20, board_m + 0.005, (0.4, 40, 0.01))
    return Stage(lens, Camera(0), kit.mesh(), noise=noise).frame_at(time_s).depth_mm


def test_a_perfect_sensor_reads_the_truth():
    assert set(np.unique(wall(3, PERFECT, board_m=1.5))) == {1500, 3000}


def test_time_of_flight_noise_is_unbiased_and_grows_with_distance_and_darkness():
    near, far, dark = wall(1, TIME_OF_FLIGHT), wall(3, TIME_OF_FLIGHT), wall(1, TIME_OF_FLIGHT, albedo=0.05)
    assert near.mean() == pytest.approx(1000, abs=0.2)
    assert 1 < near.std() < 2.5
    assert far.std() > 1.5 * near.std()
    assert dark.std() > 1.5 * near.std()


def test_noise_is_new_in_each_frame_but_weak_patches_stay():
    first, second = (wall(3, TIME_OF_FLIGHT, albedo=0.035, time_s=time_s) for time_s in (0, 0.1))
    assert 0.2 < (first == 0).mean() < 0.8
    assert ((first == 0) == (second == 0)).mean() > 0.8
    assert (first != second)[first > 0].mean() > 0.8


def test_structured_light_has_a_kinects_steps():
    steps_mm = np.diff(np.unique(wall(3, STRUCTURED_LIGHT)))
    assert len(steps_mm) >= 1
    assert np.all((steps_mm > 23) & (steps_mm < 29))


@pytest.mark.parametrize("side", [1, -1])
def test_a_shadow_is_as_wide_as_the_difference_in_disparity(side):
    noise = replace(STRUCTURED_LIGHT, ragged_px=0, edge_holes=0, shadow_side=side)
    holes = np.flatnonzero(wall(4, noise, board_m=1)[240] == 0)
    assert len(holes) == pytest.approx(KINECT_1.fx * 0.075 * (1 - 1 / 4), abs=3)
    assert np.all(side * (holes - KINECT_1.cx) > 0.2 * KINECT_1.fx)


def test_outlines_are_ragged():
    left_edges = np.argmax(wall(4, replace(STRUCTURED_LIGHT, edge_holes=0), board_m=1) < 2000, axis=1)
    assert 0.5 < left_edges.std() < 1.5


def test_holes_and_flying_pixels_lie_only_on_edges():
    depth_mm = wall(2, replace(TIME_OF_FLIGHT, edge_holes=0.5, flying=0.3), board_m=1).astype(int)
    holes, flying = depth_mm == 0, (depth_mm > 1030) & (depth_mm < 1970)
    assert np.count_nonzero((holes | flying).any(axis=0)) == 4
    assert holes.sum() / (4 * 480) == pytest.approx(0.5, abs=0.1)
    assert flying.sum() / (4 * 480) == pytest.approx(0.3, abs=0.1)


def test_nothing_is_read_out_of_range():
    noise = replace(PERFECT, near_m=0.5, far_m=4)
    assert [wall(distance_m, noise).any() for distance_m in (0.45, 0.55, 3.9, 4.1)] == [
        False,
        True,
        True,
        False,
    ]


def test_narrow_azure_modes_light_a_hexagon():
    seen = wall(2, PERFECT, lens=azure_lens()) > 0
    assert seen[288].all()
    assert seen[:, 320].all()
    assert seen[0].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_every_random_sensor_sees_a_wall_at_two_metres(seed):
    depth_mm = wall(2, random_noise(np.random.default_rng(seed), structured_light=seed % 2 == 0))
    assert (depth_mm > 0).mean() > 0.6
    assert np.abs(depth_mm[depth_mm > 0] - 2000.0).max() < 80
