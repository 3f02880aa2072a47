"""The level that the flat surfaces of one frame suggest."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recognizer.scene.kernel import Floats, kernel
from recognizer.scene.level import Level
from recognizer.scene.sight import Sight, depths_towards, even_rays

FACETS_ACROSS = 36
FACET_RADIUS_M = 0.11
MAX_RANGE_M = 7.0
PITCHES = np.radians(np.arange(-35, 61, 5.0))  # positive looks down
ROLLS = np.radians(np.arange(-20, 21, 5.0))
PITCH_HABIT = math.radians(12)  # decides between two readings of one plane: as a floor, or as a wall
ALIGNED = math.sin(math.radians(12))
MIN_FLOOR_FACETS = 10
MIN_WALL_AREA_M2 = 0.4  # more than the flat parts of a body
CAMERA_HEIGHTS_M = (0.25, 4.0)
FLOOR_THICKNESS_M = 0.05
MAX_SHARE_BELOW_FLOOR = 0.04  # a glossy floor mirrors a few points to below itself; a desk has more there


class Clue(IntEnum):
    """What a level rests on, from weakest to strongest."""

    NOTHING = 0
    BODIES = 1
    WALLS = 2
    ACCELEROMETER = 3
    FLOOR = 4


class Estimate(NamedTuple):
    level: Level
    clue: Clue


def estimate_level(sight: Sight, gravity: tuple[float, float, float] | None, guess: Level) -> Estimate:
    """Level one frame. What it leaves open, such as the roll in front of a single wall, is `guess`'s."""
    points, centres, normals, areas_m2 = _facets(sight)
    if gravity is not None:
        down = np.array(gravity, dtype=np.float64)
    else:
        down = _square_up(normals, _search_down(normals, guess.down), guess.down)
    floor = _find_floor(points, centres[normals @ down > math.cos(math.radians(15))], down)
    if floor is not None:
        return Estimate(floor, Clue.FLOOR)
    if gravity is not None:
        return Estimate(Level.from_down(down), Clue.ACCELEROMETER)
    slant = np.abs(normals @ down)
    square = (slant < ALIGNED) | (slant**2 > 1 - ALIGNED**2)
    # A wall at the camera's side says nothing about its pitch.
    if areas_m2[square] @ (1 - normals[square, 0] ** 2) >= MIN_WALL_AREA_M2:
        return Estimate(Level.from_down(down), Clue.WALLS)
    return Estimate(guess, Clue.NOTHING)


