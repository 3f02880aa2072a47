import numpy as np
import pytest

from models.clouds import Clouds
from models.point_sampling import (
    MAX_FLOW_M,
    Ball,
    ball_query,
    draw_points,
    farthest_points,
    flow_from,
    group_points,
)

RANKING = 1e-3  # distances closer than this share count as equal


def cloud(seed, count):
    return (np.random.default_rng(seed).random((count, 3)) * [1, 1.7, 0.3]).astype(np.float32)


def axes_of(points):
    return np.ascontiguousarray(points.T)


def distances(some, others):
    return np.linalg.norm(some[:, None].astype(float) - others, axis=2)


def plain_ball_query(points, among, ball):
    rows = []
    for centroid, row in enumerate(distances(points[: ball.centroids], points[:among])):
        others = [index for index in range(among) if row[index] <= ball.radius_m and index != centroid]
        rows.append([centroid, *others, *[centroid] * ball.neighbours][: ball.neighbours])
    return np.array(rows)


def test_drawn_points_are_distinct_and_cover_the_cloud():
    points = cloud(0, 3000)
    points[:, 0] = np.arange(3000)
    rows = draw_points(points, 300)[0].astype(int)
    assert (rows // 10 == np.arange(300)).all()
    assert len(set(rows % 10)) == 10  # a fixed stride would pick whole columns of a depth image
    np.testing.assert_array_equal(draw_points(points, 300).T, points[rows])
    np.testing.assert_array_equal(draw_points(points[:7], 300).T, points[:7])


@pytest.mark.parametrize(("count", "kept"), [(2048, 512), (4096, 40), (37, 37)])
def test_each_sample_is_the_farthest_from_those_before_it(count, kept):
    points = cloud(count, count)
    order = farthest_points(axes_of(points), kept)
    gaps = np.minimum.accumulate(distances(points[order], points), axis=0)[:-1]
    assert order[0] == 0
    assert len(set(order)) == kept
    assert (gaps[np.arange(kept - 1), order[1:]] >= gaps.max(axis=1) * (1 - RANKING)).all()


def test_a_prefix_of_the_order_is_the_smaller_sample():
    axes = axes_of(cloud(1, 500))
    np.testing.assert_array_equal(farthest_points(axes, 128)[:32], farthest_points(axes, 32))


@pytest.mark.parametrize("ball", [Ball(32, 16, 0.3), Ball(64, 8, 0.08), Ball(5, 1, 9.0)])
def test_ball_query_equals_a_plain_one(ball):
    points = cloud(2, 300)
    np.testing.assert_array_equal(ball_query(axes_of(points), 200, ball), plain_ball_query(points, 200, ball))


def test_flow_comes_from_the_nearest_point_and_is_capped():
    before, now = cloud(3, 900), cloud(4, 200) * np.float32(1.5)
    flow = flow_from(axes_of(before), axes_of(now)).T
    nearest_m = distances(now, before).min(axis=1)
    near = nearest_m < 0.99 * MAX_FLOW_M
    assert 0 < near.sum() < len(now)
    np.testing.assert_allclose(flow[:, 3], np.minimum(nearest_m, MAX_FLOW_M), rtol=RANKING)
    np.testing.assert_allclose(np.linalg.norm(flow[:, :3], axis=1), flow[:, 3], atol=1e-6)
    assert distances((now - flow[:, :3])[near], before).min(axis=1).max() < 1e-6


def test_groups_hold_each_neighbours_offset_distance_and_flow():
    sequences = [[cloud(10 * row + step, 400) for step in range(3)] for row in range(2)]
    first, second = Ball(16, 6, 0.3), Ball(4, 3, 0.6)
    groups = group_points(Clouds.of(sequences), 256, 64, 300, first, second)

    steps = [(sequence[step - 1], sequence[step]) for sequence in sequences for step in (1, 2)]
    assert len(groups.first) == len(steps)
    for frame, (before, now) in enumerate(steps):
        drawn = draw_points(now, 256)
        kept = drawn.T[farthest_points(drawn, 64)]
        flow = flow_from(draw_points(before, 300), axes_of(kept)).T
        small, large = plain_ball_query(kept, 64, first), plain_ball_query(kept, 16, second)
        for rows_mm, found in ((groups.first[frame], small), (groups.second[frame], large)):
            offsets = kept[found] - kept[: len(found), None]
            np.testing.assert_allclose(rows_mm[..., :3], 1000 * offsets, atol=1)
            np.testing.assert_allclose(rows_mm[..., 3], 1000 * np.linalg.norm(offsets, axis=2), atol=1)
        np.testing.assert_allclose(groups.first[frame, ..., 4:], 1000 * flow[small], atol=1)
        np.testing.assert_array_equal(groups.members[frame], 16 * frame + large)
        np.testing.assert_allclose(groups.places[frame], 1000 * kept[:4], atol=1)


@pytest.mark.parametrize("count", [0, 1, 5])
def test_a_cloud_with_too_few_points_repeats_them(count):
    points = cloud(5, count)
    groups = group_points(Clouds.of([[points, points]]), 256, 64, 300, Ball(16, 6, 0.3), Ball(8, 3, 0.6))
    assert len(np.unique(groups.places[0], axis=0)) == max(count, 1)
    assert not groups.first[..., 4:].any()
