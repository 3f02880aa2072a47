"""A random room around a camera, with given places kept free for people."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sensors.virtual.mesh import Floats, Mesh, Placement, rotation
from sensors.virtual.room import furniture, objects
from sensors.virtual.room.furniture import made
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera

type Builders = dict[Callable[[Kit], None], float]

ANYWHERE: Builders = {
    furniture.desk: 3,
    furniture.chair: 3,
    furniture.sofa: 1.2,
    furniture.cabinet: 1,
    furniture.stool: 0.4,
    objects.plant: 1.2,
    objects.lamp: 0.8,
    objects.coat_stand: 1.2,
    objects.stack: 1.6,
    objects.bag: 1.2,
    objects.tripod: 0.6,
    objects.contraption: 0.7,
    objects.pillar: 0.4,
    objects.board: 0.5,
}
IN_THE_OPEN: Builders = {**ANYWHERE, furniture.chair: 5, furniture.low_table: 1}
AGAINST_A_WALL: Builders = {**ANYWHERE, furniture.shelves: 4, furniture.cabinet: 3, objects.radiator: 0.8}
ON_A_WALL: Builders = {objects.picture: 3, objects.coat_hooks: 1, objects.curtain: 1}

HALF_VIEW_RAD = 0.75
WALL_M = 0.12
TRIES = 6


class Spot(NamedTuple):
    """A place for a person."""

    placement: Placement
    radius_m: float = 0.7
    """Furniture and walls stay this far away. Below about 0.3 they may touch the person."""
    seat_m: float | None = None
    """Put a seat of this height under the placement."""
    desk: bool = False
    """Put a desk in front of them."""
    hidden_below_m: float = 0.0
    """Other furniture may hide them from the camera up to this height."""


def random_room(seed: int, camera: Camera, spots: Sequence[Spot] = (), clutter: float | None = None) -> Mesh:
    """A furnished room in the stage's frame. `clutter` runs from 0 (bare) to 1 (crowded); None draws it."""
    kit = Kit(np.random.default_rng(seed))
    clutter = kit.between(0.1, 1) if clutter is None else clutter
    free = _FreeSpace(camera, spots)
    shell = _Shell(kit, camera, spots)
    for spot in spots:
        _serve(kit, spot)
    for wall, length_m in shell.walls:
        for builders, per_metre in ((AGAINST_A_WALL, 1.1), (ON_A_WALL, 0.4)):
            for _ in range(kit.rng.poisson(per_metre * clutter * min(length_m, 8))):
                thing = _one_of(kit, builders)
                low, high = thing.bounds()
                for along_m in kit.rng.uniform(-0.5, 0.5, TRIES) * length_m:
                    at = wall.moved(along_m, -high[2])
                    if _in_view(at, camera) and free.claim(at, low, high, solid=builders is AGAINST_A_WALL):
                        kit.include(thing, at)
                        break
    for _ in range(kit.rng.poisson(8 * clutter)):
        thing = _one_of(kit, IN_THE_OPEN)
        low, high = thing.bounds()
        for _ in range(TRIES):
            at = Placement(0, 0, camera.pan_rad + kit.between(-HALF_VIEW_RAD, HALF_VIEW_RAD))
            at = at.moved(0, kit.between(0.9, 6.5), kit.between(-math.pi, math.pi))
            if shell.holds(at) and free.claim(at, low, high, solid=True):
                kit.include(thing, at)
                break
    return kit.mesh()


def _one_of(kit: Kit, builders: Builders) -> Kit:
    odds = np.cumsum(list(builders.values()))
    return made(kit, list(builders)[int(np.searchsorted(odds, kit.between(0, odds[-1])))])


def _in_view(at: Placement, camera: Camera) -> bool:
    return math.cos(math.atan2(at.x, at.z) - camera.pan_rad) > math.cos(1.7 * HALF_VIEW_RAD)


def _serve(kit: Kit, spot: Spot) -> None:
    if spot.seat_m is not None:
        seat = furniture.chair if spot.desk or kit.chance(0.7) else furniture.sofa
        kit.include(made(kit, partial(seat, seat_m=spot.seat_m), 0.25), spot.placement)
    if spot.desk:
        desk = Kit(kit.rng)
        height = kit.between(0.72, 1.0) if spot.seat_m is None else spot.seat_m + kit.between(0.25, 0.3)
        depth = kit.between(0.5, 0.8)
        width = furniture.table(desk, height, depth)
        objects.oddments(desk, width, height, depth, int(kit.between(0, 4)), 0.12)
        if width > 1.3 and kit.chance(0.5):  # to one side, where it does not hide their hands
            objects.place(
                desk, made(kit, objects.monitor), (width / 2 - 0.1) * kit.rng.choice([-1, 1]), height, 0
            )
        kit.include(desk, spot.placement.moved(0, -kit.between(0.24, 0.4) - depth / 2, math.pi))


def _local(points: Floats, at: Placement) -> Floats:
    """(points, 2) of the stage's x and z, as seen from a placement."""
    cos, sin = math.cos(at.yaw_rad), math.sin(at.yaw_rad)
    local: Floats = (points - (at.x, at.z)) @ np.array([[cos, sin], [-sin, cos]])
    return local


