"""Finds the people in a stream of frames."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from models.relief import BODY, REACH_M
from recognizer.scene.leveller import Leveller
from recognizer.scene.outline import Outline
from recognizer.scene.patch import cut
from recognizer.scene.scene import Person, Scene
from recognizer.scene.sight import sight_of
from recognizer.scene.zones import Zone
from sensors.frame import Frame

UPDATE_HZ = 15
MAX_WATCHED = 4


class PeopleFinder:
    """Takes what stands free of the floor and the farthest surfaces for one person."""

    def __init__(self, zones: Iterable[Zone] = ()) -> None:
        self.zones = tuple(zones)
        self._leveller = Leveller()
        self._empty_mm: np.ndarray | None = None
        self._capture = False

    def capture_empty_room(self) -> None:
        self._capture = True

    def forget_empty_room(self) -> None:
        self._empty_mm = None

    def update(self, frame: Frame) -> Scene:
        sight, time_s = sight_of(frame), frame.timestamp_us / 1e6
        self._leveller.look(sight, frame.gravity, time_s)
        level = self._leveller.level
        if self._capture:
            self._empty_mm, self._capture = frame.depth_mm, False
        step = max(1, frame.calibration.width // 150)
        z = frame.depth_mm[::step, ::step] * 0.001
        cloud = np.stack([*(frame.calibration.rays[:, ::step, ::step] * z), z], axis=-1)
        free = z > 0
        if self._empty_mm is not None:
            free &= np.abs(self._empty_mm[::step, ::step] * 0.001 - z) > 0.1
        if level.floor_y is not None:
            free &= cloud @ level.down < level.floor_y - 0.1
        in_room = not self._leveller.needs_bodies
        if in_room:
            free &= ndimage.maximum_filter(z, 3) - z < 0.15
            blobs, _ = ndimage.label(free)
            found = [cloud[box][blobs[box] == n + 1] for n, box in enumerate(ndimage.find_objects(blobs))]
            found = [
                b
                for b in found
                if len(b) > 100 and 0.25 < np.ptp(b[:, 0]) < 1.8 and 0.7 < np.ptp(b[:, 1]) < 2.3
            ]
            body = min(found, key=lambda b: abs(np.median(b[:, 0])), default=cloud[0, :0])
        else:
            body = cloud[free]
        if len(body) < 30:
            return Scene(level, (), {})
        anchor = np.median(body, axis=0) - 0.45 * level.down
        relief = cut(sight, anchor[None], level.down, BODY)[0]
        cells = np.abs(relief) < (0.6 if in_room else REACH_M - 0.01)
        outline = Outline.around(anchor, level.down, relief, cells)
        if not in_room:
            self._leveller.follow_body(outline.points(sight, level, BODY.pitch_m), time_s)
            level = self._leveller.level
        x, y, z = np.median(body @ level.rotation.T, axis=0).tolist()
        zone = next((zone.name for zone in self.zones if zone.contains(x, z)), None)
        return Scene(level, (Person(1, (x, y, z), zone, zone is not None or not self.zones),), {1: outline})
