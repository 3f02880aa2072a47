"""The interaction transformer's input: farthest point sampling (FPS) and ball queries.

Points are (3, count) here, one axis a row, so that each loop over them vectorises. Everything follows
from a step's cloud and the one before it, so a stream is sampled exactly as a whole clip is.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds

type Axes = NDArray[np.float32]

MAX_POINTS = 4096
MAX_FLOW_M = 0.25
_INDEX_BITS = np.int32(MAX_POINTS - 1)
_DRAWS = np.random.RandomState(0).random(MAX_POINTS)  # the legacy generator's stream never changes


class Ball(NamedTuple):
    """How one set abstraction level groups the points of the level below."""

    centroids: int
    neighbours: int
    radius_m: float


class Groups(NamedTuple):
    """Millimetres in the frame of `Clouds`. Each array's first axis is sequences * steps."""

    first: NDArray[np.int16]
    """(.., centroids, neighbours, 4 or 8): each neighbour's offset and distance, then its flow and speed."""
    second: NDArray[np.int16]
    """(.., centroids, neighbours, 4): the same for the second level, without flow."""
    members: NDArray[np.int32]
    """(.., centroids, neighbours): which first-level group, counted through all steps, each of those is."""
    places: NDArray[np.int16]
    """(.., centroids, 3): the second level's centroids."""


def group_points(clouds: Clouds, drawn: int, kept: int, previous: int, first: Ball, second: Ball) -> Groups:
    """Draw `drawn` points of each step, keep `kept` by FPS, and group them twice.

    A prefix of an FPS order is itself an FPS sample, so one pass gives both levels' centroids. With
    `previous`, each point also gets its flow: the way from its nearest of that many points of the last step.
    """
    sizes = (drawn, kept, previous)
    return Groups(*_group(clouds.points, clouds.offsets, clouds.steps, *sizes, first, second))


@numba.njit(cache=True, nogil=True)
def draw_points(cloud: NDArray[np.float32], most: int) -> Axes:
    """One point from each of `most` equal runs of a (points, 3) cloud. An empty one gives the origin."""
    count = min(most, len(cloud), MAX_POINTS)
    axes = np.zeros((3, max(count, 1)), np.float32)
    run = len(cloud) / max(count, 1)
    for index in range(count):
        row = np.uint32((index + _DRAWS[index]) * run)
        for axis in range(3):
            axes[axis, index] = cloud[row, axis]
    return axes


@numba.njit(inline="always")
def _ranked(x: np.float32, y: np.float32, z: np.float32, index: int) -> np.int32:
    """An offset's squared length, to 1 part in 2000, with the index in its last bits.

    Positive floats order as their bits do, so a plain integer maximum, which vectorises, is an arg-max.
    """
    bits = np.float32(x * x + y * y + z * z).view(np.int32)
    return np.int32(bits & ~_INDEX_BITS | np.int32(index))


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def farthest_points(axes: Axes, count: int) -> NDArray[np.int64]:
    """From point 0, always the point farthest from all before it. Too few points are repeated."""
    xs, ys, zs = axes[0], axes[1], axes[2]
    order = np.zeros(count, np.int64)
    gaps = np.full(len(xs), np.iinfo(np.int32).max, np.int32)
    for rank in range(1, count):
        x, y, z = xs[order[rank - 1]], ys[order[rank - 1]], zs[order[rank - 1]]
        widest = np.int32(0)
        for index in range(len(xs)):
            gap = min(gaps[index], _ranked(xs[index] - x, ys[index] - y, zs[index] - z, index))
            gaps[index] = gap
            widest = max(widest, gap)
        order[rank] = widest & _INDEX_BITS
    return order


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def flow_from(before: Axes, axes: Axes) -> Axes:
    """(4, points): the offset to each point from its nearest in `before`, and its length, capped."""
    xs, ys, zs = before[0], before[1], before[2]
    flow = np.empty((4, axes.shape[1]), np.float32)
    for point in range(axes.shape[1]):
        x, y, z = axes[0, point], axes[1, point], axes[2, point]
        least = np.int32(np.iinfo(np.int32).max)
        for index in range(len(xs)):
            least = min(least, _ranked(xs[index] - x, ys[index] - y, zs[index] - z, index))
        nearest = least & _INDEX_BITS
        x, y, z = x - xs[nearest], y - ys[nearest], z - zs[nearest]
        length = np.sqrt(x * x + y * y + z * z)
        share = MAX_FLOW_M / max(length, MAX_FLOW_M)
        for row, value in enumerate((x, y, z, length)):
            flow[row, point] = value * share
    return flow


