import numpy as np
import pytest

from sensors.azure_calibration import DEPTH_MODES
from sensors.virtual import raster
from sensors.virtual.lenses import KINECT_1, azure_lens
from sensors.virtual.mesh import Mesh
from sensors.virtual.noise import PERFECT
from sensors.virtual.room.solids import Kit
from sensors.virtual.stage import Camera, Stage

LENSES = {mode: azure_lens(mode) for mode in DEPTH_MODES} | {"pinhole": KINECT_1}


def cast_rays(rays, triangles):
    """Depth of the nearest front face along each (x, y, 1), by Moeller and Trumbore's method."""
    nearest = np.full(len(rays), np.inf)
    for a, b, c in triangles:
        across, normal = np.cross(rays, c - a), np.cross(-a, b - a)
        determinant = across @ (b - a)
        u, v, z = across @ -a / determinant, rays @ normal / determinant, (c - a) @ normal / determinant
        hit = (determinant > 0) & (u >= 0) & (v >= 0) & (u + v <= 1) & (z > 0)
        nearest = np.where(hit, np.minimum(nearest, z), nearest)
    return nearest


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_triangles_of_any_size_and_place_match_ray_casting(lens):
    rng = np.random.default_rng(0)
    centres = rng.uniform((-3, -3, -0.5), (3, 3, 4), (400, 1, 3))
    triangles = (centres + rng.normal(size=(400, 3, 3)) * 10 ** rng.uniform(-1.7, 0, (400, 1, 1))).astype(
        "f4"
    )
    mesh = Mesh(triangles.reshape(-1, 3), np.arange(1200, dtype="i4").reshape(-1, 3), np.ones(400, "f4"))
    canvas = raster.blank(lens)
    raster.draw(canvas, lens, mesh, np.eye(4), owner=7)

    assert not raster.owners(canvas)[~lens.valid].any()
    pixels = rng.choice(np.flatnonzero(lens.valid), 15_000)
    rays = np.column_stack([*lens.rays.reshape(2, -1)[:, pixels], np.ones(len(pixels))])
    expected_mm = 1000 * cast_rays(rays, triangles.astype(float))
    hit, drawn = np.isfinite(expected_mm), canvas.reshape(-1)[pixels]
    assert hit.mean() > 0.2
    assert np.array_equal(raster.owners(drawn), 7 * hit)
    assert np.abs((drawn >> raster.DEPTH_SHIFT) - expected_mm)[hit].max() < 0.55


@pytest.mark.parametrize("seed", range(5))
def test_a_finely_divided_surface_has_no_cracks(seed):
    rng, lens = np.random.default_rng(seed), azure_lens("WFOV_2X2BINNED")
    kit = Kit(rng)
    kit.add("lump", 0, -2, 0, (4, 4, 4))
    around_the_camera = kit.mesh()._replace(faces=np.ascontiguousarray(kit.mesh().faces[:, ::-1]))
    canvas = raster.blank(lens)
    raster.draw(canvas, lens, around_the_camera, Camera(*rng.uniform(-1, 1, 4)).matrix(), owner=1)
    assert np.array_equal(raster.owners(canvas), lens.valid)


@pytest.mark.parametrize("seed", range(5))
def test_the_floor_lies_a_camera_height_along_gravity(seed):
    rng = np.random.default_rng(seed)
    camera = Camera(*rng.uniform((0.5, -0.1, -0.4, -3), (2.8, 1.2, 0.4, 3)))
    kit = Kit(rng)
    kit.add("box", 0, -1, 0, (14, 1, 14))
    frame = Stage(camera=camera, room=kit.mesh(), noise=PERFECT, accelerometer=True).frame_at(0)
    assert len(frame.cloud()) > 20_000
    assert np.abs(frame.cloud() @ frame.gravity - camera.height_m).max() < 0.001


def test_camera_angles_turn_the_way_they_say():
    ahead_on_the_floor, to_the_right = (0, 0, 1, 1), (1, -1, 1, 1)
    assert Camera(1, tilt_rad=np.pi / 4).matrix() @ ahead_on_the_floor == pytest.approx((0, 0, 2**0.5, 1))
    assert Camera(1, pan_rad=np.pi / 4).matrix() @ to_the_right == pytest.approx((0, 0, 2**0.5, 1))
