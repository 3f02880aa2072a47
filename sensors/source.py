"""What the rest of Kinesic needs from anything that delivers depth frames."""

from collections.abc import Generator
from typing import Protocol

from sensors.frame import Frame


class Source(Protocol):
    @property
    def name(self) -> str:
        """What to call it in front of the user."""

    @property
    def camera_id(self) -> str:
        """The same text whenever this camera is used, so that its zones can be remembered."""

    @property
    def fps(self) -> float:
        """The nominal rate. Time comes from timestamps, never from this."""

    @property
    def live(self) -> bool:
        """Whether frames arrive by a device's clock. Other sources deliver as fast as they are read."""

    def frames(self) -> Generator[Frame, None, None]:
        """Start, deliver frames in time order, and release the device when the generator closes.

        Raises SourceError when the source cannot start or stops delivering.
        """
