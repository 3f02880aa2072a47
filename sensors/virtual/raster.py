"""A z-buffer that draws triangles through a lens's real rays, however much the lens bends them.

A pixel of the canvas is one integer, so that the depth test is a minimum and moves all three fields at once:
millimetres along z << 16 | brightness << 8 | owner. Brightness is albedo times the cosine of incidence.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sensors.calibration import Calibration
from sensors.virtual.mesh import Floats, Mesh

type Canvas = NDArray[np.int32]
type Singles = NDArray[np.float32]
type Vector = tuple[float, float, float]
type Plane = tuple[np.float32, np.float32, np.float32]

DEPTH_SHIFT = 16
BRIGHTNESS_SHIFT = 8
BYTE = 255
FAR_MM = 32_000
NOTHING = FAR_MM << DEPTH_SHIFT
NEAR_M = 0.02
TILE_PX = 32
LARGE_PX = 64
GRID = 256


class _LensTables(NamedTuple):
    rays: Singles
    tiles: Singles
    """(tile rows, tile columns, 4): the least and greatest x, then y, of each tile's rays."""
    pixels: Singles
    """(GRID + 1, GRID + 1, 2): the column and row that see each ray on a grid; NaN well outside the field."""
    reach: float
    """The grid spans -reach to reach in x and y."""
    field: tuple[float, float, float, float]
    """As `tiles`, for the whole image."""
    focal_px: float


def blank(lens: Calibration) -> Canvas:
    return np.full((lens.height, lens.width), NOTHING, np.int32)


def owners(canvas: Canvas) -> NDArray[np.uint8]:
    return (canvas & BYTE).astype(np.uint8)


def draw(canvas: Canvas, lens: Calibration, mesh: Mesh, to_camera: Floats, owner: int = 0) -> None:
    """Draw a mesh whose vertices the (4, 4) matrix `to_camera` takes to the camera's frame."""
    tables = _lens_tables(lens)
    points = _project(mesh.vertices, to_camera, tables.pixels, tables.reach)
    _draw(
        canvas,
        points,
        mesh.faces,
        mesh.albedo,
        owner,
        tables.rays,
        tables.tiles,
        tables.field,
        tables.focal_px,
    )


@lru_cache(maxsize=16)
def _lens_tables(lens: Calibration) -> _LensTables:
    def by_tile(reduce: np.ufunc, image: Singles) -> Singles:
        rows = reduce.reduceat(image, np.arange(0, lens.height, TILE_PX), axis=0)
        tiles: Singles = reduce.reduceat(rows, np.arange(0, lens.width, TILE_PX), axis=1)
        return tiles

    rays = np.where(lens.valid, lens.rays, np.float32(np.nan))  # NaN lies inside no triangle
    tiles = np.stack([by_tile(reduce, image) for image in rays for reduce in (np.fmin, np.fmax)], axis=-1)
    left, right, top, bottom = (float(end(image)) for image in rays for end in (np.nanmin, np.nanmax))
    reach = 1.1 * float(np.nanmax(np.hypot(*rays)))
    x, y = np.meshgrid(*[np.linspace(-reach, reach, GRID + 1)] * 2)
    pixels = np.stack(lens.project(x, y), axis=-1).astype(np.float32)
    pixels[np.hypot(x, y) > reach] = np.nan  # a lens model folds back on itself out there
    return _LensTables(rays, tiles, pixels, reach, (left, right, top, bottom), float(lens.fx))


@njit(cache=True, nogil=True, error_model="numpy")
def _project(vertices: Singles, to_camera: Floats, pixels: Singles, reach: float) -> Singles:
    """(vertices, 5): x, y, z in the camera's frame, then column and row, or NaN for those out of sight."""
    points = np.empty((len(vertices), 5), np.float32)
    for index in range(len(vertices)):
        for axis in range(3):
            points[index, axis] = (
                to_camera[axis, 0] * vertices[index, 0]
                + to_camera[axis, 1] * vertices[index, 1]
                + to_camera[axis, 2] * vertices[index, 2]
                + to_camera[axis, 3]
            )
        scale = GRID / (2 * reach * points[index, 2])
        across, down = points[index, 0] * scale + GRID / 2, points[index, 1] * scale + GRID / 2
        points[index, 3] = points[index, 4] = np.nan
        if points[index, 2] > NEAR_M and 0 <= across < GRID and 0 <= down < GRID:
            i, j = int(down), int(across)
            for axis in range(2):
                above = pixels[i, j, axis] + (across - j) * (pixels[i, j + 1, axis] - pixels[i, j, axis])
                below = pixels[i + 1, j, axis] + (across - j) * (
                    pixels[i + 1, j + 1, axis] - pixels[i + 1, j, axis]
                )
                points[index, 3 + axis] = above + (down - i) * (below - above)
    return points


@njit(cache=True, nogil=True)
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True, nogil=True)
def _plane(normal: Vector, scale: float) -> Plane:
    return np.float32(normal[0] * scale), np.float32(normal[1] * scale), np.float32(normal[2] * scale)


@njit(cache=True, nogil=True)
def _reaches(edge: Plane, box: tuple[float, float, float, float]) -> bool:
    """Whether any ray in a box lies on the inner side of an edge."""
    return bool(
        max(edge[0] * box[0], edge[0] * box[1]) + max(edge[1] * box[2], edge[1] * box[3]) + edge[2] >= 0
    )


