"""The scenes behind `virtual[:SCENE]`."""

import math
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sensors.azure_calibration import DEPTH_MODES
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.source import Idling
from sensors.virtual.acting import editing
from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import demo_piece, everyday_piece
from sensors.virtual.acting.scripts import SCRIPT_FILES, SCRIPTED
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Figure, random_figure
from sensors.virtual.duet_show import Partner, duet_piece
from sensors.virtual.lenses import azure_lens
from sensors.virtual.mesh import Placement
from sensors.virtual.motion import Act, Motion, Pose
from sensors.virtual.noise import Noise
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.stage import Camera, Stage

SCENES = ("gestures", "japanese", "interactions", "custom", "empty")
ACTS_KEPT = 1000
CAMERA = Camera(height_m=1.25, tilt_rad=math.radians(10))
SPOT = Spot(Placement(0.0, 2.2), radius_m=1.0)
CLOSE_CAMERA = Camera(height_m=1.4, tilt_rad=math.radians(2))
CLOSE_PLACEMENT = Placement(0.0, 1.6)  # near enough to show fingers, far enough for arms above the head
PAIR_SPOT = Spot(Placement(0.0, 3.1), radius_m=1.0)
PAIR_PATH = [Spot(Placement(x, 3.1), radius_m=0.7) for x in (-1.5, -0.8, 0.8, 1.5)]
WINGS = [Spot(Placement(x, 1.5), radius_m=0.8) for x in (-1.1, 1.1)]  # for a 3D view to look in from the side
CLUTTER = 0.8
FIRST_ROOM = 15  # chosen for its looks: an office with a desk, a chair and shelves
NOISE = Noise(reach_m=22.0)


class Show:
    """An endless motion, made one piece at a time: every label once in a random order, then again."""

    def __init__(
        self,
        labels: tuple[str, ...],
        make_piece: Callable[[np.random.Generator, str], Motion],
        seed: int,
        *,
        make_everyday: Callable[[np.random.Generator], Motion] | None = None,
        on_request: tuple[str, ...] = (),
    ) -> None:
        self.labels = labels
        self.requestable = tuple(dict.fromkeys(labels + on_request))
        self.idling = Idling.PERFORM
        self.requests: deque[str] = deque(maxlen=1)  # a deque, since another thread fills it
        self.acts: deque[Act] = deque(maxlen=ACTS_KEPT)
        self._make_piece, self._make_everyday, self._seed = make_piece, make_everyday, seed
        self._rewind()

    def _rewind(self) -> None:
        self._rng = np.random.default_rng(self._seed)
        self._round: list[str] = []
        self._piece: Motion | None = None
        self._start_s = self._end_s = 0.0
        self._everyday = False
        self.acts.clear()

    def pose_at(self, time_s: float) -> Pose:
        """Only the present piece is kept: an earlier time plays the show again, without the requests."""
        if time_s < self._start_s:
            self._rewind()
        if self._piece and self._everyday and self.idling is not Idling.MOVE and time_s < self._end_s:
            self._end_s, self._everyday = time_s, False
            self._piece = self._begin(_broken_off(self._piece, time_s - self._start_s))
        while self._piece is None or time_s >= self._end_s:
            self._piece = self._begin(self._next_piece())
        return self._piece.pose_at(time_s - self._start_s)

    def _next_piece(self) -> Motion:
        self._everyday = False
        self._round = self._round or [self.labels[index] for index in self._rng.permutation(len(self.labels))]
        if self.requests or self.idling is Idling.PERFORM:
            return self._make_piece(self._rng, (self.requests or self._round).pop())
        if self.idling is Idling.MOVE and self._make_everyday:
            self._everyday = True
            return self._make_everyday(self._rng)
        # One frame of rest at a time, so that a request is followed at once.
        last = self._piece or self._make_piece(self._rng, self.labels[0])
        return replace(last, joints=last.joints[-1:], palms=last.palms[-1:], curls=last.curls[-1:], acts=())

    def _begin(self, piece: Motion) -> Motion:
        start_s = self._start_s = self._end_s
        self._end_s += piece.duration_s
        self.acts.extend(Act(start_s + act.start_s, start_s + act.end_s, act.label) for act in piece.acts)
        return piece


