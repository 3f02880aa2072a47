import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from models.people_graphs import open_people_graphs
from recognizer.recipes.people.exam import real_rooms
from recognizer.scene.finder import SHIPPED_NET, PeopleFinder
from recognizer.scene.zones import Zone
from recognizer.sessions.importers import utd_mhad
from recognizer.sessions.importers.research import CALIBRATION
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.virtual.lenses import KINECT_1, KINECT_2, azure_lens
from sensors.virtual.motion import Joint
from sensors.virtual.noise import STRUCTURED_LIGHT
from sensors.virtual.stage import Camera
from tests.recognizer.scene.stages import CAMERA, Walker, actor, bare, furnished, match, play

FIRST_FRAMES = {
    "narrow": lambda: furnished([actor(0.3, 2.5)]),
    "narrow, binned": lambda: furnished([actor(-0.5, 3)], lens=azure_lens("NFOV_2X2BINNED"), seed=1),
    "wide, far off axis": lambda: furnished([actor(1.7, 1.7)], lens=azure_lens("WFOV_2X2BINNED"), seed=2),
    "wide, unbinned": lambda: furnished([actor(0, 1.5)], lens=azure_lens("WFOV_UNBINNED"), seed=3),
    "Kinect v1": lambda: furnished([actor(0, 3)], lens=KINECT_1, noise=STRUCTURED_LIGHT, seed=4),
    "Kinect v2 at 5 m": lambda: furnished([actor(0.5, 5)], lens=KINECT_2, seed=5),
    "child": lambda: furnished([actor(0, 2.2, 1.15)], seed=6),
    "upper body at 0.9 m": lambda: furnished([actor(0, 0.9)], Camera(1.45), radius_m=0.5, seed=7),
    "seated at a desk": lambda: furnished([actor(0, 2, seated=True)], at_desk=True, seed=8),
    "among furniture": lambda: furnished([actor(0, 2.8)], radius_m=0.2, seed=9),
    "from behind": lambda: furnished([actor(0, 2.5, yaw_rad=math.pi)], seed=10),
    "high camera": lambda: furnished([actor(0, 2)], Camera(2.4, math.radians(35)), seed=11),
    "low camera": lambda: furnished([actor(0, 2.2)], Camera(0.6, math.radians(-15)), seed=12),
}


@pytest.mark.parametrize("name", FIRST_FRAMES)
def test_one_person_is_found_in_the_first_frame(name):
    stage = FIRST_FRAMES[name]()
    truth = stage.truth_at(0)
    scene = PeopleFinder().update(truth.frame)
    (person,) = scene.people
    assert (person.track, person.zone, person.watched) == (1, None, True)
    assert match(truth, scene)[1] > 0.85
    assert math.dist(person.centre[::2], stage.performers[0].placement[:2]) < 0.25


@pytest.mark.parametrize("seed", range(6))
def test_a_furnished_empty_room_holds_nobody(seed):
    assert not any(scene.people for _, scene in play(PeopleFinder(), furnished([], seed=seed), 0, 2))


@pytest.mark.parametrize("label", ["wave", "push", "swipe_left", "circle_clockwise"])
def test_hands_stay_with_their_person_even_one_frame_later(label):
    performer = actor(0, 2.2, label=label)
    stage, kept = furnished([performer]), []
    for truth, scene in play(PeopleFinder(), stage, 0, 3):
        time_s = truth.frame.timestamp_us / 1e6 + 1 / 30
        frame, owners = stage.truth_at(time_s)
        hand = (
            CAMERA.matrix()
            @ performer.placement.matrix()
            @ [*performer.motion.pose_at(time_s).joints[Joint.RIGHT_HAND], 1]
        )
        seen = frame.depth_mm > 0
        near = (np.linalg.norm(frame.cloud() - hand[:3], axis=1) < 0.12) & (owners[seen] == 1)
        kept.append(np.mean(scene.paint(frame)[seen][near] == 1))
    assert min(kept) > 0.7
    assert np.mean(kept) > 0.97


