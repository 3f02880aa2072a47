from dataclasses import replace

import numpy as np
import pytest

from app.window.state.cloud import PEOPLE_POINTS, ROOM_POINTS, Body, shade
from app.window.state.feed import Moment
from app.window.state.picture import ROOM_TO_DISPLAY, compose
from app.window.state.previews import previews_of
from recognizer.scene.finder import PeopleFinder
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.acting.japanese import FINGER_GESTURES
from sensors.virtual.acting.scripts import JAPANESE
from sensors.virtual.lenses import azure_lens
from sensors.virtual.motion import Joint
from sensors.virtual.scenes import CAMERA, SPOT


def test_the_display_is_a_mirror_and_each_person_has_their_colour():
    depth_mm, tracks = np.zeros((2, 60, 80), np.uint16)
    depth_mm[5:25, 5:25], tracks[5:25, 5:25] = 2000, 7  # the image's upper left
    depth_mm[35:55, 55:75], tracks[35:55, 55:75] = 2000, 300
    bodies = [Body(300, (0, 0, 1), (-0.6, 2, -0.4)), Body(7, (1, 0, 0), (0.6, 2, 0.4))]
    cloud = shade(
        Frame(depth_mm, 0, Calibration(80, 60, 80, 80, 39.5, 29.5)), tracks, bodies, ROOM_TO_DISPLAY, 9.0
    )
    red, blue = cloud.colours[:, 0] > 0, cloud.colours[:, 2] > 0
    assert red.sum() == blue.sum() == 400
    assert cloud.positions[red].mean(axis=0) == pytest.approx((0.625, 2, 0.375), abs=0.001)
    assert cloud.positions[blue].mean(axis=0) == pytest.approx((-0.625, 2, -0.375), abs=0.001)


@pytest.mark.parametrize("seed", range(4))
def test_any_frame_gives_a_bounded_finite_cloud(seed):
    rng, lens = np.random.default_rng(seed), azure_lens("WFOV_UNBINNED")
    depth_mm = rng.integers(0, 65536, (lens.height, lens.width), np.uint16)
    tracks = (rng.random(depth_mm.shape) < seed / 3).astype(np.uint16)
    cloud = shade(Frame(depth_mm, 0, lens), tracks, [Body(1, (1, 1, 1), (0, 2, 0))], ROOM_TO_DISPLAY, np.inf)
    assert 10_000 < len(cloud.positions) <= PEOPLE_POINTS + ROOM_POINTS
    assert all(np.isfinite(part).all() for part in cloud)
    assert (cloud.sizes_m > 0).all()


def test_a_tilted_camera_is_shown_level_and_stays_so_without_a_scene(frames):
    finder = PeopleFinder()
    scene = [finder.update(frame) for frame in frames[:20:2]][-1]
    picture = compose(Moment(frames[18], scene))
    assert picture.floor_m == pytest.approx(-CAMERA.height_m, abs=0.05)
    figure = min(picture.figures, key=lambda figure: abs(figure.centre[0]))
    assert figure.centre[:2] == pytest.approx((0, SPOT.placement.z), abs=0.2)
    assert 1.5 < figure.head_m - picture.floor_m < 1.95

    later = compose(Moment(frames[19], None), picture)
    assert later.levelled
    assert not later.searched
    assert np.percentile(later.cloud.positions[:, 2], [1, 10]) == pytest.approx(picture.floor_m, abs=0.05)

    floorless = compose(Moment(frames[18], replace(scene, level=replace(scene.level, floor_y=None))))
    assert floorless.floor_m == pytest.approx(picture.floor_m, abs=0.25)


def test_previews_move_as_a_mirror_would_and_stay_in_their_square():
    previews = previews_of(["swipe_left", "swipe_right", "push", "draw_x", "my own"])
    assert "my own" not in previews
    for label, direction in (("swipe_left", -1), ("swipe_right", 1)):
        preview = previews[label]
        trail = preview.trail(preview.stroke.stop, 0, Joint.RIGHT_HAND)
        assert direction * (trail[-1, 0] - trail[0, 0]) > 0.2
    for preview in previews.values():
        for limb in preview.limbs:
            assert (np.abs(preview.trail(preview.stroke.stop, *limb) - 0.5) < 0.5).all()


def test_an_interaction_shows_two_whole_people_and_the_limbs_that_act():
    previews = previews_of([*INTERACTIONS, "wave"], pairs=True)
    assert tuple(previews) == INTERACTIONS
    for preview in previews.values():
        assert preview.joints.shape[1] == 2
        assert (np.abs(preview.joints - 0.5) < 0.5).all()
    for label, direction in (("approach", -1), ("depart", 1)):
        gaps = np.abs(np.diff(previews[label].joints[:, :, Joint.PELVIS, 0]))
        assert direction * (gaps[-1] - gaps[0]) > 0.2
    assert {(0, Joint.RIGHT_HAND), (1, Joint.RIGHT_HAND)} <= set(previews["handshake"].limbs)
    assert [label for label in previews if Joint.RIGHT_FOOT in dict(previews[label].limbs).values()] == [
        "kick"
    ]


def test_a_finger_gesture_has_a_close_up_of_its_shape():
    hands = {label: preview.hand for label, preview in previews_of(JAPANESE).items() if preview.hand}
    assert set(hands) == {"come", *FINGER_GESTURES}
    tips = {label: hand.joints[:, :, -1, :2] for label, hand in hands.items()}
    assert set(np.argsort(tips["peace"][0, :, 1])[:2]) == {1, 2}
    assert np.linalg.norm(tips["money"][0, 0] - tips["money"][0, 1]) < 0.15
    assert np.ptp(tips["come"], axis=0).max() > 0.3
