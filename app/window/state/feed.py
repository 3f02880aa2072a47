"""What the 3D view and the panels beside it need from Live, from Replay, or from any later view."""

import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from app.window.state.zone_plan import ZonePlan
from recognizer.stream.events import Event
from sensors.frame import Frame

if TYPE_CHECKING:
    from recognizer.scene.scene import Scene

ROUNDING_S = 0.001
"""Events give their times in whole milliseconds."""
CAPTION_S = 2.0
"""How long a gesture's name stays up."""

type Scores = Mapping[int, NDArray[np.float32]]
"""For each watched track, a score for each of the model's labels."""


class Moment(NamedTuple):
    frame: Frame
    scene: Scene | None
    """None until the pipeline has seen this frame or one just before it."""


@dataclass(frozen=True)
class Readout:
    """What the recogniser says at the moment on screen."""

    time_s: float = 0.0
    scores: Scores = field(default_factory=dict)
    events: Sequence[Event] = ()
    """In order of time. In Replay some lie ahead of `time_s`."""

    def captions(self) -> dict[int, Event]:
        """Each track's gesture of the last moments, the newest last."""
        end = bisect.bisect_right(self.events, self.time_s + ROUNDING_S, key=_decided_s)
        start = bisect.bisect_right(self.events, self.time_s - CAPTION_S, key=_decided_s)
        latest = {event.track: event for event in self.events[start:end]}
        return dict(sorted(latest.items(), key=lambda pair: pair[1].at))


def _decided_s(event: Event) -> float:
    return event.at


class Feed(Protocol):
    @property
    def zones(self) -> ZonePlan: ...

    def next_moment(self, timeout_s: float) -> Moment | None:
        """Wait for something new to draw. Called from one thread only, never the window's."""

    def readout(self) -> Readout: ...