@numba.njit(cache=True, nogil=True)
def ball_query(axes: Axes, among: int, ball: Ball) -> NDArray[np.uint32]:
    """(centroids, neighbours): each centroid, then the earliest of the first `among` points in its ball.

    The centroids are the first points. Early in an FPS order means evenly spread. A centroid fills the
    places that stay empty.
    """
    xs, ys, zs = axes[0], axes[1], axes[2]
    limit = np.float32(ball.radius_m**2)
    found = np.empty((ball.centroids, ball.neighbours), np.uint32)
    inside = np.empty(among, np.uint8)
    for centroid in range(ball.centroids):
        x, y, z = xs[centroid], ys[centroid], zs[centroid]
        for index in range(among):
            inside[index] = (xs[index] - x) ** 2 + (ys[index] - y) ** 2 + (zs[index] - z) ** 2 <= limit
        inside[centroid] = 0
        found[centroid, 0], count = centroid, 1
        for index in range(among):
            if count == ball.neighbours:
                break
            found[centroid, np.uint32(count)] = index
            count += inside[index]
        for place in range(count, ball.neighbours):
            found[centroid, place] = centroid
    return found


@numba.njit(cache=True, nogil=True)
def _describe(axes: Axes, flow: Axes, found: NDArray[np.uint32], rows: NDArray[np.int16]) -> None:
    mm = np.float32(1000)
    for centroid in range(found.shape[0]):
        for place in range(found.shape[1]):
            point = found[centroid, place]
            x, y = axes[0, point] - axes[0, centroid], axes[1, point] - axes[1, centroid]
            z = axes[2, point] - axes[2, centroid]
            rows[centroid, place, 0], rows[centroid, place, 1] = x * mm, y * mm
            rows[centroid, place, 2], rows[centroid, place, 3] = z * mm, np.sqrt(x * x + y * y + z * z) * mm
            for column in range(len(flow)):
                rows[centroid, place, 4 + column] = flow[column, point] * mm


@numba.njit(cache=True, nogil=True)
def _group(
    points: NDArray[np.float32],
    offsets: NDArray[np.int64],
    steps: int,
    drawn: int,
    kept: int,
    previous: int,
    first: Ball,
    second: Ball,
) -> tuple[NDArray[np.int16], NDArray[np.int16], NDArray[np.int32], NDArray[np.int16]]:
    frames = (len(offsets) - 1) // (steps + 1) * steps
    first_rows = np.empty((frames, first.centroids, first.neighbours, 8 if previous else 4), np.int16)
    second_rows = np.empty((frames, second.centroids, second.neighbours, 4), np.int16)
    members = np.empty((frames, second.centroids, second.neighbours), np.int32)
    places = np.empty((frames, second.centroids, 3), np.int16)
    axes, no_flow = np.empty((3, kept), np.float32), np.empty((0, kept), np.float32)
    for frame in range(frames):
        cloud = frame + frame // steps + 1
        sample = draw_points(points[offsets[cloud] : offsets[cloud + 1]], drawn)
        for rank, index in enumerate(farthest_points(sample, kept)):
            for axis in range(3):
                axes[axis, rank] = sample[axis, index]
        flow = no_flow
        if previous:
            flow = flow_from(draw_points(points[offsets[cloud - 1] : offsets[cloud]], previous), axes)
        _describe(axes, flow, ball_query(axes, kept, first), first_rows[frame])
        found = ball_query(axes, first.centroids, second)
        _describe(axes, no_flow, found, second_rows[frame])
        for centroid in range(second.centroids):
            for axis in range(3):
                places[frame, centroid, axis] = axes[axis, centroid] * 1000
            for place in range(second.neighbours):
                members[frame, centroid, place] = frame * first.centroids + found[centroid, place]
    return first_rows, second_rows, members, places