def _broken_off(piece: Motion, at_s: float) -> Motion:
    """From its pose at that time straight to its last."""
    last_s = piece.duration_s - 1 / piece.fps
    ends = [editing.trim(piece, time_s, time_s) for time_s in (min(at_s, last_s), last_s)]
    return editing.join(ends, [0, 0])


@dataclass(frozen=True)
class VirtualKinect:
    """A Source. Its frames hold depth alone; `acts` and `stage.truth_at` are for tests."""

    name: str
    stage: Stage
    _show: Show | None = None

    camera_id = Stage.camera_id
    live = False

    @property
    def fps(self) -> float:
        return self.stage.fps

    @property
    def labels(self) -> tuple[str, ...]:
        """What can be requested."""
        return self._show.requestable if self._show else ()

    @property
    def acts(self) -> tuple[Act, ...]:
        """The latest ACTS_KEPT gestures, in stream time. The last may not have ended, or even begun."""
        return tuple(self._show.acts) if self._show else ()

    def frames(self) -> Generator[Frame]:
        return self.stage.frames()

    def request(self, label: str) -> None:
        """Perform this once the piece under way ends, in place of any earlier request. Safe on any thread."""
        if self._show is None or label not in self.labels:
            known = ", ".join(self.labels) or "nothing, as nobody is in it"
            raise SourceError(f"This virtual scene cannot perform {label!r}. It performs {known}.")
        self._show.requests.append(label)

    def idle(self, idling: Idling) -> None:
        """What to do while nothing is requested, once any gesture under way has ended. Safe on any thread."""
        if self._show:
            self._show.idling = idling


def open_scene(
    name: str = "gestures", mode: str = "NFOV_UNBINNED", *, seed: int = 0, fps: float | None = None
) -> VirtualKinect:
    """One of SCENES in one of DEPTH_MODES, by default at that mode's full rate. The seed draws the room."""
    if name not in SCENES:
        choices = ", ".join(f"virtual:{scene}" for scene in SCENES)
        raise SourceError(f"There is no virtual scene called {name!r}. Use one of {choices}.")
    spots = [PAIR_SPOT, *PAIR_PATH] if name == "interactions" else [SPOT]
    room = random_room(FIRST_ROOM + seed, CAMERA, [*spots, *WINGS], CLUTTER)
    stage = Stage(azure_lens(mode), CAMERA, room, (), NOISE, fps or DEPTH_MODES[mode].max_fps, seed)
    title = f"{stage.name}: {name}"
    if name == "empty":
        return VirtualKinect(title, stage)
    rng = np.random.default_rng(seed)
    performer = Performer.random(rng, height_m=rng.uniform(1.6, 1.85))
    if name == "interactions":
        pair = performer, Performer.random(rng, height_m=rng.uniform(1.6, 1.85))
        show = Show(INTERACTIONS, partial(duet_piece, pair), seed)
        actors = [Actor(_plain_figure(rng, pair[n]), Partner(show, n), PAIR_SPOT.placement) for n in (0, 1)]
        return VirtualKinect(title, replace(stage, performers=actors), show)
    placement = SPOT.placement
    if name == "japanese":
        placement, stage = CLOSE_PLACEMENT, replace(stage, camera=CLOSE_CAMERA)
    show = Show(
        SCRIPT_FILES[name],
        lambda rng, label: demo_piece(rng, label, performer),
        seed,
        make_everyday=lambda rng: everyday_piece(rng, performer),
        on_request=SCRIPTED,
    )
    figure = _plain_figure(rng, performer)
    return VirtualKinect(title, replace(stage, performers=[Actor(figure, show, placement)]), show)


def _plain_figure(rng: np.random.Generator, performer: Performer) -> Figure:
    return replace(random_figure(rng, performer.height_m), albedo=Figure.albedo, backpack=False)
