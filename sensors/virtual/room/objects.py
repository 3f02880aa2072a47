"""Things that are no furniture: what lies on desks and hangs on walls, and things of a person's size.

Each function adds one thing of random proportions to a kit, around the kit's origin and facing -z.
"""

import math

from sensors.virtual.mesh import Placement, rotation
from sensors.virtual.room.solids import Kit, Shape

ANY_SHAPE: tuple[Shape, ...] = ("box", "box", "box", "rod", "pot", "shade", "ball", "cushion", "lump")


def any_shape(kit: Kit) -> Shape:
    return ANY_SHAPE[int(kit.between(0, len(ANY_SHAPE)))]


def star_base(kit: Kit, radius_m: float, hub_m: float, legs: int) -> None:
    for leg in range(legs):
        angle = 2 * math.pi * leg / legs
        kit.link((0, hub_m, 0), (radius_m * math.sin(angle), 0.03, radius_m * math.cos(angle)), 0.035)


def oddments(
    kit: Kit, width_m: float, up: float, depth_m: float, count: int, tallest_m: float = 0.35
) -> None:
    """Small things on a surface."""
    for _ in range(count):
        kit.paint()
        size_m = kit.between(0.06, 0.32), kit.between(0.03, tallest_m), kit.between(0.06, 0.25)
        x, z = width_m * kit.between(-0.42, 0.42), depth_m * kit.between(-0.25, 0.25)
        kit.add(any_shape(kit), x, up, z, size_m, rotation(1, kit.between(-0.6, 0.6)))


def monitor(kit: Kit) -> None:
    width, lift = kit.between(0.34, 0.7), kit.between(0.02, 0.2)
    kit.paint(0.3)
    kit.add("rod", 0, 0, 0.03, (0.22, 0.02, 0.18))
    kit.add("box", 0, 0, 0.05, (0.06, lift + 0.15, 0.03))
    kit.add("box", 0, lift, 0, (width, 0.62 * width, 0.04))
    kit.paint(0.7)
    kit.add("box", 0, lift + 0.02, -0.02, (width - 0.04, 0.62 * width - 0.04, 0.01))


def lamp(kit: Kit, height_m: float | None = None) -> None:
    height = height_m or kit.between(1.2, 1.85)
    wide, lean = kit.between(0.12, 0.2 + 0.16 * height), kit.between(0, 0.3) * kit.chance(0.4)
    kit.add("rod", 0, 0, 0, (0.25, 0.03, 0.25))
    kit.link((0, 0, 0), (0, 0.7 * height, 0), 0.03)
    kit.link((0, 0.7 * height, 0), (lean, height - 0.05, 0), 0.03)
    kit.add(
        "shade" if kit.chance(0.6) else "ball",
        lean,
        height - 0.15,
        0,
        (wide, wide * kit.between(0.6, 1), wide),
    )


def plant(kit: Kit, height_m: float | None = None) -> None:
    height = height_m or kit.between(0.7, 2.0)
    pot, spread, leaf = (
        kit.between(0.15, 0.3) * height,
        kit.between(0.12, 0.32) * height,
        kit.between(0.04, 0.16),
    )
    kit.add("pot", 0, 0, 0, (min(pot, 0.5), pot, min(pot, 0.5)))
    kit.paint(0)
    kit.link((0, pot, 0), (0, 0.85 * height, 0), 0.03)
    lowest = kit.between(pot, 0.65 * height)
    if kit.chance(0.3):
        kit.add("lump", 0, lowest, 0, (1.3 * spread, height - lowest, 1.3 * spread))
    for _ in range(int(kit.between(12, 25 + 15 * height))):
        angle, out, up = (
            kit.between(0, 2 * math.pi),
            spread * kit.between(0.5, 1.2),
            kit.between(lowest, height),
        )
        x, z = out * math.sin(angle), out * math.cos(angle)
        kit.link(
            (0.2 * x, up - 0.1, 0.2 * z), (x, up + spread * kit.between(-0.6, 0.5), z), leaf, "leaf", 0.3
        )


def coat(kit: Kit, x: float, hook_m: float, z: float) -> None:
    """An empty coat, hanging."""
    kit.paint()
    length, wide = min(kit.between(0.65, 1.2), hook_m), kit.between(0.28, 0.55)
    kit.add(
        "coat",
        x,
        hook_m - length,
        z,
        (wide, length, kit.between(0.12, 0.26)),
        rotation(1, kit.between(-0.5, 0.5)),
    )
    if kit.chance(0.6):
        for side in (-1, 1):
            cuff = x + side * wide * kit.between(0.35, 0.55), hook_m - min(length, 0.75), z - 0.04
            kit.link((x + side * 0.36 * wide, hook_m - 0.06, z), cuff, 0.12, "coat", 0.7)


def coat_stand(kit: Kit) -> None:
    height = kit.between(1.55, 1.9)
    star_base(kit, 0.28, 0.25, 4)
    kit.link((0, 0.2, 0), (0, height, 0), 0.045)
    for x, z in ((0.15, 0), (-0.15, 0), (0, 0.15), (0, -0.15)):
        kit.link((0, height - 0.2, 0), (x, height - 0.03, z), 0.025)
    for _ in range(int(kit.between(0.7, 4))):
        coat(kit, kit.between(-0.15, 0.15), height - kit.between(0.03, 0.3), kit.between(-0.15, 0.15))
    if kit.chance(0.25):
        kit.add("lump", 0, height - 0.08, 0, (0.24, 0.16, 0.24))


