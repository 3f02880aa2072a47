"""A figure's surface: tubes of varying section, each ring of which rides on a bone.

The tables are for a person 1.75 m tall. A ring is: its bone, its share of the way along that bone, then in
metres its offset along the bone, its half width, its half depth and its offset forwards.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensors.virtual.body.bones import SIDE, Bone
from sensors.virtual.body.figure import Figure
from sensors.virtual.mesh import Floats, Mesh, folds, join, ring, tube_faces

type Ring = tuple[float, float, float, float, float, float]

SKIN_ALBEDO = 0.55
BONE, SHARE, X, Y, Z = range(5)
DOME = ((1.0, 0.0), (0.87, 0.5), (0.5, 0.87))  # how far out, and how wide, the rings of a rounded end are


class Skin(NamedTuple):
    bones: NDArray[np.int32]
    """(vertices,)"""
    offsets: NDArray[np.float32]
    """(vertices, 4): the share of the way along the bone, then metres along its x, y and z."""
    faces: NDArray[np.int32]
    albedo: NDArray[np.float32]


def make_skin(figure: Figure) -> Skin:
    rng = np.random.default_rng(figure.seed)
    parts = [*_trunk(figure, rng), *_head(figure, rng)]
    for side in range(2):
        limbs = [*_arm(figure, rng), *_hand(), *_leg(figure, rng)]
        if figure.held and figure.held_left == (side == 0):
            limbs.append(_held(figure))
        for limb in limbs:
            limb.vertices[:, BONE] += side * SIDE
        parts += limbs
    whole = join(parts)
    whole.vertices[:, X:] *= figure.scale
    offsets = np.ascontiguousarray(whole.vertices[:, SHARE:])
    return Skin(whole.vertices[:, BONE].astype(np.int32), offsets, whole.faces, whole.albedo)


def _tube(rings: Sequence[Ring], sides: int, squareness: float = 2.0) -> Floats:
    """(rings, sides, 5): each vertex's BONE, SHARE, X, Y and Z."""
    bone, share, y, half_width, half_depth, forward = np.array(rings).T[..., None]
    x, z = ring(sides, squareness)
    grid = np.empty((len(rings), sides, 5))
    for column, values in enumerate((bone, share, x * half_width, y, z * half_depth + forward)):
        grid[..., column] = values
    return grid


def _part(grid: Floats, albedo: float | Floats) -> Mesh:
    """A tube as a mesh whose vertices keep their five columns. `albedo` may be given for each vertex."""
    faces = tube_faces(*grid.shape[:2])
    by_face = np.broadcast_to(albedo, grid.shape[:2]).reshape(-1)[faces[:, 0]]
    return Mesh(grid.reshape(-1, 5).astype(np.float32), faces, by_face.astype(np.float32))


def _swell(grid: Floats, by_m: float | Floats) -> Floats:
    """Move each vertex away from the middle of its ring. Closed ends stay closed."""
    outwards = grid[..., [X, Z]] - grid[..., [X, Z]].mean(axis=1, keepdims=True)
    radius = np.hypot(outwards[..., 0], outwards[..., 1])
    grid[..., [X, Z]] += outwards * (by_m / np.maximum(radius, 0.03))[..., None]
    return grid


def _dress(grid: Floats, loose_m: float, rng: np.random.Generator) -> Floats:
    creases = folds(rng, 0.05 * np.arange(len(grid), dtype=np.float64), grid.shape[1])
    return _swell(grid, loose_m + creases * (0.001 + 0.24 * min(loose_m, 0.025)))


def _limb(
    bone: int, sections: Sequence[tuple[float, float]], girth: float, flatness: float = 1.0
) -> list[Ring]:
    """Rings for (share, radius) sections, with both ends rounded so that a bent joint stays whole."""
    first, last = sections[0], sections[-1]
    rows = [(first[0], -out * first[1], wide * first[1]) for out, wide in DOME]
    rows += [(share, 0.0, radius) for share, radius in sections]
    rows += [(last[0], out * last[1], wide * last[1]) for out, wide in reversed(DOME)]
    return [(bone, share, y * girth, r * girth, r * girth * flatness, 0) for share, y, r in rows]


