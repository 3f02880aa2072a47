import numpy as np
import pytest

from sensors.virtual.lenses import azure_lens
from sensors.virtual.mesh import Placement
from sensors.virtual.noise import PERFECT
from sensors.virtual.room import layout
from sensors.virtual.room.furniture import made
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera, Stage

LENS = azure_lens("NFOV_2X2BINNED")


class Pole:
    """Stands in for a person, so that what should be seen is known."""

    def __init__(self, placement):
        kit = Kit(np.random.default_rng(0))
        kit.add("rod", 0, 0.05, 0, (0.6, 1.7, 0.6))
        self.shown = kit.mesh(), placement.matrix()

    def mesh_at(self, time_s):
        return self.shown


def on_stage(camera, room):
    """The cloud as (x, up, z)."""
    cloud = Stage(LENS, camera, room, noise=PERFECT).frame_at(0).cloud()
    return ((cloud - camera.matrix()[:3, 3]) @ camera.matrix()[:3, :3]) * (1, -1, 1)


def test_a_seed_gives_one_room():
    first, again, other = (random_room(seed, Camera()).vertices for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(40))
def test_a_crowded_room_is_closed_and_keeps_its_spots_in_plain_view(seed):
    rng = np.random.default_rng(seed)
    height_m = rng.uniform(0.6, 2.6)
    camera = Camera(height_m, tilt_rad=(height_m - 1) / 3)
    spots = [Spot(Placement(rng.uniform(-1, 1), rng.uniform(1.5, 4))) for _ in range(2)]
    poles = [Pole(spot.placement) for spot in spots]
    room = random_room(seed, camera, spots, clutter=1)
    furnished, bare = (Stage(LENS, camera, mesh, poles, PERFECT).truth_at(0) for mesh in (room, None))
    assert (furnished.owners > 0).sum() > 0.99 * (bare.owners > 0).sum() > 0
    assert (furnished.frame.depth_mm > 0).mean() > 0.74  # the hexagon covers 0.79


@pytest.mark.parametrize("seed", range(10))
def test_a_sitter_gets_a_seat_and_a_desk(seed):
    camera, at = Camera(2.2, tilt_rad=0.9), Placement(0, 1.5, np.pi / 2)  # facing -x
    x, up, z = on_stage(camera, random_room(seed, camera, [Spot(at, seat_m=0.45, desk=True)], clutter=0)).T
    in_line = np.abs(z - 1.5) < 0.1
    assert np.median(up[in_line & (np.abs(x + 0.05) < 0.08)]) == pytest.approx(0.45, abs=0.02)
    assert 0.69 < np.median(up[in_line & (np.abs(x + 0.55) < 0.1)]) < 0.88


@pytest.mark.parametrize(
    "build", layout.IN_THE_OPEN | layout.AGAINST_A_WALL | layout.ON_A_WALL, ids=lambda build: build.__name__
)
def test_every_thing_is_solid_and_about_as_large_as_its_bounds(build):
    for seed in range(10):
        thing = made(Kit(np.random.default_rng(seed)), build)
        mesh, (low, high) = thing.mesh(), thing.bounds()
        a, b, c = mesh.vertices[mesh.faces.T].astype(float)
        assert np.sum(a * np.cross(b, c)) > 0, "its faces point inwards"
        assert np.all((mesh.vertices > low - 0.15) & (mesh.vertices < high + 0.15))
        assert high[1] < 0.3, "it is sunk into the floor"
