import math
from dataclasses import replace

import numpy as np
import pytest

from recognizer.scene.finder import PeopleFinder
from recognizer.scene.level import Level
from recognizer.scene.leveller import Leveller
from recognizer.scene.sight import sight_of
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera, Stage
from tests.recognizer.scene.stages import Walker, actor, bare, furnished


def levels(stage, times_s, leveller=None):
    leveller, found = leveller or Leveller(), []
    for time_s in times_s:
        frame = stage.frame_at(time_s)
        leveller.look(sight_of(frame), frame.gravity, time_s)
        found.append(leveller.level)
    return found


def error_degrees(level, camera):
    return level.degrees_from(Level.from_down(np.array(camera.gravity)))


def wall_and_desk():
    kit = Kit(np.random.default_rng(0))
    kit.add("box", 0, -3, 2.5, (9, 9, 0.1))
    kit.add("box", 0, 0.72, 1.5, (1.0, 0.03, 0.7))
    return kit.mesh()


@pytest.mark.parametrize("down", [*np.random.default_rng(0).normal(size=(5, 3)), (0, 0, 1)])
def test_a_level_is_a_rotation_that_takes_down_to_y(down):
    rotation = Level.from_down(np.array(down, float)).rotation
    assert rotation @ down == pytest.approx([0, np.linalg.norm(down), 0])
    assert rotation @ rotation.T == pytest.approx(np.eye(3))
    assert np.linalg.det(rotation) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_the_first_frame_gives_tilt_roll_and_height(seed):
    rng = np.random.default_rng(seed)
    height_m = rng.uniform(0.7, 2.4)
    camera = Camera(height_m, math.atan2(height_m - 0.8, 2.2) + rng.uniform(0, 0.1), rng.uniform(-0.1, 0.1))
    (level,) = levels(furnished([actor(0, 2.5)], camera, seed=seed), [0])
    assert error_degrees(level, camera) < 1
    assert level.floor_y == pytest.approx(height_m, abs=0.03)


def test_a_wall_gives_the_pitch_and_a_desk_is_no_floor():
    camera = Camera(1.4, 0.25)
    (level,) = levels(Stage(camera=camera, room=wall_and_desk()), [0])
    assert error_degrees(level, camera) < 1.5
    assert level.floor_y is None


def test_the_accelerometer_levels_a_view_of_nothing():
    camera = Camera(1.4, 0.4, 0.2)
    (level,) = levels(Stage(camera=camera, accelerometer=True), [0])
    assert error_degrees(level, camera) < 0.01


def test_a_standing_body_gives_the_pitch_when_nothing_else_shows():
    camera = Camera(2.0, math.radians(20))
    scene = PeopleFinder().update(Stage(camera=camera, performers=[actor(0, 2.8)]).frame_at(0))
    assert error_degrees(scene.level, camera) < 4


def test_the_level_does_not_move_while_someone_walks_past_the_lens():
    first, *later = levels(bare([Walker(-1.5, 0.7, 1.0)]), np.arange(0, 3, 0.1))
    assert all(level is first for level in later)


def test_a_raised_camera_finds_its_new_height():
    stage, leveller = bare([]), Leveller()
    levels(stage, [0], leveller)
    raised = replace(stage, camera=stage.camera._replace(height_m=1.6))
    assert levels(raised, np.arange(1, 2.5, 0.1), leveller)[-1].floor_y == pytest.approx(1.6, abs=0.02)
