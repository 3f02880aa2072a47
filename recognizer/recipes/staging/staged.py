"""A montage of real depth, placed in a virtual room and seen through another camera."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognizer.recipes.staging.montage import Montage, edit
from recognizer.recipes.staging.programmes import trials
from recognizer.recipes.staging.settings import Setting
from recognizer.recipes.staging.styles import Turn
from recognizer.sessions.importers.research import CALIBRATION
from recognizer.sessions.labels import Span
from recognizer.training.mirror import mirror_images
from sensors.frame import Frame
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.cutout import surface
from sensors.virtual.mesh import Floats, Mesh, Placement
from sensors.virtual.room.layout import Spot
from sensors.virtual.stage import Stage
from sensors.wanted import Wanted, every_frame

MIRROR = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class Filmed:
    """A montage as a performer on the stage. It starts again when it ends."""

    montage: Montage
    placement: Placement
    mirrored: bool

    def mesh_at(self, time_s: float) -> tuple[Mesh, Floats]:
        clip, frame, shift = self.montage.at(time_s % self.montage.duration_s)
        top, left, crop = clip.crop(frame)
        depth_mm = np.zeros((CALIBRATION.height, CALIBRATION.width), np.uint16)
        depth_mm[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
        standing = self.montage.footage.upright.copy()
        standing[:3, 3] += standing[:3, :3] @ shift
        if self.mirrored:  # in the image: a mirroring matrix would turn every face inside out
            depth_mm, standing = depth_mm[:, ::-1], MIRROR @ standing @ MIRROR
        return surface(depth_mm, CALIBRATION), self.placement.matrix() @ standing


@dataclass(frozen=True, eq=False)
class StagedTake:
    name: str
    montage: Montage
    setting: Setting
    seed: int
    """Chooses the room, the noise and the bystander."""

    @property
    def identity(self) -> str:
        return f"{self.setting} {self.seed} {self.montage.fingerprint}"

    @property
    def spans(self) -> Sequence[Span]:
        x, z, _ = self.setting.placement
        images = mirror_images(GESTURES) if self.setting.mirrored else {}
        return [
            replace(span, label=images.get(span.label, span.label), x=x, z=z) for span in self.montage.spans
        ]

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        return self.stage().frames(wanted)

    def stage(self) -> Stage:
        performers = [Filmed(self.montage, self.setting.placement, self.setting.mirrored)]
        spots = [Spot(self.setting.placement, desk=self.setting.desk)]
        if self.setting.bystander:
            performers.append(self._bystander())
            spots.append(Spot(performers[1].placement, radius_m=0.45))
        return self.setting.furnished(performers, spots, self.seed, self.montage.duration_s)

    def _bystander(self) -> Filmed:
        """The performer's double, who waits beside them towards the axis and at times walks on the spot."""
        rng, footage = np.random.default_rng(self.seed), self.montage.footage
        waiting = edit(footage, [Turn(clip) for clip in trials(footage, ["walk"], 4)], rng, pause_s=(2, 8))
        return Filmed(waiting, self.setting.beside(rng), mirrored=True)
