"""A room, performers and a camera, put together as a source of depth frames."""

import itertools
import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.virtual import raster
from sensors.virtual.lenses import azure_lens
from sensors.virtual.mesh import Floats, Mesh, rotation
from sensors.virtual.noise import TIME_OF_FLIGHT, Noise, Sensor
from sensors.wanted import Wanted, every_frame


class Performer(Protocol):
    def mesh_at(self, time_s: float) -> tuple[Mesh, Floats]:
        """Their surface, and the (4, 4) matrix that takes it to the stage's frame."""


class Camera(NamedTuple):
    """Above the stage's origin. With no pan it looks along +z, so that x and z are its own room frame's."""

    height_m: float = 1.2
    tilt_rad: float = 0.0
    """Positive looks down."""
    roll_rad: float = 0.0
    pan_rad: float = 0.0
    """Positive looks towards +x."""

    def matrix(self) -> Floats:
        """(4, 4), from the stage's frame to the camera's."""
        matrix = np.eye(4)
        matrix[:3, :3] = rotation(2, self.roll_rad) @ rotation(0, self.tilt_rad) @ rotation(1, -self.pan_rad)
        matrix[:3, 3] = matrix[:3, 1] * self.height_m
        return matrix

    @property
    def gravity(self) -> tuple[float, float, float]:
        """The unit vector that points down, in the camera's frame."""
        x, y, z = self.matrix()[:3, 1].tolist()
        return x, y, z


class Truth(NamedTuple):
    frame: Frame
    owners: NDArray[np.uint8]
    """(height, width): 1 + the index of the performer read at each pixel; 0 for the room and for holes."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A Source whose frames depend only on their time, so they can be had in any order."""

    lens: Calibration = field(default_factory=azure_lens)
    camera: Camera = field(default_factory=Camera)
    room: Mesh | None = None
    performers: Sequence[Performer] = ()
    noise: Noise = TIME_OF_FLIGHT
    fps: float = 30.0
    seed: int = 0
    duration_s: float = math.inf
    accelerometer: bool = False
    """Whether frames carry `gravity`."""

    name = "Virtual Kinect"
    camera_id = "virtual"
    live = False

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        for index in itertools.count():
            if index / self.fps >= self.duration_s:
                return
            if wanted(round(index / self.fps * 1e6)):
                yield self.frame_at(index / self.fps)

    def frame_at(self, time_s: float) -> Frame:
        return self._render(time_s)[0]

    def truth_at(self, time_s: float) -> Truth:
        """The same frame as `frame_at`, with who owns each of its pixels."""
        frame, canvas = self._render(time_s)
        return Truth(frame, raster.owners(canvas) * (frame.depth_mm > 0))

    def _render(self, time_s: float) -> tuple[Frame, raster.Canvas]:
        canvas = self._empty_room.copy()
        for owner, performer in enumerate(self.performers, start=1):
            mesh, to_stage = performer.mesh_at(time_s)
            raster.draw(canvas, self.lens, mesh, self._to_camera @ to_stage, owner)
        timestamp_us = round(time_s * 1e6)
        depth_mm, canvas = self._sensor.read(canvas, timestamp_us)
        return Frame(depth_mm, timestamp_us, self.lens, self._gravity), canvas

    @cached_property
    def _to_camera(self) -> Floats:
        return self.camera.matrix()

    @cached_property
    def _gravity(self) -> tuple[float, float, float] | None:
        return self.camera.gravity if self.accelerometer else None

    @cached_property
    def _sensor(self) -> Sensor:
        return Sensor(self.lens, self.noise, self.seed)

    @cached_property
    def _empty_room(self) -> raster.Canvas:
        canvas = raster.blank(self.lens)
        if self.room is not None:
            raster.draw(canvas, self.lens, self.room, self._to_camera)
        return canvas
