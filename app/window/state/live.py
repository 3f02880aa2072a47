"""A running sensor, with the recogniser and the recorder that follow it."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from app.window.state.chores import Chores
from app.window.state.feed import Moment, Readout
from app.window.state.notices import Notices
from app.window.state.settings import new_recording_path
from app.window.state.wording import clock
from app.window.state.zone_plan import ZonePlan, remembered_plan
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
    from models.model_file import Model
    from recognizer.sessions.guided.studio import Studio
    from recognizer.stream.pipeline import Pipeline, Step
    from recognizer.stream.worker import InferenceWorker

EVENTS_KEPT = 500
LEAVE_ROOM_S = 5.0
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
        notices: Notices,
        pass_on: Callable[["Live", "Step"], None],
    ) -> None:
        self.source, self.spec, self.mode = source, spec, mode
        self.simulated = is_virtual(spec)
        self.requestable = source.labels if isinstance(source, Directable) else ()
        self.trouble: str | None = None
        self.worker: InferenceWorker | None = None
        self.recorder: Recorder | None = None
        self.studio: Studio | None = None
        self.knows_empty_room = False
        self._chores, self._notices, self._pass_on = chores, notices, pass_on
        self._ring = RingBuffer(EXCERPT_S)
        self._drawn = 0
        self._arrivals: deque[tuple[float, int]] = deque(maxlen=45)
        self._model: Model | None = None
        self._step: Step | None = None
        self._events: tuple[Event, ...] = ()
        self._request: tuple[str, float] | None = None
        self._capture_at_s: float | None = None
        self._camera_id = source.camera_id
        self.zones = self._remembered_zones()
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

    @property
    def countdown_s(self) -> int:
        """Whole seconds until the empty room is captured; 0 if it is not going to be."""
        at_s = self._capture_at_s
        return 0 if at_s is None else max(math.ceil(at_s - time.monotonic()), 1)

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
        pair = model is not None and model.design.subject is Subject.PAIR
        return Excerpt(self._ring.snapshot(), self.source.fps, self._camera_id, self.zones.zones, pair, ago_s)

    def recognise(self, model: "Model", sensitivity: float) -> None:
        from recognizer.stream.pipeline import Pipeline
        from recognizer.stream.worker import InferenceWorker

        if self.worker and model is self._model:
            self.worker.call(lambda pipeline: setattr(pipeline, "sensitivity", sensitivity))
            return
        if self.worker:
            self.worker.stop()
        self._model, self._step, self._events, self.knows_empty_room = model, None, (), False
        self.worker = InferenceWorker(
            self._ring, lambda: Pipeline(model, sensitivity=sensitivity), self._on_step, self._on_error
        )
        self._pass_on_zones()
        self.worker.start()

    def request(self, label: str) -> None:
        if isinstance(self.source, Directable) and label in self.requestable:
            self.source.request(label)
            self._request = label, time.monotonic() + _REQUEST_S

    def capture_empty_room(self) -> None:
        """After a countdown, so that whoever clicked can leave the camera's view."""
        self._capture_at_s = time.monotonic() + LEAVE_ROOM_S

    def forget_empty_room(self) -> None:
        self._capture_at_s, self.knows_empty_room = None, False
        if self.worker:
            self.worker.call(lambda pipeline: pipeline.finder.forget_empty_room())

    def toggle_recording(self) -> None:
        self._chores.do(self.recorder.finish if self.recorder else self._start_recording)

    def guide(self, studio: "Studio | None") -> None:
        """While a studio has the frames, gestures are only examples: no event is shown or passed on."""
        self.studio, self.recorder = studio, studio.recorder if studio else None
        if studio:
            self._sensor.record(studio.recorder)

    def close(self) -> None:
        self._sensor.stop()
        if self.worker:
            self.worker.stop()

    def _remembered_zones(self) -> ZonePlan:
        return remembered_plan(self._camera_id, self._pass_on_zones, self._chores, self._notices)

    def _pass_on_zones(self) -> None:
        if self.worker:
            self.worker.call(lambda pipeline: setattr(pipeline.finder, "zones", self.zones.zones))

    def _on_status(self, problem: str | None) -> None:
        self.trouble, self._step = problem, None
        _log.info("%s", problem or f"{self.source.name} delivers frames.")
        if problem is None and self.source.camera_id != self._camera_id:  # its serial number is known now
            self._camera_id = self.source.camera_id
            self.zones = self._remembered_zones()
            self._pass_on_zones()

    def _on_step(self, step: "Step") -> None:
        if (studio := self.studio) and self.worker and self.worker.frame:
            studio.push(self.worker.frame, step.scene)
            step = replace(step, events=())
        self._pass_on(self, step)
        if step.events:
            self._events = (*self._events, *step.events)[-EVENTS_KEPT:]
        if any(event.label == self.requested for event in step.events):
            self._request = "", 0.0
        self._step = None if self.trouble else step
        at_s = self._capture_at_s
        if at_s is not None and time.monotonic() >= at_s and self.worker:
            self._capture_at_s, self.knows_empty_room = None, True
            self.worker.call(_capture)

    def _on_error(self, error: Exception) -> None:
        self._model = self._step = self._capture_at_s = None  # choosing a model again starts a new worker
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


def _capture(pipeline: "Pipeline") -> None:
    pipeline.finder.capture_empty_room()