class _FreeSpace:
    """Discs on the floor, over which nothing may rise above a given height."""

    def __init__(self, camera: Camera, spots: Sequence[Spot]) -> None:
        discs = [(0.0, 0.0, 0.6, camera.height_m - 0.4)]
        for spot in spots:
            x, z, _ = spot.placement
            discs.append((x, z, spot.radius_m, 0.0))
            for share in np.linspace(0.1, 1, 16):  # along the camera's line of sight
                ceiling_m = camera.height_m + share * (spot.hidden_below_m - camera.height_m)
                discs.append((share * x, share * z, share * spot.radius_m, ceiling_m))
        self._discs = np.array(discs)
        self._furniture = np.empty((0, 4))

    def claim(self, at: Placement, low: Floats, high: Floats, solid: bool) -> bool:
        """Take the place for a thing with these bounds, if it is free. What hangs on a wall is not solid."""
        discs = np.concatenate([self._discs, self._furniture]) if solid else self._discs
        centres = _local(discs[:, :2], at)
        gaps = np.hypot(*(centres - np.clip(centres, low[::2], high[::2])).T)
        if np.any((gaps < discs[:, 2]) & (-low[1] > discs[:, 3])):
            return False
        if solid:
            middle, (width, _, depth) = (low + high) / 2, high - low
            ends = [at.moved(middle[0] + side * max(width - depth, 0) / 2, middle[2]) for side in (-1, 1)]
            taken = [(x, z, 0.4 * min(width, depth), 0.0) for x, z, _ in ends]
            self._furniture = np.concatenate([self._furniture, taken])
        return True


class _Shell:
    """Floor, ceiling and four walls, at any angle to the camera."""

    def __init__(self, kit: Kit, camera: Camera, spots: Sequence[Spot]) -> None:
        askew = kit.between(-0.8, 0.8) if kit.chance(0.6) else kit.between(-0.12, 0.12)
        self._frame = Placement(0, 0, camera.pan_rad + askew)
        places = np.array([(0, 0, 0.3), *((*spot.placement[:2], spot.radius_m) for spot in spots)])
        if not spots:
            places = np.vstack([places, (2 * math.sin(camera.pan_rad), 2 * math.cos(camera.pan_rad), 0.3)])
        centres, radii = _local(places[:, :2], self._frame), places[:, 2:]
        left, right, ahead = (kit.between(0, 8 if kit.chance(0.15) else 3) for _ in range(3))
        left, right = (left + 1, right) if kit.chance(0.5) else (left, right + 1)
        self._low = (centres - radii).min(axis=0) - (left, 0.5)
        self._high = (centres + radii).max(axis=0) + np.array([right, ahead])
        (x, z), (width, depth) = (self._low + self._high) / 2, self._high - self._low
        middle, height = self._frame.moved(x, z), max(kit.between(2.35, 3.4), camera.height_m + 0.25)

        shell = Kit(kit.rng)
        shell.albedo = kit.between(0.01, 0.15) if kit.chance(0.3) else kit.between(0.2, 0.8)
        shell.add("box", 0, -0.1, 0, (width + 8, 0.1, depth + 8))
        shell.paint(0.05)
        shell.add("box", 0, height, 0, (width + 8, 0.1, depth + 8))
        for _ in range(int(kit.between(0, 4)) if height > camera.height_m + 0.7 else 0):  # beams and lights
            shell.paint(0.3)
            size_m = (
                width if kit.chance(0.4) else kit.between(0.3, 1.3),
                kit.between(0.05, 0.3),
                kit.between(0.1, 0.5),
            )
            shell.add(
                "box",
                width * kit.between(-0.3, 0.3),
                height - size_m[1],
                depth * kit.between(-0.5, 0.5),
                size_m,
            )
        kit.include(shell, middle)
        self.walls = [
            (middle.moved(0, depth / 2), width),
            (middle.moved(width / 2, 0, math.pi / 2), depth),
            (middle.moved(-width / 2, 0, -math.pi / 2), depth),
            (middle.moved(0, -depth / 2, math.pi), width),
        ]
        """Each wall's middle, facing into the room, and its length."""
        for wall, length_m in self.walls:
            kit.include(made(kit, partial(_wall, length_m=length_m, height_m=height), 0.02), wall)

    def holds(self, at: Placement) -> bool:
        point = _local(np.array([at[:2]]), self._frame)
        return bool(np.all((point > self._low + 0.25) & (point < self._high - 0.25)))


def _wall(kit: Kit, length_m: float, height_m: float) -> None:
    """A wall behind z = 0, often with a door to a corridor."""

    def piece(start_m: float, end_m: float, up: float = 0.0) -> None:
        kit.add("box", (start_m + end_m) / 2, up, WALL_M / 2, (end_m - start_m, height_m - up, WALL_M))

    half = length_m / 2 + WALL_M
    if length_m < 2 or kit.chance(0.45):
        piece(-half, half)
        return
    wide, tall = kit.between(0.75, 1.1), kit.between(1.98, 2.15)
    hinge = kit.between(0.2 - half, half - wide - 0.2)
    piece(-half, hinge)
    piece(hinge + wide, half)
    piece(hinge, hinge + wide, tall)
    kit.add("box", 0, 0, kit.between(1.2, 3.5), (length_m + 6, height_m, WALL_M))
    kit.paint()
    for x in (hinge, hinge + wide):
        kit.add("box", x, 0, 0.04, (0.08, tall, 0.13))
    kit.add("box", hinge + wide / 2, tall - 0.04, 0.04, (wide + 0.08, 0.08, 0.13))
    swing = -kit.between(0.3, 1.6) if kit.chance(0.5) else 0.0  # outwards, where it is in nobody's way
    x, z, _ = Placement(hinge, 0.07, swing).moved(wide / 2, 0)
    kit.add("box", x, 0, z, (wide, tall, 0.04), rotation(1, swing))
