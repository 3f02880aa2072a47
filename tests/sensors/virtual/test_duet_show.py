import numpy as np

from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.scenes import open_scene


def test_the_scene_shows_two_people_who_do_what_is_requested():
    scene = open_scene("interactions", "NFOV_2X2BINNED")
    assert scene.labels == INTERACTIONS

    def apart_px(time_s):
        owners = scene.stage.truth_at(time_s).owners
        assert min(np.count_nonzero(owners == owner) for owner in (1, 2)) > 500
        return abs(np.median(np.nonzero(owners == 1)[1]) - np.median(np.nonzero(owners == 2)[1]))

    scene.request("hug")
    at_rest_px = apart_px(0)
    (act,) = scene.acts
    assert act.label == "hug"
    assert apart_px(act.end_s - 0.1) < 0.5 * at_rest_px
