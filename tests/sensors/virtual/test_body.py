import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from sensors.calibration import Calibration
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import demo_piece, preview, random_pose
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Figure, random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.motion import Joint, Motion
from sensors.virtual.noise import PERFECT, STRUCTURED_LIGHT
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.stage import Camera, Stage

FIGURE = Figure()
CLOSE_UP = Calibration(400, 400, 1000, 1000, 199.5, 199.5)


def still(pose, height_m=1.75):
    return Motion(*(track[None] for track in pose), fps=30, height_m=height_m)


def standing():
    return preview("wave").pose_at(0)


def right_hand_up(curls, figure=FIGURE):
    """The silhouette of a raised right hand, palm to the camera, a millimetre a pixel."""
    pose = standing()
    pose.joints[Joint.RIGHT_ELBOW : Joint.RIGHT_HAND + 1] = [(-0.5, y, 0) for y in (-1.4, -1.65, -1.74)]
    pose.palms[1], pose.curls[1] = (0, 0, -1), curls
    actor = Actor(figure, still(pose), Placement(0.5, 1))
    return Stage(CLOSE_UP, Camera(1.7), None, [actor], PERFECT).frame_at(0).depth_mm > 0


def silhouette_px(figure, yaw_rad=0.0):
    actor = Actor(figure, still(standing()), Placement(0, 2.5, yaw_rad))
    return np.count_nonzero(Stage(camera=Camera(0.9), performers=[actor], noise=PERFECT).frame_at(0).depth_mm)


@pytest.mark.parametrize("seed", range(20))
def test_any_body_in_any_pose_is_in_one_piece_around_its_joints(seed):
    rng = np.random.default_rng(seed)
    performer = Performer.random(rng)
    pose = random_pose(rng, performer, seated=seed % 4 == 0)
    at = Placement(0, 3, rng.uniform(-np.pi, np.pi))
    actor = Actor(random_figure(rng, performer.height_m), still(pose, performer.height_m), at)
    stage = Stage(camera=Camera(0.9), performers=[actor], noise=PERFECT)
    depth_mm = stage.frame_at(0).depth_mm

    parts, _ = ndimage.label(depth_mm, np.ones((3, 3)))
    assert np.bincount(parts[parts > 0]).max() > 0.995 * np.count_nonzero(depth_mm)
    x, y, z, _ = stage.camera.matrix() @ at.matrix() @ np.column_stack([pose.joints, np.ones(20)]).T
    column, row = np.rint(stage.lens.project(x / z, y / z)).astype(int)
    assert np.all((depth_mm[row, column] > 0) & (depth_mm[row, column] < 1000 * z + 10))


@pytest.mark.parametrize("height_m", [1.1, 1.4, 1.75, 2.0])
def test_a_body_is_as_tall_as_its_performer_and_stands_on_the_floor(height_m):
    actor = Actor(Figure(height_m, hair="bald"), demo_piece(0, "wave", Performer(height_m)))
    up = -actor.mesh_at(0)[0].vertices[:, 1]
    assert (up.min(), up.max()) == pytest.approx((0, height_m), abs=0.025)


@pytest.mark.parametrize(
    ("curls", "fingers"), [((0, 0, 0, 0, 0), 4), ((1, 0, 0, 1, 1), 2), ((1, 1, 1, 1, 1), 0)]
)
def test_fingers_can_be_counted(curls, fingers):
    assert ndimage.label(right_hand_up(curls)[105])[1] == fingers


def test_the_right_thumb_points_to_the_body():
    columns = np.flatnonzero(right_hand_up(0)[180]) - CLOSE_UP.cx
    assert columns.max() > 20 - columns.min()


@pytest.mark.parametrize("held", ["phone", "cup"])
def test_a_held_thing_is_in_the_chosen_hand(held):
    def shown(left):
        return right_hand_up(0.3, Figure(held=held, held_left=left))

    empty = right_hand_up(0.3)
    assert np.array_equal(shown(left=True), empty)
    assert (shown(left=False) & ~empty).sum() > 500


@pytest.mark.parametrize(
    ("change", "yaw_rad"),
    [
        ({"girth": 1.4}, 0),
        ({"top_m": 0.04}, 0),
        ({"hem": 1.2}, 0),
        ({"hair": "long"}, 0),
        ({"backpack": True}, 1.5),
    ],
)
def test_build_clothes_and_hair_add_bulk(change, yaw_rad):
    assert silhouette_px(replace(FIGURE, **change), yaw_rad) > 1.02 * silhouette_px(FIGURE, yaw_rad)


def test_joints_that_a_tracker_collapsed_still_give_a_finite_body():
    collapsed = Motion(
        np.zeros((1, 20, 3), "f4"), np.zeros((1, 2, 3), "f4"), np.zeros((1, 2, 5), "f4"), 30, 1.75
    )
    assert np.abs(Actor(Figure(hem=1), collapsed).mesh_at(0)[0].vertices).max() < 0.5


@pytest.fixture
def two_people():
    places = Placement(-0.15, 2), Placement(0.15, 3)
    actors = [Actor(FIGURE, preview("wave"), at) for at in places]
    room = random_room(0, Camera(), [Spot(at) for at in places])
    return Stage(room=room, performers=actors, noise=STRUCTURED_LIGHT, duration_s=0.2)


def test_truth_names_the_owner_of_each_reading(two_people):
    frame, owners = two_people.truth_at(1)
    assert np.array_equal(frame.depth_mm, two_people.frame_at(1).depth_mm)
    for owner, distance_mm in ((1, 2000), (2, 3000)):
        depths_mm = frame.depth_mm[owners == owner]
        assert len(depths_mm) > 3000
        assert distance_mm - 600 < depths_mm.min() <= depths_mm.max() < distance_mm + 250


def test_a_stage_gives_the_same_frames_in_any_order_and_after_pickling(two_people):
    copy, frames = pickle.loads(pickle.dumps(two_people)), list(two_people.frames())
    assert [frame.timestamp_us for frame in frames] == [0, 33333, 66667, 100000, 133333, 166667]
    for index in (4, 0, 2):
        assert np.array_equal(copy.frame_at(index / 30).depth_mm, frames[index].depth_mm)