def test_people_who_stand_shoulder_to_shoulder_are_told_apart():
    stage = furnished([actor(-0.22, 2.5), actor(0.22, 2.5, 1.62, seed=1)])
    for truth, scene in play(PeopleFinder(), stage, 0, 1):
        (left, left_iou), (right, right_iou) = match(truth, scene, 0), match(truth, scene, 1)
        assert {left, right} == {1, 2}
        assert min(left_iou, right_iou) > 0.8


@pytest.mark.parametrize("hz", [15, 10])
def test_four_people_take_turns_with_the_examiner_and_are_outlined_as_well_between(hz):
    net, looks = open_people_graphs(SHIPPED_NET), []
    finder = PeopleFinder(net=net._replace(examiner=lambda *given: looks.append(1) or net.examiner(*given)))
    gesturing = [actor(-0.9, 2.3, label="push"), actor(0.1, 2.1, label="swipe_left", seed=1)]
    stage = bare([*gesturing, actor(1.1, 2.4, label="wave", seed=2), Walker(2.9, 4.4, -0.3, seed=3)])
    ious, counts = [], []
    for time_s in np.arange(0, 2, 1 / hz):
        truth, _ = stage.truth_at(time_s), looks.clear()
        scene = finder.update(truth.frame)
        ious += [match(truth, scene, performer)[1] for performer in range(3)]
        counts.append(len(looks))
        assert sorted(person.track for person in scene.people) == [1, 2, 3, 4]
    assert min(ious) > 0.9
    assert np.median(counts) <= 2


def test_someone_who_steps_into_a_long_quiet_room_is_found_within_half_a_second():
    stage, finder = furnished([actor(0, 2.5)]), PeopleFinder()
    list(play(finder, replace(stage, performers=()), 0, 1.5))
    assert list(play(finder, stage, 1.5, 2.05))[-1][1].people


def test_numbers_survive_passing_behind_someone_and_a_newcomer_gets_a_new_one():
    stage = bare([actor(0, 2), Walker(-3.4, 3.2, 1.2)])
    steps = list(play(PeopleFinder(), stage, 0, 4))
    assert [person.track for person in steps[0][1].people] == [1]
    assert {match(*step, 0)[0] for step in steps} == {1}
    assert {match(*step, 1)[0] for step in steps} == {0, 2}
    assert match(*steps[25], 1)[0] == match(*steps[-1], 1)[0] == 2


def test_someone_who_leaves_is_gone_within_half_a_second():
    stage, finder = furnished([actor(0, 2.5)]), PeopleFinder()
    assert list(play(finder, stage, 0, 1))[-1][1].people
    assert not list(play(finder, replace(stage, performers=()), 1, 1.5))[-1][1].people


def test_someone_who_stands_still_for_minutes_is_kept():
    frame, finder = furnished([actor(0, 2.5)]).frame_at(0), PeopleFinder()
    for step in range(450):
        scene = finder.update(replace(frame, timestamp_us=step * 400_000))
        assert [person.track for person in scene.people] == [1]


def test_a_bumped_camera_is_levelled_again_and_keeps_its_person():
    stage, finder = furnished([actor(0, 2.5)]), PeopleFinder()
    list(play(finder, stage, 0, 1))
    bumped = replace(stage, camera=Camera(1.3, math.radians(18), math.radians(4), math.radians(7)))
    truth, scene = list(play(finder, bumped, 1, 2.5))[-1]
    assert scene.level.down @ bumped.camera.gravity > math.cos(math.radians(1))
    assert [person.track for person in scene.people] == [1]
    assert match(truth, scene)[1] > 0.85


def test_the_nearest_four_in_zones_are_watched():
    places = [(-1.2, 3.0), (-0.45, 2.2), (0.2, 3.6), (0.8, 2.6), (2.0, 3.8)]
    stage, finder = bare([actor(x, z, seed=n) for n, (x, z) in enumerate(places)]), PeopleFinder()
    people = finder.update(stage.frame_at(0)).people
    assert [round(person.centre[0]) for person in people] == [0, 1, -1, 0, 2]
    assert [person.watched for person in people] == [True] * 4 + [False]

    finder.zones = [Zone("right", 0.5, 3, 0, 5)]
    people = finder.update(stage.frame_at(0.07)).people
    assert [person.zone for person in people] == [None, "right", None, None, "right"]
    assert [person.watched for person in people] == [False, True, False, False, True]


