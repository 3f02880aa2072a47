import numpy as np
from scipy.spatial.distance import cdist

from models.clouds import Clouds
from models.probes import PROBE_COUNT, PROBES, probe_readings


def blob(seed, centre):
    return np.random.default_rng(seed).uniform(-0.03, 0.03, (400, 3)).astype(np.float32) + np.float32(centre)


def test_readings_are_distances_to_the_body_and_their_change_but_not_to_a_stray_point():
    before, now = blob(0, (0, 0.3, 0)), blob(1, (0.2, 0.3, -0.1))
    stray = np.float32([[0.8, 0, -0.8]] * 2)
    (readings,) = probe_readings(Clouds.of([[before, np.concatenate([now, stray])]]))
    was_m, is_m = (cdist(PROBES.T, cloud[::2]).min(axis=1) for cloud in (before, now))
    np.testing.assert_allclose(readings[PROBE_COUNT:], is_m, atol=1e-4)
    assert np.corrcoef(readings[:PROBE_COUNT], is_m - was_m)[0, 1] > 0.9999


def test_a_still_body_has_no_movement():
    body = blob(0, (0, 0.3, 0))
    assert not probe_readings(Clouds.of([[body, body]]))[0, :PROBE_COUNT].any()
