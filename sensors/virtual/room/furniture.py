"""Furniture. Each function adds one piece of random proportions to a kit, around its origin and facing -z."""

import math
from collections.abc import Callable

from sensors.virtual.mesh import Placement, rotation
from sensors.virtual.room import objects
from sensors.virtual.room.solids import Kit, Shape


def made(kit: Kit, build: Callable[[Kit], object], dark_odds: float = 0.1) -> Kit:
    """One thing, in a kit of its own."""
    thing = Kit(kit.rng)
    thing.paint(dark_odds)
    build(thing)
    return thing


def _legs(kit: Kit, width_m: float, height_m: float, depth_m: float, thick_m: float) -> None:
    for x in (-1, 1):
        for z in (-1, 1):
            kit.add(
                "box",
                x * (width_m - thick_m) / 2,
                0,
                z * (depth_m - thick_m) / 2,
                (thick_m, height_m, thick_m),
            )


def chair(kit: Kit, seat_m: float | None = None) -> None:
    """An office chair or a plain one. A sitter's hips are over the origin."""
    seat, wide, office = seat_m or kit.between(0.42, 0.55), kit.between(0.4, 0.54), kit.chance(0.6)
    back, gap = kit.between(0.35, 0.8 if office else 0.55), kit.between(0, 0.2)
    soft: Shape = "cushion" if office or kit.chance(0.4) else "box"
    kit.add(soft, 0, seat - 0.07, -0.06, (wide, 0.07, 0.46))
    panel: Shape = "pad" if office and kit.chance(0.6) else soft
    size_m = wide * kit.between(0.8, 1), back - gap, kit.between(0.04, 0.12)
    kit.add(panel, 0, seat + gap, 0.23, size_m, rotation(0, -kit.between(0, 0.2)))
    if office and back > 0.6 and kit.chance(0.5):
        kit.add("pad", 0, seat + back, 0.3, (0.27, 0.17, 0.09))
    if kit.chance(0.15):
        kit.add("coat", 0, seat + back - 0.65, 0.29, (wide + 0.1, 0.7, 0.2))
    kit.paint(0.4)
    if kit.chance(0.55 if office else 0.15):
        for x in (-wide / 2 - 0.03, wide / 2 + 0.03):
            kit.add("box", x, seat - 0.05, 0, (0.03, 0.24, 0.05))
            kit.add("cushion", x, seat + 0.18, -0.04, (0.06, 0.04, 0.3))
    if office:
        objects.star_base(kit, 0.32, 0.12, 5)
        kit.add("rod", 0, 0.1, 0, (0.06, seat - 0.15, 0.06))
        kit.add("box", 0, seat - 0.08, 0.25, (0.07, gap + 0.2, 0.03))
    else:
        thick = kit.between(0.02, 0.045)
        _legs(kit, wide, seat - 0.05, 0.44, thick)
        for x in (thick - wide) / 2, (wide - thick) / 2:
            kit.add("box", x, seat - 0.05, 0.21, (thick, back, thick))


def stool(kit: Kit) -> None:
    height = kit.between(0.4, 0.8)
    kit.add("rod", 0, height - 0.05, 0, (0.36, 0.05, 0.36))
    _legs(kit, 0.28, height - 0.04, 0.28, 0.03)


def table(kit: Kit, height_m: float, depth_m: float) -> float:
    """A bare table. Returns its width."""
    width, thick = kit.between(0.8, 2.0), kit.between(0.02, 0.05)
    kit.add("box", 0, height_m - thick, 0, (width, thick, depth_m))
    kit.paint(0.25)
    if kit.chance(0.6):
        _legs(kit, width - 0.06, height_m - thick, depth_m - 0.06, kit.between(0.03, 0.07))
    else:
        for x in (0.02 - width / 2, width / 2 - 0.02):
            kit.add("box", x, 0, 0, (0.03, height_m - thick, depth_m))
    if kit.chance(0.35):
        lift = kit.between(0, 0.4) * height_m
        kit.add("box", 0, lift, depth_m / 2 - 0.03, (width, height_m - thick - lift, 0.02))
    if width > 1.3 and kit.chance(0.4):
        kit.add(
            "box", (width / 2 - 0.24) * (1 if kit.chance(0.5) else -1), 0, 0, (0.4, 0.8 * height_m, depth_m)
        )
    return width


