"""Random pictures of rooms with people, and things that could be taken for people."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.recipes.people.cast import Extra, RealBodies, Statue, dented
from sensors.frame import Frame
from sensors.virtual.lenses import KINECT_1, KINECT_2, azure_lens
from sensors.virtual.mesh import Floats, Mesh, Placement, join, rotation
from sensors.virtual.noise import random_noise
from sensors.virtual.room import furniture, objects
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera, Stage

LENSES = {
    KINECT_1: 0.42,
    KINECT_2: 0.13,
    azure_lens("NFOV_UNBINNED"): 0.2,
    azure_lens("NFOV_2X2BINNED"): 0.1,
    azure_lens("WFOV_2X2BINNED"): 0.15,
}
HEAD_COUNT_ODDS = [0.14, 0.3, 0.26, 0.14, 0.09, 0.07]
DISTANCES_M = (0.75, 5.5)
REAL_SHARE = 0.25
NO_ROOM_SHARE = 0.06
TOUCHING_SHARE = 0.25
TROUPE = 8
PERSON_SIZED = (
    *(objects.coat_stand, objects.coat_hooks, objects.stack, objects.plant, objects.lamp),
    *(objects.tripod, objects.contraption, furniture.chair, furniture.desk, furniture.shelves),
)


class Still(NamedTuple):
    frame: Frame
    owners: NDArray[np.uint8]
    """(height, width): 1 + the index of the person at each pixel, or 0."""
    landmarks: Floats
    """(people, 3, 3): each one's neck and hands in the camera's frame."""
    camera: Camera


def random_stills(rng: np.random.Generator, real: RealBodies | None) -> Iterator[Still]:
    troupe = [Extra(rng) for _ in range(TROUPE)]
    while True:
        if rng.random() < 0.3:
            troupe[rng.integers(TROUPE)] = Extra(rng)
        yield _still(rng, troupe, real)


def _still(rng: np.random.Generator, troupe: list[Extra], real: RealBodies | None) -> Still:
    lens = list(LENSES)[rng.choice(len(LENSES), p=list(LENSES.values()))]
    half_view_rad = 0.9 * math.atan(float(lens.rays[0].max()))
    distance_m = max(rng.triangular(0, 1.9, DISTANCES_M[1]), rng.uniform(DISTANCES_M[0], 1.2))
    people, spots = [], []
    places = _places(rng, distance_m, half_view_rad)
    meeting = len(places) > 1 and math.dist(places[0][:2], places[1][:2]) < 1.5 and rng.random() < 0.5
    for index, place in enumerate(places):
        if meeting and index < 2:  # they face each other
            x, z, _ = places[1 - index]
            statue = troupe[rng.integers(TROUPE)].statue(rng)
            turn_rad = math.atan2(place.x - x, place.z - z) - place.yaw_rad + rng.normal(0, 0.25)
        elif real is not None and rng.random() < REAL_SHARE:
            statue, turn_rad = real.statue(rng), rng.normal(0, 0.2)
            size = np.diag([*rng.uniform(0.85, 1.12) * rng.uniform([0.88, 0.97, 0.9], [1.15, 1.03, 1.2]), 1])
            statue = replace(statue, to_stage=size @ statue.to_stage)
        else:
            statue = troupe[rng.integers(TROUPE)].statue(rng)
            turn_rad = rng.normal(0, 0.5) if rng.random() < 0.45 else rng.uniform(-math.pi, math.pi)
        place = place.moved(0, 0, turn_rad)
        people.append(replace(statue, to_stage=place.matrix() @ statue.to_stage))
        radius_m = rng.uniform(0.12, 0.3) if rng.random() < 0.5 else rng.uniform(0.3, 0.8)
        desk = rng.random() < (0.1 if statue.seat_m is None else 0.55)
        spots.append(Spot(place, radius_m, statue.seat_m, desk, rng.uniform(0, 1.2) * (rng.random() < 0.5)))

    neck_m = -people[0].landmarks_in(np.eye(4))[0, 1] if people else 1.3
    height_m = rng.triangular(0.3, 1.2, 2.8)
    tilt_rad = math.atan2(height_m - neck_m, distance_m) + rng.normal(0.12, 0.12)
    camera = Camera(height_m, float(np.clip(tilt_rad, -0.55, 0.8)), rng.normal(0, 0.03))
    room = None
    if rng.random() > NO_ROOM_SHARE:
        furnished = random_room(int(rng.integers(2**31)), camera, spots, rng.uniform(0.1, 1))
        room = join([furnished, _clutter(rng, people, spots, half_view_rad)])
    decoys = [_decoy(rng, real, half_view_rad)] if real is not None and rng.random() < 0.15 else []
    noise = random_noise(rng, structured_light=lens is KINECT_1)
    stage = Stage(lens, camera, room, people + decoys, noise, seed=int(rng.integers(2**31)))
    frame, owners = stage.truth_at(0)
    depth_mm = _spoiled(rng, frame.depth_mm, bordered=lens is KINECT_1)
    owners = owners * ((owners <= len(people)) & (depth_mm > 0))
    landmarks = np.array([person.landmarks_in(camera.matrix()) for person in people]).reshape(-1, 3, 3)
    return Still(replace(frame, depth_mm=depth_mm), owners, landmarks, camera)


def _along_bearing(bearing_rad: float, distance_m: float) -> Placement:
    """Facing the camera."""
    return Placement(0, 0, bearing_rad).moved(0, distance_m)


def _places(rng: np.random.Generator, distance_m: float, half_view_rad: float) -> list[Placement]:
    """The first person is where the camera aims. Half of the others stand close to someone."""
    places: list[Placement] = []
    for _ in range(rng.choice(len(HEAD_COUNT_ODDS), p=HEAD_COUNT_ODDS)):
        if not places:
            place = _along_bearing(rng.triangular(-1, 0, 1) * half_view_rad, distance_m)
        elif rng.random() < 0.55:
            beside = places[rng.integers(len(places))].moved(0, 0, rng.uniform(-math.pi, math.pi))
            x, z, _ = beside.moved(0, rng.triangular(0.3, 0.45, 1.3))
            place = Placement(x, z, math.atan2(x, z))
        else:
            place = _along_bearing(rng.uniform(-1.1, 1.1) * half_view_rad, rng.uniform(1.3, DISTANCES_M[1]))
        if place.z > 0.5 and all(math.dist(place[:2], other[:2]) > 0.32 for other in places):
            places.append(place)
    return places


def _clutter(rng: np.random.Generator, people: list[Statue], spots: list[Spot], half_view_rad: float) -> Mesh:
    """More than a tidy room holds: person-sized things, odd heaps, and something at each person's elbow."""
    kit = Kit(rng)
    kit.add("box", 0, -1, 0, (0.1, 0.1, 0.1))  # a mesh cannot be empty
    places = [
        _along_bearing(rng.uniform(-1, 1) * half_view_rad, rng.uniform(1, 5.5))
        for _ in range(rng.integers(5))
    ]
    for spot in spots:
        if rng.random() < 0.5:
            x, z, _ = spot.placement
            places.append(
                Placement(x, z, math.atan2(x, z) + rng.normal(0, 1.1)).moved(0, rng.uniform(0.5, 1))
            )
    for place in places:
        if all(math.dist(place[:2], spot.placement[:2]) > 0.48 for spot in spots):
            build = _heap if rng.random() < 0.35 else PERSON_SIZED[rng.integers(len(PERSON_SIZED))]
            kit.include(furniture.made(kit, build), place.moved(0, 0, rng.normal(0, 1)))
    for person in people:
        if rng.random() < TOUCHING_SHARE:
            _touched(kit, person)
    return dented(kit.mesh(), rng)