@njit(cache=True, nogil=True)
def _beyond(a: Vector, b: Vector, c: Vector, box: tuple[float, float, float, float]) -> bool:
    """Whether a triangle lies wholly to one side of a box of rays."""
    return (
        max(a[0] - box[0] * a[2], b[0] - box[0] * b[2], c[0] - box[0] * c[2]) < 0
        or min(a[0] - box[1] * a[2], b[0] - box[1] * b[2], c[0] - box[1] * c[2]) > 0
        or max(a[1] - box[2] * a[2], b[1] - box[2] * b[2], c[1] - box[2] * c[2]) < 0
        or min(a[1] - box[3] * a[2], b[1] - box[3] * b[2], c[1] - box[3] * c[2]) > 0
    )


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _fill(
    canvas: Canvas,
    rays: Singles,
    box: tuple[int, int, int, int],
    planes: tuple[Plane, Plane, Plane, Plane],
    shine: np.float32,
    owner: int,
) -> None:
    """The pixels of a box that lie inside three edges. The fourth plane gives 1 / millimetres."""
    first, second, third, surface = planes
    zero = np.float32(0)
    for row in range(np.uint64(box[2]), np.uint64(box[3])):  # unsigned, or the loop is not vectorised
        for column in range(np.uint64(box[0]), np.uint64(box[1])):
            x, y = rays[0, row, column], rays[1, row, column]
            inside = (
                (first[0] * x + first[1] * y + first[2] >= zero)
                & (second[0] * x + second[1] * y + second[2] >= zero)
                & (third[0] * x + third[1] * y + third[2] >= zero)
            )
            nearness = max(surface[0] * x + surface[1] * y + surface[2], np.float32(1 / FAR_MM))
            depth_mm = np.int32(np.float32(1) / nearness + np.float32(0.5))
            brightness = np.int32(min(shine * nearness, np.float32(BYTE)))
            pixel = np.int32(depth_mm << DEPTH_SHIFT | brightness << BRIGHTNESS_SHIFT | owner)
            canvas[row, column] = min(canvas[row, column], pixel if inside else np.int32(NOTHING))


@njit(cache=True, nogil=True, error_model="numpy")
def _draw(
    canvas: Canvas,
    points: Singles,
    faces: NDArray[np.int32],
    albedo: Singles,
    owner: int,
    rays: Singles,
    tiles: Singles,
    field: tuple[float, float, float, float],
    focal_px: float,
) -> None:
    height, width = canvas.shape
    for face in range(len(faces)):
        i, j, k = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        # In double precision two faces get exactly opposite planes for the edge they share: no cracks.
        a = np.float64(points[i, 0]), np.float64(points[i, 1]), np.float64(points[i, 2])
        b = np.float64(points[j, 0]), np.float64(points[j, 1]), np.float64(points[j, 2])
        c = np.float64(points[k, 0]), np.float64(points[k, 1]), np.float64(points[k, 2])
        normal = cross((b[0] - a[0], b[1] - a[1], b[2] - a[2]), (c[0] - a[0], c[1] - a[1], c[2] - a[2]))
        offset = normal[0] * a[0] + normal[1] * a[1] + normal[2] * a[2]
        if not offset < 0 or _beyond(a, b, c, field):
            continue
        edges = _plane(cross(b, a), 1.0), _plane(cross(c, b), 1.0), _plane(cross(a, c), 1.0)
        planes = edges[0], edges[1], edges[2], _plane(normal, 0.001 / offset)
        distance_mm = -1000 * offset / np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2)
        shine = np.float32(BYTE * albedo[face] * distance_mm)

        left, right = (
            min(points[i, 3], points[j, 3], points[k, 3]),
            max(points[i, 3], points[j, 3], points[k, 3]),
        )
        top, bottom = (
            min(points[i, 4], points[j, 4], points[k, 4]),
            max(points[i, 4], points[j, 4], points[k, 4]),
        )
        size = max(right - left, bottom - top)
        if size < LARGE_PX and not np.isnan(points[i, 3] + points[j, 3] + points[k, 3]):
            bow = 0.05 + size * size / (3 * focal_px)  # how far the lens may bend an edge out of the box
            left, right = max(int(np.ceil(left - bow)), 0), min(max(int(right + bow + 1), 0), width)
            top, bottom = max(int(np.ceil(top - bow)), 0), min(max(int(bottom + bow + 1), 0), height)
            _fill(canvas, rays, (int(left), int(right), int(top), int(bottom)), planes, shine, owner)
            continue
        for row in range(tiles.shape[0]):
            for column in range(tiles.shape[1]):
                box = (
                    tiles[row, column, 0],
                    tiles[row, column, 1],
                    tiles[row, column, 2],
                    tiles[row, column, 3],
                )
                if _reaches(edges[0], box) and _reaches(edges[1], box) and _reaches(edges[2], box):
                    x, y = column * TILE_PX, row * TILE_PX
                    tile = x, min(x + TILE_PX, width), y, min(y + TILE_PX, height)
                    _fill(canvas, rays, tile, planes, shine, owner)