def desk(kit: Kit) -> None:
    """A desk in use, often with its chair."""
    height, depth = (
        kit.between(0.7, 0.78) if kit.chance(0.85) else kit.between(0.9, 1.1),
        kit.between(0.55, 0.9),
    )
    width = table(kit, height, depth)
    screens = int(kit.between(0, 1.6 + 0.8 * width))
    for screen in range(screens):
        objects.place(kit, made(kit, objects.monitor), width * ((screen + 0.5) / screens - 0.5), height, 0.1)
    if kit.chance(0.25):
        objects.place(
            kit, made(kit, lambda lamp: objects.lamp(lamp, 0.45)), 0.4 * width, height, 0.1, math.pi
        )
    if kit.chance(0.15):
        objects.place(kit, made(kit, lambda plant: objects.plant(plant, 0.5)), -0.4 * width, height, 0.1)
    objects.oddments(kit, width, height, depth, int(kit.between(0, 8)))
    objects.oddments(kit, width, 0, depth, int(kit.between(0, 3)), 0.55)
    if kit.chance(0.6):
        at = Placement(kit.between(-0.3, 0.3), -depth / 2 - kit.between(0, 0.4), kit.between(1.2, 5.1))
        kit.include(made(kit, chair, 0.25), at)


def low_table(kit: Kit) -> None:
    height, depth = kit.between(0.35, 0.75), kit.between(0.5, 1.0)
    objects.oddments(kit, table(kit, height, depth), height, depth, int(kit.between(0, 4)), 0.25)


def sofa(kit: Kit, seat_m: float | None = None) -> None:
    """A sofa or an armchair. A sitter's hips are over the origin."""
    seats, each, seat = int(kit.between(1, 4)), kit.between(0.52, 0.7), seat_m or kit.between(0.38, 0.48)
    back, arm = kit.between(0.35, 0.6), kit.between(0.1, 0.25)
    first = -each * int(kit.between(0, seats))
    for index in range(seats):
        x = first + index * each
        kit.add("cushion", x, 0.04, 0.03, (each * 1.08, seat - 0.04, 0.72))
        kit.add("cushion", x, 0.1, 0.3, (each * 1.08, seat + back - 0.1, 0.28), rotation(0, -0.15))
    for x in (first - (each + arm) / 2, first + (seats - 0.5) * each + arm / 2):
        kit.add("cushion", x, 0.02, 0.05, (arm * 1.1, seat + 0.18, 0.8))
    for _ in range(0 if seat_m else int(kit.between(0, 3.5))):
        size_m = kit.between(0.3, 0.55), kit.between(0.25, 0.5), kit.between(0.15, 0.3)
        kit.add(
            "lump", first + each * kit.between(0, seats - 1), seat - 0.03, 0.08, size_m, rotation(0, -0.4)
        )


def shelves(kit: Kit) -> None:
    width, depth, gap = kit.between(0.5, 1.8), kit.between(0.25, 0.5), kit.between(0.28, 0.5)
    levels, fullness = int(kit.between(0.9, 2.3) / gap) + 1, kit.between(0, 4)
    lift = kit.between(1.0, 1.4) if levels < 4 and kit.chance(0.4) else 0.0
    height = (levels - 1) * gap + 0.06
    if kit.chance(0.7):
        for x in (-width / 2, width / 2):
            kit.add("box", x, lift, 0, (0.025, height, depth))
        kit.add("box", 0, lift, depth / 2, (width, height, 0.01))
    elif not lift:
        _legs(kit, width, height, depth, 0.04)
    for level in range(levels):
        kit.add("box", 0, lift + 0.03 + level * gap, 0, (width, 0.03, depth))
    for level in range(levels):
        count = int(fullness * width * kit.between(0.3, 1.5))
        objects.oddments(kit, width - 0.1, lift + 0.06 + level * gap, depth / 2, count, gap - 0.05)


def cabinet(kit: Kit) -> None:
    width, height, depth = kit.between(0.35, 1.6), kit.between(0.6, 2.15), kit.between(0.35, 0.65)
    kit.add("box", 0, 0, 0, (width, height, depth))
    if kit.chance(0.15):  # an open door
        kit.add("box", width / 2, 0.05, -depth / 2 - 0.2, (0.02, height - 0.05, 0.4))
    objects.oddments(kit, width, height, depth, int(kit.between(0, 4)), 0.45)