def _ball(
    bone: int, y: float, z: float, half_sizes: tuple[float, float, float], squareness: float = 2.0
) -> Floats:
    wide, along = (values[9:] for values in ring(12, squareness))
    wide, along = np.r_[wide, 1, wide[::-1]], np.r_[along, 0, -along[::-1]]
    half_x, half_y, half_z = half_sizes
    rings = [(bone, 0, y + a * half_y, w * half_x, w * half_z, z) for w, a in zip(wide, along, strict=True)]
    return _tube(rings, 12, squareness)


def _trunk(figure: Figure, rng: np.random.Generator) -> list[Mesh]:
    top, trousers = figure.albedo[:2]
    wide, deep, curves = figure.girth**0.7, figure.girth, figure.curves
    paunch = max(figure.girth - 1.05, 0) * 0.11 * (1 - 0.6 * curves)
    hip, chest = (0.166 + 0.016 * curves) * wide, (0.158 - 0.016 * curves) * wide
    waist = (0.142 - 0.02 * curves) * figure.girth + 0.35 * figure.top_m  # loose cloth hangs straight
    rings: list[Ring] = [
        (Bone.BELLY, 0, -0.105, 0, 0, -0.01),
        (Bone.BELLY, 0, -0.085, 0.6 * hip, 0.07 * deep, -0.012),
        (Bone.BELLY, 0, -0.04, 0.95 * hip, 0.1 * deep, -0.016),
        (Bone.BELLY, 0.05, 0, hip, 0.11 * deep, -0.014),
        (Bone.BELLY, 0.25, 0, 0.7 * hip + 0.3 * waist, 0.108 * deep + paunch / 2, paunch / 2 - 0.006),
        (Bone.BELLY, 0.5, 0, 0.3 * hip + 0.7 * waist, 0.103 * deep + paunch, paunch),
        (Bone.BELLY, 0.8, 0, waist, 0.1 * deep + paunch, paunch + 0.004),
        (Bone.CHEST, 0.14, 0, 0.7 * waist + 0.3 * chest, 0.103 * deep + paunch / 2, paunch / 2 + 0.005),
        (Bone.CHEST, 0.32, 0, 0.3 * waist + 0.7 * chest, 0.108 * deep, 0.006),
        (Bone.CHEST, 0.48, 0, chest, 0.113 * deep, 0.008),
        (Bone.CHEST, 0.64, 0, 1.02 * chest, 0.11 * deep, 0.005),
        (Bone.CHEST, 0.82, 0, 1.04 * chest, 0.095 * deep, -0.002),
        (Bone.CHEST, 1, 0, chest, 0.072 * deep, -0.008),
        (Bone.CHEST, 1, 0.045, 0.115, 0.06 * deep, -0.014),
        (Bone.CHEST, 1, 0.08, 0.055, 0.05, -0.014),
        (Bone.CHEST, 1, 0.08, 0, 0, -0.014),
    ]
    trunk = _dress(_tube(rings, 24, 2.45), figure.top_m, rng)
    bust = np.exp(-(((np.abs(trunk[..., X]) - 0.07) / 0.065) ** 2) - ((trunk[..., SHARE] - 0.47) / 0.2) ** 2)
    trunk[..., Z] += 0.032 * curves * bust * (trunk[..., BONE] == Bone.CHEST) * (trunk[..., Z] > 0)
    parts = [_part(trunk, np.where(np.arange(len(rings)) < 3, trousers, top)[:, None])]
    if figure.hem:
        flare, hem = rng.uniform(0.005, 0.06), 1 - figure.hem
        rings = [(Bone.SKIRT, hem, 0, 0, 0, 0)]
        for share in np.linspace(hem, 0.8, 5):
            out = flare * (1 - share)
            rings.append((Bone.SKIRT, share, 0, hip + 0.008 + out, 0.112 * deep + out, 0))
        rings += [
            (Bone.BELLY, 0.05, 0, hip + 0.004, 0.114 * deep, -0.012),
            (Bone.BELLY, 0.5, 0, 0.1, 0.07, 0),
        ]
        parts.append(_part(_dress(_tube(rings, 24, 2.3), figure.top_m + 0.004, rng), top))
    if figure.backpack:
        parts.append(_part(_ball(Bone.CHEST, 0.04, -0.11 * deep - 0.08, (0.15, 0.22, 0.1), 3.0), trousers))
    return parts


