"""One depth image, as every source delivers it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sensors.calibration import Calibration


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """An unmirrored depth image: a person facing the camera has their right hand on its left."""

    depth_mm: NDArray[np.uint16]
    """(height, width), C order, along the camera's z axis; 0 where there is no reading."""
    timestamp_us: int
    """Device time. Only differences mean anything."""
    calibration: Calibration
    gravity: tuple[float, float, float] | None = None
    """Unit vector pointing down, in the camera's frame, when the camera has an accelerometer."""

    def __post_init__(self) -> None:
        expected = self.calibration.height, self.calibration.width
        if self.depth_mm.shape != expected or self.depth_mm.dtype != np.uint16:
            raise ValueError(
                f"Depth must be uint16 {expected}, not {self.depth_mm.dtype} {self.depth_mm.shape}"
            )
        object.__setattr__(self, "depth_mm", np.ascontiguousarray(self.depth_mm))
        self.depth_mm.flags.writeable = False

    def cloud(self) -> NDArray[np.float32]:
        """Every reading as (points, 3) metres in the camera's frame: x right, y down, z forward."""
        seen = (self.depth_mm > 0) & self.calibration.valid
        z = self.depth_mm[seen] * np.float32(0.001)
        ray_x, ray_y = self.calibration.rays
        return np.stack([ray_x[seen] * z, ray_y[seen] * z, z], axis=1)