def _touched(kit: Kit, person: Statue) -> None:
    """A table under an outstretched hand, or a wall or a door against it."""
    neck, *hands = person.landmarks_in(np.eye(4))
    x, y, z = max(hands, key=lambda hand: math.dist(hand[::2], neck[::2]))
    if math.dist((x, z), neck[::2]) < 0.35:
        return
    beyond = Placement(x, z, math.atan2(x - neck[0], z - neck[2]) + kit.between(-0.5, 0.5))
    thing = Kit(kit.rng)
    if 0.4 < -y < 1.15 and kit.chance(0.7):
        furniture.table(thing, -y - 0.03, 0.7)
        kit.include(thing, beyond.moved(0, 0.25))
    elif beyond.moved(0, 1).z > z - 0.3:  # a wall on the camera's side would only hide them
        thing.add("box", 0, 0, 0, (kit.between(0.7, 3), kit.between(1.9, 2.6), 0.05))
        kit.include(thing, beyond.moved(0, 0.06))


def _heap(kit: Kit) -> None:
    """Solids in no order, standing for all that no builder thought of."""
    up, spread = kit.between(0.3, 1.5), kit.between(0.1, 0.4)
    for _ in range(int(kit.between(3, 12))):
        kit.paint(0.15)
        wide, tall, deep = np.exp(kit.rng.uniform(math.log(0.07), np.log([0.6, 0.9, 0.4]))).tolist()
        turn = rotation(1, kit.between(-1, 1)) @ rotation(2, kit.rng.normal(0, 0.4) * kit.chance(0.5))
        x, rise, z = (kit.rng.normal(0, spread, 3) * [0.8, 1.4, 0.5]).tolist()
        kit.add(objects.any_shape(kit), x, max(up + rise - tall / 2, 0), z, (wide, tall, deep), turn)


def _decoy(rng: np.random.Generator, real: RealBodies, half_view_rad: float) -> Statue:
    """Real depth that is no person, or the grain of real depth would be enough to tell one."""
    statue = real.statue(rng)
    upended = np.eye(4)
    upended[:3, :3] = rotation(2, math.pi + rng.normal(0, 0.3)) * rng.uniform([0.8, 0.6, 0.8], [2, 1.2, 1.5])
    upended[1, 3] = -rng.uniform(0.8, 1.7)
    place = _along_bearing(rng.uniform(-1, 1) * half_view_rad, rng.uniform(1.8, 5))
    return replace(statue, to_stage=place.matrix() @ upended @ statue.to_stage)


def _spoiled(rng: np.random.Generator, depth_mm: NDArray[np.uint16], bordered: bool) -> NDArray[np.uint16]:
    """With a few more holes, and the blank border of depth that was registered to a colour camera."""
    depth_mm = depth_mm.copy()
    height, width = depth_mm.shape
    for _ in range(rng.integers(12) * (rng.random() < 0.5)):
        row, column = rng.integers(height), rng.integers(width)
        rows, columns = rng.integers(3, height // 12, 2)
        hole = depth_mm[row : row + rows, column : column + columns]
        y, x = np.ogrid[-1 : 1 : hole.shape[0] * 1j, -1 : 1 : hole.shape[1] * 1j]
        hole[x * x + y * y < 1] = 0
    if bordered and rng.random() < 0.6:
        top, bottom, left, right = rng.integers(1, 50, 4)
        depth_mm[:top] = depth_mm[-bottom:] = depth_mm[:, :left] = depth_mm[:, -right:] = 0
    return depth_mm
