from types import SimpleNamespace

import numpy as np
import pytest
from scipy import ndimage
from scipy.io import loadmat

from sensors.calibration import Calibration
from sensors.virtual.cutout import surface
from sensors.virtual.mesh import Placement
from sensors.virtual.noise import PERFECT
from sensors.virtual.stage import Camera, Stage

LENS = Calibration(320, 240, 285.63, 285.63, 159, 120)


def chest_and_hand():
    depth_mm = np.zeros((240, 320), np.uint16)
    depth_mm[80:160, 135:185] = 2800
    depth_mm[95:105, 150:163] = 0  # the hand's shadow
    depth_mm[95:105, 150:160] = 2400
    return depth_mm


def staged(depth_mm, distance_m=2.8, yaw_rad=0.0, **stage):
    to_stage = Placement(0, distance_m, yaw_rad).matrix() @ Placement(0, -2.8).matrix()
    performer = SimpleNamespace(mesh_at=lambda time_s: (surface(depth_mm, LENS), to_stage))
    return Stage(camera=Camera(0), performers=[performer], noise=PERFECT, **stage).frame_at(0).depth_mm


def test_seen_from_where_it_was_recorded_it_is_the_recording():
    recorded = chest_and_hand()
    drawn = staged(recorded, lens=LENS)
    assert np.array_equal(drawn[recorded > 0], recorded[recorded > 0])
    assert np.array_equal(drawn > 0, ndimage.binary_fill_holes(recorded))


def test_brought_near_it_has_no_holes_and_no_skin_between_hand_and_chest():
    drawn = staged(chest_and_hand(), distance_m=1.2)
    assert set(np.unique(drawn)) == {0, 800, 1200}
    assert np.array_equal(drawn > 0, ndimage.binary_fill_holes(drawn))


def test_turned_it_has_no_hole_where_the_hand_hid_the_chest():
    drawn = staged(chest_and_hand(), distance_m=1.5, yaw_rad=0.3)
    assert np.array_equal(drawn > 0, ndimage.binary_fill_holes(drawn))


def test_an_empty_frame_draws_nothing():
    assert not staged(np.zeros((240, 320), np.uint16)).any()


def test_speckle_up_to_the_border_stays_inside_the_image():
    rng = np.random.default_rng(0)
    mesh = surface(rng.choice(np.array([0, 0, 1000, 2000], np.uint16), (240, 320)), LENS)
    column, row = LENS.project(*(mesh.vertices[:, :2] / mesh.vertices[:, 2:]).T)
    assert (column.min(), column.max(), row.min(), row.max()) == pytest.approx(
        (-0.5, 319.5, -0.5, 239.5), abs=0.01
    )


def test_an_image_of_another_size_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        surface(np.zeros((10, 10), np.uint16), LENS)


def test_a_real_person_stays_whole_at_close_range(data):
    clip = loadmat(data / "utd-mhad/Depth/a1_s1_t1_depth.mat")["d_depth"].transpose(2, 0, 1)[:, :, ::-1]
    for depth_mm in clip[:45:3]:
        seen = staged(depth_mm, distance_m=1.2)[:350] > 0  # above the hands at rest
        assert seen.sum() > 30_000
        assert seen.sum() > 0.99 * ndimage.binary_fill_holes(seen).sum()
