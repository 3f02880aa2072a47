"""From the SOURCE that a user names to the thing that delivers its frames."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sensors.azure_calibration import DEPTH_MODES
from sensors.devices.azure import AzureKinect
from sensors.devices.camera import Camera
from sensors.devices.kinect1 import Kinect1
from sensors.devices.kinect2_libfreenect2 import Kinect2Libfreenect2
from sensors.devices.kinect2_windows import Kinect2Windows
from sensors.errors import SourceError
from sensors.mkv.reader import Recording
from sensors.source import Source

CAMERAS: tuple[type[Camera], ...] = (
    AzureKinect,
    Kinect2Windows if sys.platform == "win32" else Kinect2Libfreenect2,
    Kinect1,
)
VIRTUAL = "virtual"
CHOICES = "Name a .mkv file, azure[:N], kinect1, kinect2 or virtual[:SCENE]."


class SensorEntry(NamedTuple):
    spec: str
    """What to pass to `open_source`."""
    name: str
    modes: tuple[str, ...]
    """The default comes first. Empty if there is no choice."""


def list_sensors() -> list[SensorEntry]:
    """The cameras that are plugged in and have a driver, then the virtual scenes. May take seconds."""
    from sensors.virtual.scenes import SCENES

    entries = []
    for camera in CAMERAS:
        with suppress(SourceError):
            count = camera.count()
            if count:
                entries.append(SensorEntry(camera.kind, camera.title, camera.modes))
            for number in range(1, count if camera.numbered else 1):
                entries.append(
                    SensorEntry(f"{camera.kind}:{number}", f"{camera.title} {number}", camera.modes)
                )
    scenes = (
        SensorEntry(f"{VIRTUAL}:{name}", f"Virtual Kinect: {name}", tuple(DEPTH_MODES)) for name in SCENES
    )
    return [*entries, *scenes]


def open_source(spec: str, mode: str | None = None) -> Source:
    """A camera need not be plugged in yet: its `frames` says what is wrong, and can be tried again."""
    kind, _, detail = spec.partition(":")
    if kind == VIRTUAL:
        from sensors.virtual.scenes import open_scene

        modes = tuple(DEPTH_MODES)
        scene, _, seed = detail.partition(":")
        if not re.fullmatch("[0-9]{0,6}", seed):
            raise SourceError(f"There is no source called {spec}. A seed is a number: virtual:custom:2.")
        mode = _checked_mode(mode, modes, "The virtual Kinect") or modes[0]
        return open_scene(scene or "gestures", mode, seed=int(seed or 0))
    for camera in CAMERAS:
        if kind == camera.kind:
            if detail and not (camera.numbered and re.fullmatch("[0-9]{1,2}", detail)):
                raise SourceError(f"There is no source called {spec}. {CHOICES}")
            return camera(int(detail or 0), _checked_mode(mode, camera.modes, f"The {camera.title}"))
    if not spec or not (Path(spec).suffix or Path(spec).exists()):
        raise SourceError(f"There is no file or sensor called {spec!r}. {CHOICES}")
    _checked_mode(mode, (), "A recording")
    return Recording(spec)


def _checked_mode(mode: str | None, modes: tuple[str, ...], subject: str) -> str | None:
    if not mode:
        return None
    if not modes:
        raise SourceError(f"{subject} has no modes to choose from. Leave the mode out.")
    if mode.upper() not in modes:
        raise SourceError(f"{subject} has no mode {mode}. Choose one of {', '.join(modes)}.")
    return mode.upper()
