"""Simple solids, and a kit that collects many of them into one mesh."""

import math
from collections import defaultdict
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.virtual.mesh import Floats, Mesh, Placement, folds, join, ring, rotation, tube_faces

type Shape = Literal[
    "box", "rod", "pot", "shade", "ball", "cushion", "pad", "leaf", "lump", "coat", "curtain"
]
type Triple = tuple[float, float, float]

CRUMPLES = 8
CRUMPLED: dict[Shape, float] = {"lump": 0.13, "coat": 0.09, "curtain": 0.0}
UPRIGHT = np.eye(3)


class Solid(NamedTuple):
    shape: Shape
    centre: Triple
    size_m: Triple
    turn: Floats
    albedo: float


class Kit:
    """Solids in one frame. Like the stage's, its y points down and its floor is y = 0."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.solids: list[Solid] = []
        self.albedo = 0.5
        """Of the solids that are added next."""

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    def paint(self, dark_odds: float = 0.1) -> None:
        """Choose a new material. A dark or shiny one leaves holes in the image."""
        self.albedo = self.between(0.004, 0.1) if self.chance(dark_odds) else self.between(0.2, 0.95)

    def add(
        self, shape: Shape, x: float, up: float, z: float, size_m: Triple, turn: Floats = UPRIGHT
    ) -> None:
        """A solid of (width, height, depth) whose base is `up` above the floor, turned about its centre."""
        self.solids.append(Solid(shape, (x, -up - size_m[1] / 2, z), size_m, turn, self.albedo))

    def link(
        self, start: Triple, end: Triple, thick_m: float, shape: Shape = "rod", flatness: float = 1.0
    ) -> None:
        """A solid from one (x, up, z) to another."""
        x, up, z = (b - a for a, b in zip(start, end, strict=True))
        turn = rotation(1, math.atan2(x, z)) @ rotation(0, -math.atan2(math.hypot(x, z), up))
        centre = start[0] + x / 2, -start[1] - up / 2, start[2] + z / 2
        size_m = thick_m, math.hypot(x, up, z), thick_m * flatness
        self.solids.append(Solid(shape, centre, size_m, turn, self.albedo))

    def include(self, other: Kit, place: Placement, up: float = 0.0) -> None:
        yaw = rotation(1, place.yaw_rad)
        for shape, (x, y, z), size_m, turn, albedo in other.solids:
            x, z, _ = place.moved(x, z)
            self.solids.append(
                Solid(shape, (x, y - up, z), size_m, yaw if turn is UPRIGHT else yaw @ turn, albedo)
            )

    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest (x, y, z)."""
        centres, axes = _frames(self.solids)
        half = np.abs(axes).sum(axis=2)
        return (centres - half).min(axis=0), (centres + half).max(axis=0)

    def mesh(self) -> Mesh:
        alike: dict[tuple[Shape, int], list[Solid]] = defaultdict(list)
        for solid in self.solids:
            alike[solid.shape, int(self.rng.integers(CRUMPLES)) if solid.shape in CRUMPLED else 0].append(
                solid
            )
        meshes = []
        for key, solids in alike.items():
            corners, faces = _template(*key)
            centres, axes = _frames(solids)
            vertices = (corners @ axes.transpose(0, 2, 1) + centres[:, None]).reshape(-1, 3)
            starts = np.arange(len(solids), dtype=np.int32)[:, None, None] * len(corners)
            albedo = np.repeat(np.array([solid.albedo for solid in solids], np.float32), len(faces))
            meshes.append(Mesh(vertices.astype(np.float32), (faces + starts).reshape(-1, 3), albedo))
        return join(meshes)


def _frames(solids: list[Solid]) -> tuple[Floats, Floats]:
    _, centres, sizes_m, turns, _ = zip(*solids, strict=True)
    return np.array(centres), np.array(turns) * np.array(sizes_m)[:, None] / 2


@cache
def _template(shape: Shape, crumple: int) -> tuple[Floats, NDArray[np.int32]]:
    """A shape within -1 to 1 on each axis: its vertices and faces."""

    def rounded(rings: int, squareness: float) -> list[tuple[float, float]]:
        wide, along = ring(2 * rings, squareness)
        return [(along[index], max(wide[index], 0)) for index in range(-rings // 2, rings // 2 + 1)]

    hanging = [
        (-1, 0),
        (-0.97, 0.25),
        (-0.88, 0.6),
        (-0.78, 0.88),
        *((y, 0.9) for y in np.linspace(-0.6, 1, 7)),
    ]
    # Each is (y, radius) from top to bottom, the number of sides, and the squareness of the section.
    profiles: dict[Shape, tuple[list[tuple[float, float]], int, float]] = {
        "box": ([(-1, 0), (-1, 1), (1, 1), (1, 0)], 4, 2),
        "rod": ([(-1, 0), (-1, 1), (1, 1), (1, 0)], 10, 2),
        "pot": ([(-1, 0), (-1, 1), (1, 0.72), (1, 0)], 14, 2),
        "shade": ([(-1, 0), (-1, 0.45), (1, 1), (1, 0)], 14, 2),
        "ball": (rounded(10, 2), 14, 2),
        "cushion": (rounded(8, 5), 16, 5),
        "pad": (rounded(10, 2.8), 12, 2.8),
        "leaf": ([(-1, 0), (-0.45, 0.85), (0.3, 1), (1, 0)], 4, 2),
        "lump": (rounded(10, 2.6), 14, 2.6),
        "coat": ([*hanging, (1, 0)], 20, 2.4),
        "curtain": ([(-1, 0), (-1, 1), (1, 1), (1, 0)], 48, 6),
    }
    profile, sides, squareness = profiles[shape]
    y, radius = np.array(profile).T[..., None]
    x, z = ring(sides, squareness)
    if shape == "box":
        x, z = x - z, x + z
    if shape in CRUMPLED:
        rng = np.random.default_rng(crumple)
        radius = radius * (1 + CRUMPLED[shape] * folds(rng, 0.1 * y[:, 0], sides))
        z = z * rng.uniform(0.1, 1, sides) if shape == "curtain" else z
    vertices = np.stack(np.broadcast_arrays(x * radius, y, z * radius), axis=-1).reshape(-1, 3)
    faces = tube_faces(len(profile), sides)
    a, b, c = vertices[faces.T]
    return vertices, faces[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-9]
