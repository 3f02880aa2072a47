"""A figure that performs a motion somewhere on the stage."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sensors.virtual.body.bones import bone_frames
from sensors.virtual.body.figure import Figure
from sensors.virtual.body.skin import Skin, make_skin
from sensors.virtual.mesh import Floats, Mesh, Placement
from sensors.virtual.motion import Pose
from sensors.virtual.raster import Singles

GRIPS = {"phone": 0.22, "cup": 0.42}


class Moving(Protocol):
    def pose_at(self, time_s: float) -> Pose: ...


@dataclass(frozen=True, eq=False)
class Actor:
    figure: Figure
    motion: Moving
    placement: Placement = field(default_factory=Placement)

    def mesh_at(self, time_s: float) -> tuple[Mesh, Floats]:
        joints, palms, curls = (
            np.array(track, np.float32, order="C") for track in self.motion.pose_at(time_s)
        )
        if self.figure.held:
            curls[0 if self.figure.held_left else 1] = GRIPS[self.figure.held]
        skin = self._skin
        vertices = _stretch(skin.bones, skin.offsets, bone_frames(joints, palms, curls, self.figure.scale))
        return Mesh(vertices, skin.faces, skin.albedo), self.placement.matrix()

    @cached_property
    def _skin(self) -> Skin:
        return make_skin(self.figure)


@njit(cache=True, nogil=True)
def _stretch(bones: NDArray[np.int32], offsets: Singles, frames: Singles) -> Singles:
    vertices = np.empty((len(bones), 3), np.float32)
    for vertex in range(len(bones)):
        bone = np.uint32(bones[vertex])
        for axis in range(3):
            position = frames[bone, 0, axis]
            for term in range(4):
                position += offsets[vertex, term] * frames[bone, 1 + term, axis]
            vertices[vertex, axis] = position
    return vertices
