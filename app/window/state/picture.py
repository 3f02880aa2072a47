"""Turns the moment to show into what the 3D view draws, on a thread of its own."""

import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.window.state.feed import Feed, Moment
from app.window.state.notices import Notices
from app.window.state.palette import UNWATCHED, Rgb, person_colour

if TYPE_CHECKING:
    from app.window.state.cloud import Cloud

ROOM_TO_DISPLAY = np.array([[-1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)
"""The only mirror in Kinesic."""

_USUAL_CAMERA_HEIGHT_M = 1.2
_LEAST_HEAD_HEIGHT_M = 1.5
_FLOOR_SLACK_M = 0.2
_ROOM_HEIGHT_M = 2.4
_WAIT_S = 0.05


class Figure(NamedTuple):
    """A person, in the display frame."""

    track: int
    watched: bool
    colour: Rgb
    centre: tuple[float, float, float]
    low_m: float
    head_m: float


@dataclass(frozen=True, eq=False)
class Picture:
    cloud: Cloud
    figures: tuple[Figure, ...]
    floor_m: float
    """The display z of the floor; a guess when the camera sees none."""
    to_display: NDArray[np.float32]
    """(3, 3), from the camera's frame."""
    levelled: bool
    searched: bool
    """Whether people were looked for in this frame."""


def compose(moment: Moment, last: Picture | None = None) -> Picture:
    """The `last` picture of the same feed stands in for what this moment does not tell."""
    from app.window.state.cloud import Body, shade  # numba takes a quarter of a second to import

    frame, scene = moment
    last_floor_m = last.floor_m if last else -_USUAL_CAMERA_HEIGHT_M
    if scene is None:
        to_display, levelled = (last.to_display, last.levelled) if last else (ROOM_TO_DISPLAY, False)
        cloud = shade(frame, np.zeros_like(frame.depth_mm), (), to_display, np.inf)
        return Picture(cloud, (), last_floor_m, to_display, levelled, searched=False)

    bodies = []
    for person in scene.people:
        x, y, z = (ROOM_TO_DISPLAY @ person.centre).tolist()
        bodies.append(
            Body(person.track, person_colour(person.track) if person.watched else UNWATCHED, (x, y, z))
        )
    floor_y = scene.level.floor_y
    to_display = np.ascontiguousarray(ROOM_TO_DISPLAY @ scene.level.rotation, np.float32)
    ceiling_m = np.inf if floor_y is None else _ROOM_HEIGHT_M - float(floor_y)
    cloud = shade(frame, scene.paint(frame), bodies, to_display, ceiling_m)
    figures = tuple(
        Figure(body.track, person.watched, body.colour, body.centre, low_m, head_m)
        for body, person, (low_m, head_m) in zip(bodies, scene.people, cloud.heights_m.tolist(), strict=True)
    )
    floor_m = _guess_floor(figures, last_floor_m) if floor_y is None else -float(floor_y)
    return Picture(cloud, figures, floor_m, to_display, levelled=True, searched=True)


def _guess_floor(figures: tuple[Figure, ...], last_m: float) -> float:
    guess_m = min((min(f.low_m, f.head_m - _LEAST_HEAD_HEIGHT_M) for f in figures), default=last_m)
    return guess_m if abs(guess_m - last_m) > _FLOOR_SLACK_M else last_m


class PictureWorker:
    """Keeps the newest picture of whichever feed is on screen."""

    def __init__(self, notices: Notices) -> None:
        self.feed: Feed | None = None
        self._newest: tuple[Feed, Picture] | None = None
        self._notices = notices
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="pictures")
        self._thread.start()

    def newest_of(self, feed: Feed | None) -> Picture | None:
        newest = self._newest
        return newest[1] if newest and newest[0] is feed else None

    def close(self) -> None:
        self._closed = True
        self._thread.join()

    def _run(self) -> None:
        while not self._closed:
            feed = self.feed
            if feed is None:
                time.sleep(_WAIT_S)
                continue
            try:
                if moment := feed.next_moment(_WAIT_S):
                    self._newest = feed, compose(moment, self.newest_of(feed))
            except Exception as error:
                if feed is self.feed:  # one that was just replaced may have been closed under us
                    self._notices.report(error)
