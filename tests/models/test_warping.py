import numpy as np
import pytest

from models.clouds import Clouds, Subject
from models.reach import PROBE_COUNT, PROBES, movement, reach_changes
from models.warping import Templates


def path(seed, steps):
    """A brisk movement whose direction turns smoothly, played in so many steps."""
    knots = np.random.default_rng(seed).normal(size=(6, PROBE_COUNT))
    weights = np.maximum(1 - np.abs(np.linspace(0, 5, steps)[:, None] - np.arange(6)), 0)
    rows = weights @ knots
    return (0.9 * rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def still(steps):
    return np.zeros((steps, PROBE_COUNT), np.float32)


def test_changes_of_reach_are_those_of_the_nearest_points_that_are_not_alone():
    rng = np.random.default_rng(0)
    clumps, alone = rng.uniform(-0.5, 0.5, (2, 3, 10, 3)), rng.uniform(0.8, 1.5, (2, 3, 4, 3))
    clouds = np.concatenate([clumps.repeat(5, axis=2), alone], axis=2).astype(np.float32)
    nearest = np.linalg.norm(clumps[..., None] - PROBES, axis=3).min(2)
    np.testing.assert_allclose(
        reach_changes(Clouds.of(clouds), Subject.PERSON), np.diff(nearest, axis=1), atol=1e-5
    )


def test_an_empty_cloud_gives_finite_movement():
    clouds = Clouds.of([[np.ones((8, 3), np.float32), np.empty((0, 3), np.float32)]])
    assert 0.9 < np.linalg.norm(movement(reach_changes(clouds, Subject.PERSON)[0], still(1)[0], 15)) <= 1


@pytest.mark.parametrize("steps", [8, 12, 28])
def test_a_movement_is_found_at_any_speed_with_its_start(steps):
    templates = Templates.of([path(1, 12), path(2, 12)])
    stream = np.concatenate([path(3, 30), path(1, steps), path(4, 30)])
    likeness, began = templates.follow(stream, templates.no_paths())
    end = likeness[:, 0].argmax()
    assert likeness[end, 0] > 0.85
    assert likeness[:, 1].max() < 0.3
    assert abs(end - (30 + steps)) <= steps / 6
    assert abs(end - began[end, 0] - 30) <= steps / 6


def test_stillness_and_the_reverse_are_not_the_movement():
    templates = Templates.of([path(1, 12)])
    stream = np.concatenate([still(100), -path(1, 24)[::-1], still(100)])
    assert templates.follow(stream, templates.no_paths())[0].max() < 0.2
