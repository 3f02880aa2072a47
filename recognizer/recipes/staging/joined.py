"""A montage as the research camera saw it: the same pixels, no room."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.recipes.staging.footage import Clip, Depth
from recognizer.recipes.staging.montage import Montage
from recognizer.sessions.importers.research import CALIBRATION
from recognizer.sessions.labels import Span
from sensors.calibration import Floats
from sensors.frame import Frame
from sensors.wanted import Wanted, every_frame


@dataclass(frozen=True, eq=False)
class JoinedTake:
    name: str
    montage: Montage
    fps: float = 15.0

    @property
    def identity(self) -> str:
        return f"{self.name} {self.fps} {self.montage.fingerprint}"

    @property
    def spans(self) -> Sequence[Span]:
        return self.montage.spans

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        for index in range(math.ceil(self.montage.duration_s * self.fps)):
            if wanted(timestamp_us := round(index * 1e6 / self.fps)):
                yield Frame(_moved(*self.montage.at(index / self.fps)), timestamp_us, CALIBRATION)


def _moved(clip: Clip, frame: int, shift: Floats) -> Depth:
    """The frame with its person moved by `shift`, treating them as flat: it is a few centimetres, mostly."""
    lens = CALIBRATION
    top, left, crop = clip.crop(frame)
    old_z = clip.torso[frame, 2]
    new_z = old_z + shift[2]
    rows = ((np.arange(lens.height) - lens.cy) * new_z - shift[1] * lens.fy) / old_z + lens.cy - top
    columns = ((np.arange(lens.width) - lens.cx) * new_z - shift[0] * lens.fx) / old_z + lens.cx - left
    rows, columns = np.rint(rows).astype(int), np.rint(columns).astype(int)
    in_rows, in_columns = (rows >= 0) & (rows < crop.shape[0]), (columns >= 0) & (columns < crop.shape[1])
    picked = crop[np.ix_(rows[in_rows], columns[in_columns])]
    depth_mm = np.zeros((lens.height, lens.width), np.uint16)
    depth_mm[np.ix_(in_rows, in_columns)] = np.maximum(picked + np.rint(shift[2] * 1000), 0) * (picked > 0)
    return depth_mm