def coat_hooks(kit: Kit) -> None:
    count, height = int(kit.between(1, 5)), kit.between(1.5, 1.85)
    kit.add("box", 0, height - 0.05, 0.1, (0.35 * count, 0.08, 0.03))
    for index in range(count):
        coat(kit, 0.35 * (index - (count - 1) / 2), height, 0)


def tripod(kit: Kit) -> None:
    height = kit.between(1.0, 1.7)
    star_base(kit, kit.between(0.25, 0.45), height * kit.between(0.25, 0.85), 3)
    kit.link((0, 0.25 * height, 0), (0, height, 0), 0.04)
    size_m = kit.between(0.12, 0.45), kit.between(0.1, 0.5), kit.between(0.1, 0.3)
    kit.add(any_shape(kit), 0, height - 0.05, 0, size_m)


def stack(kit: Kit) -> None:
    """Cartons, or a water cooler, or a machine: solids one on another."""
    up, cartons = 0.0, kit.chance(0.5)
    for _ in range(int(kit.between(1, 5))):
        kit.paint()
        size_m = kit.between(0.25, 0.65), kit.between(0.2, 0.55), kit.between(0.25, 0.55)
        turn = rotation(1, kit.between(-0.4, 0.4))
        kit.add("box" if cartons else any_shape(kit), kit.between(-0.06, 0.06), up, 0, size_m, turn)
        up += size_m[1] * (1 if cartons else 0.9)


def contraption(kit: Kit) -> None:
    """A bicycle, an exercise machine, a ladder: a tangle of bars and bulges."""
    height, reach = kit.between(0.7, 1.8), kit.between(0.2, 0.6)
    ends = [(kit.between(-reach, reach), 0.0, kit.between(-0.25, 0.25)) for _ in range(3)]
    for step in range(int(kit.between(5, 12))):
        end = kit.between(-reach, reach), kit.between(0.2, height), kit.between(-0.25, 0.25)
        start = ends[step if step < 3 else int(kit.between(0, len(ends)))]
        if kit.chance(0.3):
            kit.link(start, end, kit.between(0.1, 0.35), any_shape(kit), kit.between(0.2, 1))
        else:
            kit.link(start, end, kit.between(0.025, 0.09))
        ends.append(end)


def bag(kit: Kit) -> None:
    """A bag, a bin or a bean bag."""
    wide = kit.between(0.25, 0.5) if kit.chance(0.8) else kit.between(0.6, 0.95)
    kit.add(
        "lump" if kit.chance(0.6) else "pot",
        0,
        0,
        0,
        (wide, kit.between(0.28, 0.8), wide * kit.between(0.6, 1)),
    )


def pillar(kit: Kit) -> None:
    wide = kit.between(0.12, 0.6)
    kit.paint(0)
    kit.add("box" if kit.chance(0.6) else "rod", 0, 0, 0, (wide, 4.5, wide))


def board(kit: Kit) -> None:
    """A screen, a banner or a whiteboard on legs."""
    width, height, lift = kit.between(0.5, 1.8), kit.between(1.2, 2.0), kit.between(0, 0.9) * kit.chance(0.6)
    kit.add("box", 0, lift, 0, (width, height - lift, 0.04))
    for x in (-width / 2, width / 2):
        kit.add("box", x, 0, 0, (0.04, height, 0.05))
        kit.add("box", x, 0, 0, (0.05, 0.05, 0.45))


def picture(kit: Kit) -> None:
    """A picture, a window or a television."""
    width, height, lift = kit.between(0.3, 2.0), kit.between(0.3, 1.2), kit.between(0.8, 1.4)
    kit.add("box", 0, lift, 0, (width, height, kit.between(0.02, 0.1)))
    kit.paint(0.55)
    panes = 1 + kit.chance(0.4)
    for pane in range(panes):
        x = width * ((pane + 0.5) / panes - 0.5)
        kit.add("box", x, lift + 0.04, -0.05, (width / panes - 0.08, height - 0.08, 0.01))


def curtain(kit: Kit) -> None:
    lift = kit.between(0, 0.9)
    kit.add("curtain", 0, lift, 0, (kit.between(0.35, 1.8), 2.35 - lift, 0.2))


def radiator(kit: Kit) -> None:
    width, height = kit.between(0.5, 1.4), kit.between(0.4, 0.8)
    kit.add("box", 0, 0.15, 0, (width, height, 0.1))
    kit.link((width / 2, 0, 0), (width / 2, 3 if kit.chance(0.5) else height, 0), kit.between(0.03, 0.1))


def place(kit: Kit, thing: Kit, x: float, up: float, z: float, turn_rad: float = 0.4) -> None:
    """Put one thing on another, a little askew."""
    kit.include(thing, Placement(x, z, kit.between(-turn_rad, turn_rad)), up)