@kernel
def _facets(sight: Sight) -> tuple[Floats, Floats, Floats, Floats]:
    """A sparse cloud; and, where it is flat, centres, normals (away from the camera) and areas."""
    step = math.sqrt(sight.pixel.size) / FACETS_ACROSS
    grid = even_rays(sight, step)
    rays = grid.reshape(3, grid.size // 3)
    depths_m = depths_towards(sight, rays)
    seen = np.flatnonzero((depths_m > 0) & (depths_m < MAX_RANGE_M))
    around, reaches = np.ones((3, 9 * len(seen)), np.float32), np.empty((len(seen), 2))
    for n, at in enumerate(seen):
        reaches[n, 0] = min(max(FACET_RADIUS_M / depths_m[at], 0.035), 0.08)
        reaches[n, 1] = 0.7 * reaches[n, 0]  # floors are foreshortened
        for spot in range(9):
            around[0, 9 * n + spot] = rays[0, at] + (spot % 3 - 1) * reaches[n, 0]
            around[1, 9 * n + spot] = rays[1, at] + (spot // 3 - 1) * reaches[n, 1]
    around_m = depths_towards(sight, around)

    points, centres, normals = np.empty((len(seen), 3)), np.empty((len(seen), 3)), np.empty((len(seen), 3))
    areas_m2, flat = np.empty(len(seen)), 0
    for n, at in enumerate(seen):
        x, y, z = float(rays[0, at]), float(rays[1, at]), float(depths_m[at])
        points[n, 0], points[n, 1], points[n, 2] = x * z, y * z, z
        # On a plane, inverse depth is linear in the ray.
        total = along_x = along_y = squares = 0.0
        whole = True
        for spot in range(9):
            whole &= around_m[9 * n + spot] > 0
            inverse = 1 / max(around_m[9 * n + spot], 0.1)
            total, squares = total + inverse, squares + inverse * inverse
            along_x, along_y = along_x + (spot % 3 - 1) * inverse, along_y + (spot // 3 - 1) * inverse
        misfit = max(squares - total**2 / 9 - (along_x**2 + along_y**2) / 6, 0.0)
        a, b = along_x / (6 * reaches[n, 0]), along_y / (6 * reaches[n, 1])
        c = total / 9 - a * x - b * y
        length = math.sqrt(a * a + b * b + c * c)
        if whole and math.sqrt(misfit / 6) * z / length < 0.008 + 0.0016 * z * z:
            z = 9 / total
            centres[flat, 0], centres[flat, 1], centres[flat, 2] = x * z, y * z, z
            normals[flat, 0], normals[flat, 1], normals[flat, 2] = a / length, b / length, c / length
            areas_m2[flat] = (step * z / sight.focal) ** 2
            flat += 1
    return points, centres[:flat], normals[:flat], areas_m2[:flat]


@kernel
def _search_down(normals: Floats, guess: Floats) -> Floats:
    """The direction, on a coarse grid, that most surfaces lie along or across."""
    x, y, z = normals[:, 0].copy(), normals[:, 1].copy(), normals[:, 2].copy()
    best, best_score = guess.copy(), 0.0
    for pitch in PITCHES:
        for roll in ROLLS:
            dx, dy, dz = math.sin(roll) * math.cos(pitch), math.cos(roll) * math.cos(pitch), math.sin(pitch)
            score = 0.0
            for i in range(len(x)):
                cosine = x[i] * dx + y[i] * dy + z[i] * dz
                score += max(0.0, 1 - cosine**2 / ALIGNED**2)
                score += 1.5 * max(0.0, 1 - (1 - cosine**2) / ALIGNED**2)
            score *= 1 - 0.3 * (pitch - PITCH_HABIT) ** 2 - 0.8 * (dx - guess[0]) ** 2
            if score > best_score:
                best[0], best[1], best[2], best_score = dx, dy, dz, score
    return best


def _square_up(normals: Floats, down: Floats, guess: Floats) -> Floats:
    """Refine `down` by least squares: across the walls' normals, along those of floors and desks."""
    for _round in range(3):
        squared = (normals @ down) ** 2
        walls = np.maximum(0, 1 - squared / ALIGNED**2)
        floors = np.maximum(0, 1 - (1 - squared) / ALIGNED**2)
        cost = (normals.T * (walls - floors)) @ normals
        # Noise in the normals of a single wall must not set the angle that it leaves open.
        axis = np.array([1.0, -guess[0], 0.0])
        cost += (0.01 * walls.sum() + 1e-3) * (3 * np.outer(axis, axis) - np.outer(down, down))
        refined = np.linalg.eigh(cost)[1][:, 0]
        down = refined if refined @ down > 0 else -refined
    return down


def _find_floor(points: Floats, level_centres: Floats, down: Floats) -> Level | None:
    """The lowest broad level surface, unless the room goes on below it."""
    heights = level_centres @ down
    ordered = np.sort(heights[(heights > CAMERA_HEIGHTS_M[0]) & (heights < CAMERA_HEIGHTS_M[1])])
    support = np.searchsorted(ordered, ordered + 2 * FLOOR_THICKNESS_M) - np.arange(len(ordered))
    broad = np.flatnonzero(support >= max(MIN_FLOOR_FACETS, 0.1 * support.max(initial=0)))
    if len(broad) == 0:
        return None
    lowest = broad[ordered[broad] > ordered[broad[-1]] - 0.25]
    floor_y = ordered[lowest[support[lowest].argmax()]] + FLOOR_THICKNESS_M
    for thickness_m in (1.5 * FLOOR_THICKNESS_M, FLOOR_THICKNESS_M, 0.6 * FLOOR_THICKNESS_M):
        floor = level_centres[np.abs(level_centres @ down - floor_y) < thickness_m]
        if len(floor) < MIN_FLOOR_FACETS:
            return None
        middle = floor.mean(axis=0)
        # A thin strip of floor cannot fix both angles, so the estimate so far keeps a small say.
        scatter = (floor - middle).T @ (floor - middle) - 0.2 * np.outer(down, down)
        normal = np.linalg.eigh(scatter)[1][:, 0]
        down = normal if normal @ down > 0 else -normal
        floor_y = middle @ down
    if np.mean(points @ down > floor_y + 0.15) > MAX_SHARE_BELOW_FLOOR:
        return None
    return Level.from_down(down, float(floor_y))
