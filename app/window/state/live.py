"""A running sensor, with the recogniser and the recorder that follow it."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from app.window.state.chores import Chores
from app.window.state.empty_room import EmptyRoom
from app.window.state.feed import Moment, Readout
from app.window.state.new_files import new_recording_path
from app.window.state.notices import Notices
from app.window.state.wording import clock
from app.window.state.zone_plan import remembered_plan
from models.clouds import Subject
from recognizer.stream.events import Event
from recognizer.teaching.corrections import EXCERPT_S, Excerpt
from sensors.catalog import VIRTUAL
from sensors.errors import SourceError
from sensors.recorder import Recorder
from sensors.ring import RingBuffer
from sensors.source import Directable, Source
from sensors.thread import SensorThread

if TYPE_CHECKING:
    from models.live import LiveModel
    from recognizer.sessions.guided.studio import Studio
    from recognizer.stream.pipeline import Pipeline, Step
    from recognizer.stream.worker import InferenceWorker

EVENTS_KEPT = 500
_REQUEST_S = 10.0  # the figure first ends the gesture it is making
_LATELY_S = 30.0

_log = logging.getLogger(__name__)


def is_virtual(spec: str) -> bool:
    return spec.partition(":")[0] == VIRTUAL


class Live:
    """Making one, `recognise` and `close` may block. All else returns at once."""

    def __init__(
        self,
        source: Source,
        spec: str,
        mode: str | None,
        chores: Chores,
        saves: Chores,
        notices: Notices,
        pass_on: Callable[[Live, Step], None],
    ) -> None:
        self.source, self.spec, self.mode = source, spec, mode
        self.simulated = is_virtual(spec)
        self.requestable = source.labels if isinstance(source, Directable) else ()
        self.trouble: str | None = None
        self.worker: InferenceWorker | None = None
        self.recorder: Recorder | None = None
        self.studio: Studio | None = None
        self._chores, self._saves, self._notices, self._pass_on = chores, saves, notices, pass_on
        self._ring = RingBuffer(EXCERPT_S)
        self._drawn = 0
        self._arrivals: deque[tuple[float, int]] = deque(maxlen=45)
        self._model: LiveModel | None = None
        self._step: Step | None = None
        self._events: tuple[Event, ...] = ()
        self._request: tuple[str, float] | None = None
        self._recall_room()
        self._sensor = SensorThread(source, self._ring, self._on_status)
        self._sensor.start()

    @property
    def frames_per_s(self) -> float:
        """By the wall clock, so that a source that cannot keep its pace shows it."""
        arrivals = tuple(self._arrivals)
        if self.trouble or not arrivals or arrivals[0][0] == arrivals[-1][0]:
            return 0.0
        (first_s, first_count), (last_s, last_count) = arrivals[0], arrivals[-1]
        return (last_count - first_count) / (last_s - first_s)

    @property
    def bytes_per_s(self) -> float:
        """Of an uncompressed recording; 0 before the first frame."""
        frame = self._ring.newest()
        return frame.depth_mm.nbytes * self.source.fps if frame else 0.0

    @property
    def saw_gesture_lately(self) -> bool:
        readout = self.readout()
        return bool(readout.events) and readout.time_s - readout.events[-1].at < _LATELY_S

    @property
    def was_asked(self) -> bool:
        return self._request is not None

    @property
    def requested(self) -> str | None:
        """The gesture that the virtual performer was asked for, until it is recognised or overdue."""
        label, until_s = self._request or (None, 0.0)
        return label if time.monotonic() < until_s else None

    def next_moment(self, timeout_s: float) -> Moment | None:
        newest = self._ring.wait_newer(self._drawn, timeout_s)
        if newest is None:
            return None
        (self._drawn, frame), step = newest, self._step
        self._arrivals.append((time.monotonic(), self._drawn))
        return Moment(frame, step.scene if step else None)

    def readout(self) -> Readout:
        step = self._step
        return (
            Readout(step.time_s, step.scores, self._events) if step else Readout(math.inf, {}, self._events)
        )

    def excerpt(self) -> Excerpt:
        """The ring buffer's seconds, for a correction."""
        now, model = self.readout(), self._model
        ago_s = (now.time_s - now.events[-1].start, now.time_s - now.events[-1].at) if now.events else None
        pair = model is not None and model.subject is Subject.PAIR
        return Excerpt(self._ring.snapshot(), self.source.fps, self._camera_id, self.zones.zones, pair, ago_s)

    def recognise(self, model: LiveModel, sensitivity: float) -> None:
        from recognizer.stream.pipeline import Pipeline
        from recognizer.stream.worker import InferenceWorker

        if self.worker and model is self._model:
            self.worker.call(lambda pipeline: setattr(pipeline, "sensitivity", sensitivity))
            return
        if self.worker:
            self.worker.stop()
        self._model, self._step, self._events = model, None, ()
        self.worker = InferenceWorker(
            self._ring, lambda: Pipeline(model, sensitivity=sensitivity), self._on_step, self._on_error
        )
        self._pass_on_room()
        self.worker.start()

    def request(self, label: str) -> None:
        if isinstance(self.source, Directable) and label in self.requestable:
            self.source.request(label)
            self._request = label, time.monotonic() + _REQUEST_S

    def toggle_recording(self) -> None:
        self._chores.do(self.recorder.finish if self.recorder else self._start_recording)

    def guide(self, studio: Studio | None) -> None:
        """While a studio has the frames, gestures are only examples: no event is shown or passed on."""
        self.studio, self.recorder = studio, studio.recorder if studio else None
        if studio:
            self._sensor.record(studio.recorder)

    def close(self) -> None:
        self._sensor.stop()
        if self.worker:
            self.worker.stop()
        self._ring.clear()  # up to 200 MB, which would otherwise wait for the garbage collector

    def _recall_room(self) -> None:
        self._camera_id = self.source.camera_id
        self.zones = remembered_plan(self._camera_id, self._pass_on_room, self._saves, self._notices)
        self.empty_room = EmptyRoom(self.source, self._pass_on_room, self._saves, self._notices)
        self._pass_on_room()

    def _pass_on_room(self) -> None:
        def change(pipeline: Pipeline) -> None:
            pipeline.finder.zones, pipeline.finder.empty_room = self.zones.zones, self.empty_room.frame

        if self.worker:
            self.worker.call(change)

    def _on_status(self, problem: str | None) -> None:
        self.trouble, self._step = problem, None
        _log.info("%s", problem or f"{self.source.name} delivers frames.")
        if problem is None and self.source.camera_id != self._camera_id:  # its serial number is known now
            self._recall_room()

    def _on_step(self, step: Step) -> None:
        if (studio := self.studio) and self.worker and self.worker.frame:
            studio.push(self.worker.frame, step.scene)
            step = replace(step, events=())
        self._pass_on(self, step)
        if step.events:
            self._events = (*self._events, *step.events)[-EVENTS_KEPT:]
        if any(event.label == self.requested for event in step.events):
            self._request = "", 0.0
        self._step = None if self.trouble else step
        if self.worker and self.worker.frame:
            self.empty_room.offer(self.worker.frame)

    def _on_error(self, error: Exception) -> None:
        self._model = self._step = None  # so that the next `recognise` starts a new worker
        self.empty_room.cancel()
        if studio := self.studio:
            studio.stop()
        self._notices.report(error)

    def _start_recording(self) -> None:
        if self.recorder:
            return
        self.recorder = Recorder(new_recording_path(), self.source, on_finished=self._on_recorded)
        self._sensor.record(self.recorder)

    def _on_recorded(self, problem: str | None) -> None:
        recorder, self.recorder = self.recorder, None
        saved = ""
        if recorder and recorder.written:
            saved = f"Recorded {clock(recorder.duration_s)} to {recorder.path}"
            saved += (
                f" ({recorder.dropped} frames were dropped: the disk is too slow)" if recorder.dropped else ""
            )
        if problem:
            self._notices.report(SourceError(f"The recording has stopped. {problem} {saved}".strip()))
        else:
            self._notices.tell(saved)
