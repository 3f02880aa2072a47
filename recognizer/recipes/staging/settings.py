"""Where the camera and the performer stand: named settings for the exam, random ones for training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sensors.calibration import Calibration
from sensors.virtual.lenses import KINECT_1, KINECT_2, azure_lens
from sensors.virtual.mesh import Placement
from sensors.virtual.noise import TIME_OF_FLIGHT, Noise, random_noise
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.stage import Camera, Performer, Stage

NARROW, WIDE = azure_lens("NFOV_UNBINNED"), azure_lens("WFOV_2X2BINNED")
TRAINING_LENSES = {NARROW: 0.42, WIDE: 0.25, azure_lens("NFOV_2X2BINNED"): 0.13, KINECT_1: 0.1, KINECT_2: 0.1}

# The space in which a tall person's hands gesture.
HANDS_LOW_M, HANDS_HIGH_M, HANDS_AHEAD_M, HANDS_ASIDE_M = 0.85, 2.05, 0.25, 0.7
BYSTANDER_ASIDE_M = (0.85, 1.2)
BYSTANDER_BEHIND_M = (0.1, 0.9)
MAX_VIEW_FROM_ABOVE_DEG = 33
"""Filmed from the front, a body has no top to its shoulders."""
CLEAR_PIXEL_M = 0.005
"""Where a pixel is no wider than this, a finger is three or more across."""


@dataclass(frozen=True)
class Setting:
    distance_m: float = 2.5
    """Along the floor, from the camera to the performer."""
    height_m: float = 1.2
    tilt_deg: float = 4.0
    """Positive looks down."""
    roll_deg: float = 0.0
    bearing_deg: float = 0.0
    """How far to the right of the camera's axis the performer stands."""
    turn_deg: float = 0.0
    """How far they are turned from facing the camera."""
    lens: Calibration = NARROW
    noise: Noise = TIME_OF_FLIGHT
    fps: float = 15.0
    accelerometer: bool = False
    bystander: bool = False
    desk: bool = False
    mirrored: bool = False
    """Gesture with the other hand."""

    @property
    def camera(self) -> Camera:
        return Camera(self.height_m, math.radians(self.tilt_deg), math.radians(self.roll_deg))

    @property
    def placement(self) -> Placement:
        bearing = math.radians(self.bearing_deg)
        x, z = self.distance_m * math.sin(bearing), self.distance_m * math.cos(bearing)
        return Placement(x, z, bearing + math.radians(self.turn_deg))

    @property
    def hands_in_view(self) -> bool:
        """Whether an installer would accept it: the top, the bottom and both sides of the gestures show."""
        chest_m = (HANDS_LOW_M + HANDS_HIGH_M) / 2
        sides = [(0, HANDS_HIGH_M), (0, HANDS_LOW_M), (-HANDS_ASIDE_M, chest_m), (HANDS_ASIDE_M, chest_m)]
        hands = np.array([(aside, -up, -HANDS_AHEAD_M, 1) for aside, up in sides]).T
        x, y, z, _ = self.camera.matrix() @ self.placement.matrix() @ hands
        column, row = self.lens.project(x / z, y / z)
        # Within the image's ellipse, since an Azure Kinect lights no corners.
        off_centre = np.hypot(2 * column / self.lens.width - 1, 2 * row / self.lens.height - 1)
        return bool(np.all((off_centre < 1) & (z > 0)))

    def beside(self, rng: np.random.Generator) -> Placement:
        """A bystander's place: a little behind the performer, on the side of the camera's axis."""
        side = -math.copysign(1, self.bearing_deg or rng.normal())
        x, z, _ = self.placement
        x, z = x + side * rng.uniform(*BYSTANDER_ASIDE_M), z + rng.uniform(*BYSTANDER_BEHIND_M)
        return Placement(x, z, math.atan2(x, z) + rng.uniform(-0.4, 0.4))

    def furnished(
        self, performers: Sequence[Performer], spots: Sequence[Spot], seed: int, duration_s: float
    ) -> Stage:
        """This camera in a random room that leaves the spots free."""
        room = random_room(seed, self.camera, spots)
        return Stage(
            self.lens,
            self.camera,
            room,
            performers,
            self.noise,
            self.fps,
            seed,
            duration_s,
            self.accelerometer,
        )


PLACEMENTS = {
    "2.5 m, narrow": Setting(),
    "2.5 m, 30 frames/s": Setting(fps=30),
    "2.5 m, wide": Setting(lens=WIDE),
    "1.2 m, wide": Setting(1.2, 1.3, 0, lens=WIDE),
    "1.6 m, legs out of view": Setting(1.6, 1.45, 0),
    "3.5 m": Setting(3.5),
    "camera at 0.7 m, 12 degrees up": Setting(2.2, 0.7, -12),
    "camera at 2.2 m, 25 degrees down": Setting(2.3, 2.2, 25),
    "off-centre": Setting(2.6, bearing_deg=18, turn_deg=-9),
    "bystander": Setting(bystander=True),
}
VARIATIONS = {
    "other hand": Setting(mirrored=True),
    "turned 30 degrees": Setting(turn_deg=30),
    "behind a desk": Setting(2.0, 1.4, 5, desk=True),
}


def random_setting(rng: np.random.Generator) -> Setting:
    """Any installation that shows the hands."""
    lenses = list(TRAINING_LENSES)
    while True:
        lens = lenses[rng.choice(len(lenses), p=list(TRAINING_LENSES.values()))]
        distance_m, height_m = rng.uniform(1.1, 3.7), rng.uniform(0.6, 2.3)
        to_chest_deg = math.degrees(math.atan2(height_m - 1.25, distance_m))
        for _ in range(8):  # try to aim it before giving up, or near settings would be rare
            setting = Setting(
                distance_m,
                height_m,
                tilt_deg=to_chest_deg + rng.normal(0, 8),
                roll_deg=rng.normal(0, 1.5),
                bearing_deg=rng.triangular(-1, 0, 1) * (40 if lens is WIDE else 25),
                turn_deg=rng.triangular(-42, 0, 42),
                lens=lens,
                noise=random_noise(rng, structured_light=lens is KINECT_1),
                accelerometer=lens.azure_mode is not None and rng.random() < 0.3,
                bystander=rng.random() < 0.15,
                desk=rng.random() < 0.15,
                mirrored=rng.random() < 0.5,
            )
            if setting.hands_in_view and to_chest_deg < MAX_VIEW_FROM_ABOVE_DEG:
                return setting


def close_setting(rng: np.random.Generator) -> Setting:
    """Any installation that shows the fingers."""
    while True:
        setting = random_setting(rng)
        if setting.distance_m / setting.lens.fx <= CLEAR_PIXEL_M:
            return setting
