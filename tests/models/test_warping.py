import numpy as np
import pytest

from models.clouds import Clouds, Subject
from models.probes import PROBE_COUNT, PROBES
from models.reach import movement, reach_changes
from models.warping import Matches, Templates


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


def followed(movements, stream):
    templates = Templates.of(movements, PROBE_COUNT)
    return Matches(*(one[0] for one in templates.follow(stream[None], templates.no_paths())))


@pytest.mark.parametrize("steps", [8, 12, 24, 48, 60])
def test_a_movement_is_found_with_its_start_from_three_times_its_speed_down_to_0_4(steps):
    stream = np.concatenate([path(3, 30), path(1, steps), path(4, 30)])
    likeness, began, *_ = followed([path(1, 24), path(2, 24)], stream)
    end = likeness[:, 0].argmax()
    assert likeness[end, 0] > 0.85
    assert likeness[:, 1].max() < 0.3
    assert abs(end - (30 + steps)) <= steps / 6
    assert abs(end - began[end, 0] - 30) <= steps / 6


def test_stillness_and_the_reverse_are_not_the_movement():
    stream = np.concatenate([still(100), -path(1, 24)[::-1], still(100)])
    assert followed([path(1, 12)], stream).likeness.max() < 0.2


def test_half_a_movement_has_more_merit_as_an_unfinished_one():
    matches = followed([path(1, 24)], path(1, 24))
    assert matches.unfinished_merit[11, 0] > matches.merit[11, 0]
    assert matches.unfinished_merit[-1, 0] < matches.merit[-1, 0]
