"""A rendered body in a virtual room, or the room alone, as a take."""

import hashlib
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.recipes.staging.settings import Setting
from recognizer.sessions.labels import Span
from sensors.frame import Frame
from sensors.virtual.acting.rig import seat_height_m
from sensors.virtual.acting.routines import everyday_routine
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Held, random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.motion import Joint, Motion
from sensors.virtual.room.layout import Spot
from sensors.virtual.stage import Stage
from sensors.wanted import Wanted, every_frame

PATH_STEP_M = 0.5


@dataclass(frozen=True, eq=False)
class ScriptedTake:
    """The motion's acts are the spans. It is played as it is: the setting's `mirrored` plays no part."""

    name: str
    motion: Motion
    setting: Setting
    seed: int
    """Chooses the body, the room, the noise and the bystander."""
    seated: bool = False
    held: Held | None = None
    person: str = "rendered"

    @property
    def identity(self) -> str:
        joints = hashlib.sha256(self.motion.joints.tobytes()).hexdigest()
        return f"{self.setting} {self.seed} {self.seated} {self.held} {joints}"

    @property
    def spans(self) -> Sequence[Span]:
        return [Span(*act, self.person, *self._place_at(act.start_s)[:2]) for act in self.motion.acts]

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        return self.stage().frames(wanted)

    def stage(self) -> Stage:
        motion, setting, rng = self.motion, self.setting, np.random.default_rng(self.seed)
        actors = [Actor(random_figure(rng, motion.height_m, self.held), motion, setting.placement)]
        seat_m = seat_height_m(motion.pose_at(0), motion.height_m) if self.seated else None
        spots = [Spot(setting.placement, seat_m=seat_m, desk=setting.desk)]
        path = np.unique(np.rint(motion.joints[:, Joint.PELVIS, ::2] / PATH_STEP_M), axis=0) * PATH_STEP_M
        spots += [Spot(setting.placement.moved(x, z), radius_m=0.6) for x, z in path.tolist() if x or z]
        if setting.bystander:
            waiting = everyday_routine(rng, motion.duration_s)
            actors.append(Actor(random_figure(rng, waiting.height_m), waiting, setting.beside(rng)))
            spots.append(Spot(actors[1].placement, radius_m=0.45))
        return setting.furnished(actors, spots, self.seed, motion.duration_s)

    def _place_at(self, time_s: float) -> Placement:
        x, _, z = self.motion.pose_at(time_s).joints[Joint.PELVIS].tolist()
        return self.setting.placement.moved(x, z)


@dataclass(frozen=True)
class EmptyTake:
    name: str
    setting: Setting
    seed: int
    duration_s: float
    spans: Sequence[Span] = ()

    @property
    def identity(self) -> str:
        return repr(self)

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        return self.setting.furnished([], [], self.seed, self.duration_s).frames(wanted)
