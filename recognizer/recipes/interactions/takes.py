"""Rendered people as a take, and where the camera stands for two of them."""

import hashlib
import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognizer.recipes.staging.settings import NARROW, TRAINING_LENSES, WIDE, Setting
from recognizer.sessions.labels import Span
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.virtual.acting.duets import moved
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Held, random_figure
from sensors.virtual.lenses import KINECT_1, KINECT_2
from sensors.virtual.motion import Joint, Motion
from sensors.virtual.noise import random_noise
from sensors.virtual.room.layout import Spot
from sensors.virtual.stage import Stage
from sensors.wanted import Wanted, every_frame

LENSES = dict.fromkeys(TRAINING_LENSES, 0.08) | {KINECT_2: 0.42, NARROW: 0.3, WIDE: 0.12}
DISTANCE_M = (2.0, 4.5)
FPS = 10.0
"""The interaction network's rate. It would skip the other frames of a camera at 30 a second."""
PATH_STEP_M = 0.4
IN_VIEW_SHARE = 0.97
MAX_TRIES = 300
HELD: tuple[Held | None, ...] = ("cup", "phone", *[None] * 14)


@dataclass(frozen=True, eq=False)
class RenderedTake:
    """The first motion's acts are the spans."""

    name: str
    motions: Sequence[Motion]
    setting: Setting
    seed: int
    """Chooses the bodies, the room and the noise."""
    furnished: bool = True
    """Otherwise there is no room at all, as in a set whose background was removed."""

    @property
    def identity(self) -> str:
        joints = hashlib.sha256(b"".join(motion.joints.tobytes() for motion in self.motions)).hexdigest()
        return f"{self.setting} {self.seed} {self.furnished} {joints}"

    @property
    def spans(self) -> Sequence[Span]:
        return [Span(*act, "rendered") for act in self.motions[0].acts]

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        return self.stage().frames(wanted)

    def stage(self) -> Stage:
        setting, rng, duration_s = self.setting, np.random.default_rng(self.seed), self.motions[0].duration_s
        actors = [
            Actor(
                random_figure(rng, motion.height_m, HELD[rng.integers(len(HELD))]), motion, setting.placement
            )
            for motion in self.motions
        ]
        if not self.furnished:
            camera, noise = setting.camera, setting.noise
            return Stage(setting.lens, camera, None, actors, noise, setting.fps, self.seed, duration_s)
        paths = np.concatenate([motion.joints[:, Joint.PELVIS, ::2] for motion in self.motions])
        radius_m, hidden_below_m = rng.uniform(0.45, 1.0), rng.uniform(0.3, 0.8) * (rng.random() < 0.2)
        spots = [
            Spot(setting.placement.moved(x, z), radius_m, hidden_below_m=hidden_below_m)
            for x, z in (np.unique(np.rint(paths / PATH_STEP_M), axis=0) * PATH_STEP_M).tolist()
        ]
        return setting.furnished(actors, spots, self.seed, duration_s)


def filmed(
    name: str,
    motions: Sequence[Motion],
    rng: np.random.Generator,
    max_turn_deg: float,
    lens: Calibration | None = None,
) -> RenderedTake:
    """People who stand along x, seen from either side and up to `max_turn_deg` off side-on.

    The camera is one that keeps their heads and hips in view, or else the one that came nearest to it.
    """
    trunks = np.concatenate([motion.joints[::8, [Joint.HEAD, Joint.PELVIS]] for motion in motions]).reshape(
        -1, 3
    )
    middle = (trunks.min(axis=0) + trunks.max(axis=0)) / 2 * [1, 0, 1]
    lens = lens or list(LENSES)[rng.choice(len(LENSES), p=list(LENSES.values()))]
    turn_deg = rng.uniform(-1, 1) * max_turn_deg + rng.choice([0, 180])
    tried: list[tuple[float, Setting]] = []
    while len(tried) < MAX_TRIES and not (tried and tried[-1][0] >= IN_VIEW_SHARE):
        setting = _random_setting(rng, lens, turn_deg)
        tried.append((_share_in_view(trunks - middle, setting), setting))
    centred = [moved(motion, middle[::2], np.zeros(2)) for motion in motions]
    return RenderedTake(name, centred, max(tried, key=lambda one: one[0])[1], int(rng.integers(2**31)))


def _random_setting(rng: np.random.Generator, lens: Calibration, turn_deg: float) -> Setting:
    distance_m, height_m = rng.uniform(*DISTANCE_M), rng.triangular(0.5, 1.2, 2.6)
    noise = random_noise(rng, structured_light=lens is KINECT_1)
    return Setting(
        distance_m,
        height_m,
        tilt_deg=math.degrees(math.atan2(height_m - 1.05, distance_m)) + rng.normal(0, 6),
        roll_deg=rng.normal(0, 1.5),
        bearing_deg=rng.triangular(-18, 0, 18),
        turn_deg=turn_deg,
        lens=lens,
        fps=FPS,
        noise=replace(noise, far_m=max(noise.far_m, distance_m + 1.5)),
    )


def _share_in_view(points: np.ndarray, setting: Setting) -> float:
    matrix, lens = setting.camera.matrix() @ setting.placement.matrix(), setting.lens
    x, y, z = (points @ matrix[:3, :3].T + matrix[:3, 3]).T
    column, row = lens.project(x / z, y / z)
    # An Azure Kinect lights no corners.
    power = 2 if lens.azure_mode else 8
    off_centre = np.abs(2 * column / lens.width - 1) ** power + np.abs(2 * row / lens.height - 1) ** power
    return float(np.mean((off_centre < 0.88**power) & (z > 1.2) & (z < DISTANCE_M[1] + 0.6)))