def _head(figure: Figure, rng: np.random.Generator) -> list[Mesh]:
    hair_albedo = figure.albedo[3]
    profile = [  # height above the middle of the skull, half width, half depth, forwards
        (-0.115, 0, 0, 0.058),
        (-0.108, 0.028, 0.03, 0.056),
        (-0.09, 0.048, 0.056, 0.034),
        (-0.07, 0.06, 0.076, 0.018),
        (-0.05, 0.066, 0.086, 0.01),
        (-0.035, 0.07, 0.09, 0.006),
        (-0.015, 0.073, 0.094, 0.002),
        (0.005, 0.075, 0.096, -0.001),
        (0.025, 0.076, 0.099, -0.001),
        (0.05, 0.074, 0.095, -0.003),
        (0.075, 0.064, 0.082, -0.005),
        (0.095, 0.046, 0.06, -0.007),
        (0.107, 0.024, 0.032, -0.008),
        (0.111, 0, 0, -0.008),
    ]
    skull = _tube([(Bone.HEAD, 0, *section) for section in profile], 28, 2.2)
    x, y, z = np.abs(skull[..., X]), skull[..., Y].copy(), skull[..., Z].copy()

    def bump(at_x: float, at_y: float, size_x: float, size_y: float) -> Floats:
        return np.exp(-(((x - at_x) / size_x) ** 2) - ((y - at_y) / size_y) ** 2) * (z > 0)

    skull[..., Z] += 0.026 * bump(0, -0.03, 0.016, 0.022) - 0.011 * bump(0.033, 0.004, 0.02, 0.014)
    hairy = (y > np.interp(z, [-0.06, 0.0, 0.05, 0.08], [-0.065, -0.01, 0.03, 0.06])) & (
        figure.hair != "bald"
    )
    thick = rng.uniform(0.018, 0.035) if figure.hair == "full" else rng.uniform(0.006, 0.014)
    skull[..., X:] *= (1 + hairy * thick / 0.09 * rng.uniform(0.8, 1.2, hairy.shape))[..., None]
    grids = [(skull, np.where(hairy, hair_albedo, SKIN_ALBEDO))]
    extra = None
    if figure.hair == "long":
        drop = rng.uniform(0.1, 0.26)
        fall = [(-drop, 0, 0, -0.075), (-drop, 0.085, 0.04, -0.07), (-0.06, 0.098, 0.075, -0.035)]
        fall += [(0.02, 0.091, 0.088, -0.026), (0.08, 0.068, 0.075, -0.015), (0.1, 0, 0, -0.01)]
        extra = _dress(_tube([(Bone.HEAD, 0, *section) for section in fall], 16), 0.003, rng)
    elif figure.hair == "bun":
        extra = _ball(Bone.HEAD, rng.uniform(0, 0.09), -0.11, (0.04, 0.042, 0.045))
    elif figure.hair == "cap":
        extra = _ball(Bone.HEAD, 0.05, 0.085, (0.078, 0.01, 0.09))
    if extra is not None:
        grids.append((extra, np.array(hair_albedo)))
    for grid, _ in grids:
        grid[..., X:] *= figure.scale**-0.55  # a child's head is nearly an adult's
    neck = _limb(Bone.NECK, [(0.1, 0.06), (0.4, 0.052), (0.8, 0.05)], figure.girth**0.6 - 0.1 * figure.curves)
    return [_part(_tube(neck, 12), SKIN_ALBEDO), *(_part(grid, albedo) for grid, albedo in grids)]


