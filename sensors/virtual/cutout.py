"""A real person's depth, cut out of its background, as a mesh for the stage."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sensors.calibration import Calibration
from sensors.virtual.mesh import Mesh
from sensors.virtual.raster import Singles

type Depth = NDArray[np.uint16]

JUMP_MM = 80
UNDERLAP_PX = 12
SHADOW_PX = 4
MARGIN_PX = SHADOW_PX + 1
ALBEDO = 1.0  # the recording already has its own holes


def surface(depth_mm: Depth, lens: Calibration) -> Mesh:
    """A depth image as a mesh in its camera's frame: a small square a pixel, torn apart at depth edges.

    Only the side that the real camera saw exists, so turn it by no more than about 30 degrees.
    """
    if depth_mm.shape != (lens.height, lens.width):
        raise ValueError(f"A {depth_mm.shape} image does not fit a {lens.width}x{lens.height} lens.")
    layers = np.zeros((2, lens.height + 2 * MARGIN_PX, lens.width + 2 * MARGIN_PX), np.int32)
    layers[0, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX] = depth_mm * lens.valid
    _underlap(layers.reshape(2, -1), np.flatnonzero(layers[0] > 0), layers.shape[2])
    pixels = np.flatnonzero(layers.any(axis=0))
    vertices, faces = _squares(layers.reshape(2, -1), pixels, lens.rays, 0.5 / lens.fx, 0.5 / lens.fy)
    return Mesh(vertices, faces, np.full(len(faces), ALBEDO, np.float32))


@njit(cache=True, nogil=True)
def _underlap(layers: NDArray[np.int32], pixels: NDArray[np.intp], stride: int) -> None:
    """Continue the chest across an arm's shadow and a little way behind the arm, in the second layer.

    From a new viewpoint the arm moves aside, and the room would show through the gap.
    """
    front, back = layers[0], layers[1]
    for pixel in pixels:
        for step in (-1, 1, -stride, stride):
            shadow = 0
            while shadow < SHADOW_PX and front[pixel + step * (shadow + 1)] == 0:
                shadow += 1
            for distance in range(1, UNDERLAP_PX + 1):
                if not 0 < front[pixel + step * max(distance, shadow + 1)] < front[pixel] - JUMP_MM:
                    break
                covered = pixel + step * distance
                back[covered] = max(back[covered], front[pixel])


@njit(cache=True, nogil=True, error_model="numpy")
def _squares(
    layers: NDArray[np.int32], pixels: NDArray[np.intp], rays: Singles, half_x: float, half_y: float
) -> tuple[Singles, NDArray[np.int32]]:
    stride = rays.shape[2] + 2 * MARGIN_PX
    vertices = np.empty((8 * len(pixels), 3), np.float32)
    faces = np.empty((4 * len(pixels), 3), np.int32)
    latest = np.zeros(layers.shape[1], np.int32)  # 1 + the vertex last made at each corner
    corners = np.empty(4, np.int32)
    vertex_count = face_count = 0
    for layer in range(2):
        for pixel in pixels:
            own_mm = layers[layer, pixel]
            if own_mm == 0:
                continue
            row, column = pixel // stride - MARGIN_PX, pixel % stride - MARGIN_PX
            for which in range(4):
                down, right = which // 2, which % 2
                corner = pixel + down * stride + right
                shared = latest[corner] - 1
                if shared >= 0 and abs(1000 * vertices[shared, 2] - own_mm) <= JUMP_MM * 0.75:
                    corners[which] = shared
                    continue
                total = count = 0
                for near in (corner - stride - 1, corner - stride, corner - 1, corner):
                    if layers[layer, near] > 0 and abs(layers[layer, near] - own_mm) <= JUMP_MM:
                        total += layers[layer, near]
                        count += 1
                z = 0.001 * total / count
                vertices[vertex_count, 0] = z * (rays[0, row, column] + (2 * right - 1) * half_x)
                vertices[vertex_count, 1] = z * (rays[1, row, column] + (2 * down - 1) * half_y)
                vertices[vertex_count, 2] = z
                corners[which] = vertex_count
                vertex_count += 1
                latest[corner] = vertex_count
            for first, second, third in ((0, 2, 1), (1, 2, 3)):
                faces[face_count, 0] = corners[first]
                faces[face_count, 1] = corners[second]
                faces[face_count, 2] = corners[third]
                face_count += 1
    return vertices[:vertex_count], faces[:face_count]
