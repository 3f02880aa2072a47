"""Triangle meshes: all that the virtual Kinect can draw."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]


class Mesh(NamedTuple):
    vertices: NDArray[np.float32]
    """(vertices, 3) in metres."""
    faces: NDArray[np.int32]
    """(faces, 3). A face (a, b, c) is seen only from the side that (b - a) x (c - a) points to."""
    albedo: NDArray[np.float32]
    """(faces,): the share of infrared light that comes back, from 0 to 1."""


class Placement(NamedTuple):
    """A place on the floor. At yaw 0 a person or a chair faces -z; a positive yaw turns them towards -x."""

    x: float = 0.0
    z: float = 0.0
    yaw_rad: float = 0.0

    def matrix(self) -> Floats:
        """(4, 4), from the placed thing's own frame to the stage's."""
        matrix = np.eye(4)
        matrix[:3, :3] = rotation(1, self.yaw_rad)
        matrix[:3, 3] = self.x, 0, self.z
        return matrix

    def moved(self, x: float, z: float, yaw_rad: float = 0.0) -> Placement:
        """The place that lies at (x, z) in this one's own frame."""
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return Placement(self.x + cos * x + sin * z, self.z - sin * x + cos * z, self.yaw_rad + yaw_rad)


def rotation(axis: int, angle_rad: float) -> Floats:
    """(3, 3): a right-handed turn about x (0), y (1) or z (2)."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = math.cos(angle_rad)
    matrix[second, first] = math.sin(angle_rad)
    matrix[first, second] = -math.sin(angle_rad)
    return matrix


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]], dtype=np.int32)
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.concatenate([mesh.albedo for mesh in meshes]),
    )


@cache
def tube_faces(rings: int, sides: int) -> NDArray[np.int32]:
    """The faces over a (rings, sides) grid of vertices: rings follow each other along +y, as `ring` runs."""
    here = np.arange(rings * sides, dtype=np.int32).reshape(rings, sides)
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[:-1], here[1:], beside[:-1]], axis=-1)
    upper = np.stack([beside[:-1], here[1:], beside[1:]], axis=-1)
    return np.stack([lower, upper], axis=2).reshape(-1, 3)


@cache
def ring(sides: int, squareness: float = 2.0) -> tuple[Floats, Floats]:
    """x and z around a unit circle, which tends to a square as `squareness` rises above 2."""
    angle = np.arange(sides) * (2 * np.pi / sides)
    x, z = np.cos(angle), np.sin(angle)
    radius = (np.abs(x) ** squareness + np.abs(z) ** squareness) ** (-1 / squareness)
    return x * radius, z * radius


def folds(rng: np.random.Generator, along_m: Floats, sides: int) -> Floats:
    """(rings, sides): random creases of cloth around a tube, of about unit size."""
    waves = 6
    around = rng.integers(-sides // 3, sides // 3 + 1, waves) * (2 * np.pi / sides)
    phase = along_m[:, None, None] * rng.normal(0, 22, waves) + np.arange(sides)[:, None] * around
    creases: Floats = np.sin(phase + rng.uniform(0, 2 * np.pi, waves)).sum(axis=-1) / math.sqrt(waves / 2)
    return creases