def _arm(figure: Figure, rng: np.random.Generator) -> list[Mesh]:
    top = figure.albedo[0]
    girth, loose_m = figure.girth**0.8 * (1 - 0.12 * figure.curves), 0.65 * figure.top_m
    collar = _tube(_limb(Bone.COLLAR, [(0.1, 0.044), (0.5, 0.044), (0.9, 0.042)], girth, 1.2), 10)
    upper = _tube(
        _limb(Bone.UPPER_ARM, [(0.06, 0.048), (0.22, 0.051), (0.45, 0.047), (0.7, 0.045), (1, 0.038)], girth),
        12,
    )
    sections = [(0, 0.038), (0.25, 0.042), (0.5, 0.037), (0.75, 0.03), (0.96, 0.026)]
    fore = _tube(_limb(Bone.FOREARM, sections, girth, 0.88), 12)
    return [
        _part(_swell(collar, loose_m), top),
        _part(_dress(upper, loose_m, rng), top),
        _part(_dress(fore, loose_m, rng), top) if figure.sleeves else _part(fore, SKIN_ALBEDO),
    ]


def _hand() -> list[Mesh]:
    palm = [
        (-0.25, 0, 0),
        (-0.15, 0.025, 0.018),
        (0.1, 0.03, 0.019),
        (0.4, 0.042, 0.018),
        (0.9, 0.043, 0.013),
    ]
    palm += [(1.04, 0.036, 0.009), (1.06, 0, 0)]
    grids = [_tube([(Bone.PALM, share, 0, wide, deep, 0) for share, wide, deep in palm], 10, 2.8)]
    sections = [
        (0, -0.25, 1.1),
        (0, 0.85, 1),
        (1, 0.2, 0.97),
        (1, 0.85, 0.9),
        (2, 0.3, 0.87),
        (2, 0.85, 0.72),
        (2, 1, 0),
    ]
    for finger, radius in enumerate((0.0125, 0.0102, 0.0104, 0.0098, 0.0088)):
        first = Bone.FINGERS + 3 * finger
        grids.append(_tube([(first + part, at, 0, r * radius, r * radius, 0) for part, at, r in sections], 6))
    return [_part(grid, SKIN_ALBEDO) for grid in grids]


def _held(figure: Figure) -> Mesh:
    """Objects keep their size in a child's hand."""
    if figure.held == "phone":
        grid, albedo = _ball(Bone.PALM, 0.11, 0.026, (0.036, 0.075, 0.005), 8.0), 0.1
    else:
        wall = [(-0.055, 0), (-0.055, 0.036), (0.055, 0.042), (0.055, 0)]
        grid, albedo = _tube([(Bone.PALM, 0.85, y, r, r, 0.055) for y, r in wall], 12), 0.8
        grid[..., X], grid[..., Y] = grid[..., Y].copy(), -grid[..., X]  # its axis runs across the palm
    grid[..., X:] /= figure.scale
    return _part(grid, albedo)


def _leg(figure: Figure, rng: np.random.Generator) -> list[Mesh]:
    trousers, shoes = figure.albedo[1:3]
    girth, loose_m = figure.girth**0.8, figure.trousers_m
    sections = [
        (0.03, 0.076 + 0.01 * figure.curves),
        (0.2, 0.086),
        (0.4, 0.078),
        (0.6, 0.07),
        (0.8, 0.061),
        (1, 0.054),
    ]
    thigh = _tube(_limb(Bone.THIGH, sections, girth), 14)
    cuff = 0.035 + 0.6 * loose_m
    sections = [
        (0, 0.054),
        (0.18, 0.054),
        (0.35, 0.055),
        (0.55, 0.5 * (0.06 + cuff)),
        (0.75, cuff + 0.003),
        (0.94, cuff),
    ]
    shin = _tube(_limb(Bone.SHIN, sections, girth), 14)
    # The foot's bone slopes down from the ankle and its z axis points up, so the heel lies well below it.
    sole = [(0, -0.05, 0, 0, -0.05), (0, -0.035, 0.032, 0.035, -0.04), (0.1, 0, 0.042, 0.055, -0.018)]
    sole += [(0.55, 0, 0.047, 0.04, -0.006), (1, 0, 0.047, 0.026, 0.004), (1, 0.035, 0.032, 0.017, 0.01)]
    sole += [(1, 0.05, 0, 0, 0.012)]
    shoe = _tube([(Bone.FOOT, *section) for section in sole], 10, 2.6)
    return [
        _part(_dress(thigh, 0.6 * loose_m, rng), trousers),
        _part(_dress(shin, 0.6 * loose_m, rng), trousers),
        _part(shoe, shoes),
    ]
