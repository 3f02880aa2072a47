"""What the rest of Kinesic needs from anything that delivers depth frames."""

from collections.abc import Generator
from enum import Enum, auto
from typing import Protocol, runtime_checkable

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

    def frames(self) -> Generator[Frame]:
        """Start, deliver frames in time order, and release the device when the generator closes.

        Raises SourceError when the source cannot start or stops delivering.
        """


class Idling(Enum):
    """What a simulated performer does between requests."""

    PERFORM = auto()
    """Every gesture of the scene in turn."""
    STAND = auto()
    MOVE = auto()
    """Everyday behaviour, with no gesture."""


@runtime_checkable
class Directable(Protocol):
    """A source whose simulated performer takes direction, from any thread."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def request(self, label: str) -> None: ...

    def idle(self, idling: Idling) -> None: ...