def test_a_captured_room_silences_a_dummy_until_it_is_forgotten():
    class Dummy:
        posed = actor(-0.6, 3).mesh_at(0)

        def mesh_at(self, _):
            return self.posed

    finder = PeopleFinder()
    assert len(list(play(finder, bare([Dummy()]), 0, 0.5))[-1][1].people) == 1
    finder.empty_room = bare([Dummy()]).frame_at(0.5)
    assert not list(play(finder, bare([Dummy()]), 0.5, 1.2))[-1][1].people
    visited = bare([Dummy(), actor(0.7, 2.4)])
    assert [round(person.centre[0]) for person in list(play(finder, visited, 1.2, 2))[-1][1].people] == [1]
    finder.empty_room = None
    assert len(list(play(finder, visited, 2, 3.5))[-1][1].people) == 2


def test_points_are_level_and_as_dense_for_any_camera():
    counts = []
    for lens, z in ((azure_lens(), 2.2), (azure_lens("WFOV_2X2BINNED"), 2.2), (KINECT_2, 3.5)):
        frame = bare([actor(0, z)], Camera(1.6, 0.3), lens=lens).frame_at(0)
        scene = PeopleFinder().update(frame)
        points = scene.points(scene.people[0], frame)
        assert 1.6 - points[:, 1].min() == pytest.approx(1.75, abs=0.06)
        assert 0.02 < 1.6 - points[:, 1].max() < 0.12
        counts.append(len(points))
    assert max(counts) < 1.25 * min(counts)

    fine = scene.points(scene.people[0], frame, 0.006)
    centre = fine[len(fine) // 5]
    ball = scene.points(scene.people[0], frame, 0.006, ball=(centre, 0.13))
    assert len(ball) == pytest.approx(np.sum(np.linalg.norm(fine - centre, axis=1) <= 0.13), rel=0.05)
    assert len(scene.points(scene.people[0], frame, 0.006, ball=((5, 0, 1), 0.13))) == 0
    assert len(pickle.dumps(scene)) < 3000


def test_blank_noisy_and_tiny_frames_hold_nobody_whatever_their_clock_does():
    rng, finder = np.random.default_rng(0), PeopleFinder()
    for lens in (KINECT_2, Calibration(4, 3, 5, 5, 1.5, 1), Calibration(1, 1, 500, 500, 0, 0)):
        shape = lens.height, lens.width
        for depth_mm in (
            np.zeros(shape),
            np.full(shape, 65535),
            np.ones(shape),
            rng.integers(0, 6000, shape),
        ):
            frame = Frame(depth_mm.astype(np.uint16), int(rng.integers(3)) * 10**6, lens)
            scene = finder.update(frame)
            assert not scene.people
            assert not scene.paint(frame).any()
            assert np.isfinite(scene.level.rotation).all()


@pytest.mark.parametrize("action", [1, 12, 17, 21, 24, 27])
def test_a_real_body_with_no_background_is_kept_whole(data, action):
    finder, kept = PeopleFinder(), []
    images = utd_mhad.read_depth(data / "utd-mhad" / "Depth" / f"a{action}_s7_t1_depth.mat")
    for step, depth_mm in enumerate(images[::2]):
        frame = Frame(depth_mm, step * 66_667, CALIBRATION)
        scene = finder.update(frame)
        assert [person.track for person in scene.people] == [1]
        kept.append(np.count_nonzero(scene.paint(frame)) / np.count_nonzero(depth_mm))
    assert min(kept) > 0.9
    assert np.mean(kept) > 0.98


def test_real_rooms(data):
    results = list(real_rooms(data / "rooms"))
    assert len(results) == 19
    assert sum(result.found == result.people for result in results) >= 17
    assert np.mean([result.iou for result in results if result.iou is not None]) >= 0.85
