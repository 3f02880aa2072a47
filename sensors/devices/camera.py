"""What all live cameras share: an optional binding, and naming the likely cause of a failure."""

import importlib
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from types import ModuleType
from typing import ClassVar

from sensors.devices.usb import find_usb, udev_command
from sensors.errors import SourceError
from sensors.frame import Frame

FIRST_FRAME_S = 10.0
STALL_S = 2.0
POLL_MS = 250


class Camera(ABC):
    """A live Source. Making one needs no device: it is opened anew by each call of `frames`."""

    kind: ClassVar[str]
    """Its name as a SOURCE, and that of its extra in pyproject.toml."""
    title: ClassVar[str]
    module: ClassVar[str]
    """The Python binding."""
    driver: ClassVar[str]
    """The native library under the binding."""
    built_by_hand: ClassVar[bool] = False
    """For a binding that pip cannot build unaided."""
    usb_ids: ClassVar[tuple[str, ...]]
    needs_usb3: ClassVar[bool] = True
    numbered: ClassVar[bool] = False
    """Whether several can be used, as KIND:N."""
    modes: ClassVar[tuple[str, ...]] = ()
    """The default comes first. Empty if there is no choice."""

    live = True

    def __init__(self, number: int = 0, mode: str | None = None) -> None:
        self.number = number
        self.mode = mode or next(iter(self.modes), "")
        self.name = f"{self.title} {number}" if number else self.title
        self.camera_id = self.kind
        self.fps = 30.0

    @classmethod
    def binding(cls) -> ModuleType:
        try:
            return importlib.import_module(cls.module)
        except Exception as error:  # a binding built for another numpy or driver fails in many ways
            missing = isinstance(error, ModuleNotFoundError) and error.name == cls.module
            cause = "is not installed" if missing else f"cannot be loaded ({' '.join(str(error).split())})"
            raise SourceError(
                f"The {cls.title} needs {cls.module}, which {cause}. {cls._install_steps()}"
            ) from error

    @classmethod
    def _install_steps(cls) -> str:
        # Its own interpreter is named, as no other knows a package called kinesic.
        command = f'{sys.executable} -m pip install "kinesic[{cls.kind}]"'
        first = f"Build {cls.driver} and {cls.module}" if cls.built_by_hand else f"Install {cls.driver}"
        return f"{first}, then run `{command}`. See docs/sensors.md."

    @classmethod
    @abstractmethod
    def count(cls) -> int:
        """How many the driver sees. Raises SourceError if the driver is missing."""

    @abstractmethod
    def frames(self) -> Generator[Frame]:
        """See Source.frames."""

    @classmethod
    def usb_problem(cls) -> str | None:
        """What the operating system shows to be wrong with a camera that is plugged in."""
        devices = find_usb(cls.usb_ids) or []
        if not all(device.permitted for device in devices):
            return (
                f"The {cls.title} is plugged in, but you have no permission to use it. "
                f"Install the udev rule with `{udev_command()}`, then plug it in again."
            )
        if cls.needs_usb3 and not all(device.usb3 for device in devices):
            return f"The {cls.title} is on a USB 2 connection. Use a USB 3 port and cable, with no hub."
        return None

    def _not_found(self) -> SourceError:
        if find_usb(self.usb_ids) and not self.number:
            cause = f"The {self.title} is plugged in, but {self.driver} does not see it."
        else:
            cause = f"No {self.name} is plugged in."
        return SourceError(
            self.usb_problem()
            or f"{cause} Check its power supply and its USB cable, or run `kinesic doctor`. "
            "With no camera, use the source `virtual`."
        )

    def _busy(self) -> SourceError:
        return SourceError(
            self.usb_problem()
            or f"The {self.name} cannot be opened. Another program is probably using it: close that one. "
            "Otherwise check its power supply and permissions with `kinesic doctor`."
        )

    def _lost(self) -> SourceError:
        if find_usb(self.usb_ids) == []:
            return SourceError(f"The {self.name} was unplugged, or lost power. Plug it in again.")
        return SourceError(
            f"The {self.name} stopped sending depth. It may be unplugged, short of power, or stalled after "
            "the computer slept. Unplug it and plug it in again."
        )

    def _until_stalled(self, poll: Callable[[], Frame | None]) -> Generator[Frame]:
        """The frames that `poll` finds. It waits for about POLL_MS at most."""
        deadline_s = time.monotonic() + FIRST_FRAME_S
        while True:
            if (frame := poll()) is not None:
                yield frame
                deadline_s = time.monotonic() + STALL_S
            elif time.monotonic() > deadline_s:
                raise self._lost()
