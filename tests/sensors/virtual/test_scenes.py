import itertools
import tracemalloc

import numpy as np
import pytest

from sensors.azure_calibration import DEPTH_MODES
from sensors.catalog import open_source
from sensors.errors import SourceError
from sensors.source import Idling
from sensors.virtual import scenes
from sensors.virtual.acting.scripts import CUSTOM, GESTURES
from sensors.virtual.scenes import open_scene


def first_frames(source, count):
    return list(itertools.islice(source.frames(), count))


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_every_mode_shows_a_whole_person_in_a_room_and_hands_over_only_depth(mode):
    scene = open_scene("gestures", mode)
    first, second = first_frames(scene, 2)
    assert first.depth_mm.shape == (DEPTH_MODES[mode].height, DEPTH_MODES[mode].width)
    assert second.timestamp_us == round(1e6 / DEPTH_MODES[mode].max_fps)
    assert first.gravity is None
    assert (first.depth_mm > 0).mean() > 0.5
    rows = np.flatnonzero(scene.stage.truth_at(0).owners.any(axis=1))
    assert 0 < rows.min() < rows.max() < len(first.depth_mm) - 1


def test_the_empty_scene_is_the_same_room_without_the_person():
    empty, peopled = (open_scene(name).stage.truth_at(0) for name in ("empty", "gestures"))
    assert not empty.owners.any()
    changed = empty.frame.depth_mm != peopled.frame.depth_mm
    assert 0.9 < np.count_nonzero(peopled.owners) / changed.sum() <= 1


@pytest.mark.parametrize("seed", range(4))
def test_every_gesture_comes_in_turn_at_most_five_seconds_apart(seed):
    scene = open_scene(seed=seed)
    scene.stage.frame_at(100)
    starts_s = [act.start_s for act in scene.acts]
    assert starts_s[0] < 2.2
    assert np.diff(starts_s).max() <= 5
    assert sorted(act.label for act in scene.acts[: len(GESTURES)]) == sorted(GESTURES)


def test_the_body_is_moving_during_each_act_and_does_not_jump_between_pieces():
    scene = open_scene()
    (actor,), times_s = scene.stage.performers, np.arange(0, 20, 1 / 30)
    joints = np.array([actor.motion.pose_at(time_s).joints for time_s in times_s])
    away_m = np.linalg.norm(joints - joints[0], axis=2).max(axis=1)
    for act in scene.acts[:4]:
        assert away_m[(times_s > act.start_s) & (times_s < act.end_s)].min() > 0.2
        assert away_m[times_s < act.start_s - 1.4][-1:].max(initial=0) < 0.15
    assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.2


def test_the_latest_request_is_performed_next_and_once():
    scene, plain = open_scene(), open_scene()
    scene.stage.frame_at(1)
    scene.request("clap")
    scene.request("knock")
    for source in (scene, plain):
        source.stage.frame_at(20)
    asked, unasked = ([act.label for act in source.acts] for source in (scene, plain))
    assert asked[:4] == [unasked[0], "knock", *unasked[1:3]]


def test_a_seed_gives_one_show_however_often_it_starts():
    scene = open_scene(fps=0.5)
    first, again, other = (
        first_frames(source, 5)[-1] for source in (scene, scene, open_scene(seed=1, fps=0.5))
    )
    assert np.array_equal(first.depth_mm, again.depth_mm)
    assert not np.array_equal(first.depth_mm, other.depth_mm)


def test_memory_stays_flat(monkeypatch):
    monkeypatch.setattr(scenes, "ACTS_KEPT", 10)
    scene = open_scene()
    scene.stage.frame_at(50)
    tracemalloc.start()
    for time_s in range(50, 450, 4):
        scene.stage.frame_at(time_s)
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(scene.acts) == 10
    assert kept_bytes < 500_000  # a hundred pieces would take four megabytes


def test_unknown_names_are_answered_with_the_known_ones():
    with pytest.raises(SourceError, match="virtual:gestures, virtual:japanese"):
        open_scene("party")
    with pytest.raises(SourceError, match="swipe_left"):
        open_scene().request("dance")
    with pytest.raises(SourceError, match="nobody"):
        open_scene("empty").request("wave")


def joints_between(scene, start_s, end_s):
    (actor,) = scene.stage.performers
    return np.array([actor.motion.pose_at(time_s).joints for time_s in np.arange(start_s, end_s, 1 / 30)])


@pytest.mark.parametrize("label", CUSTOM)
def test_a_performer_who_is_told_to_stand_makes_a_requested_gesture_at_once(label):
    scene = open_scene()
    scene.idle(Idling.STAND)
    assert np.ptp(joints_between(scene, 0, 7), axis=0).max() == 0
    scene.request(label)
    joints = joints_between(scene, 7, 20)
    (act,) = scene.acts
    assert act.label == label
    assert 7.5 < act.start_s < 8.7
    assert np.ptp(joints, axis=0).max() > 0.25


@pytest.mark.parametrize("seed", range(3))
def test_natural_movement_holds_no_gesture_and_is_broken_off_smoothly(seed):
    scene = open_scene("custom", seed=seed)
    scene.idle(Idling.MOVE)
    moving = joints_between(scene, 0, 15)
    scene.idle(Idling.STAND)
    ending = joints_between(scene, 15, 19)
    assert not scene.acts
    assert np.ptp(moving, axis=0).max() > 0.25
    assert np.abs(np.diff([*moving, *ending], axis=0)).max() < 0.2
    assert np.abs(ending[75:] - moving[0]).max() < 0.02


def test_a_seed_in_the_source_names_another_body():
    plain, other = (open_source(spec).stage.performers[0] for spec in ("virtual:custom", "virtual:custom:2"))
    assert plain.figure != other.figure
    with pytest.raises(SourceError, match="seed is a number"):
        open_source("virtual:custom:two")
