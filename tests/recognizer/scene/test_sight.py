import numpy as np
import pytest

from recognizer.scene.sight import pixels_towards, sight_of
from sensors.azure_calibration import DEPTH_MODES
from sensors.frame import Frame
from sensors.virtual.lenses import KINECT_1, azure_lens


@pytest.mark.parametrize("lens", [KINECT_1, *map(azure_lens, DEPTH_MODES)])
def test_looking_along_a_pixels_ray_finds_that_pixel(lens):
    sight = sight_of(Frame(np.zeros((lens.height, lens.width), np.uint16), 0, lens))
    rays = lens.rays.reshape(2, -1).T.astype(float)
    chosen = np.random.default_rng(0).choice(np.flatnonzero(lens.valid), 500)
    found = pixels_towards(sight, np.float32([*(2 * rays[chosen].T), np.full(500, 2)]))
    assert np.mean(found >= 0) > 0.98  # a ray on the very rim may round to outside
    assert np.abs(rays[found] - rays[chosen])[found >= 0].max() < 0.02
    assert pixels_towards(sight, np.float32([[5, 0, 0], [0, 0, 0], [1, -1, 0]])).tolist() == [-1] * 3
