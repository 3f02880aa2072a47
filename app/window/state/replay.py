"""A recording on screen: its playhead, its labels, and what the pipeline made of it."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from app.window.state.analysis import Analysis
from app.window.state.chores import Chores
from app.window.state.feed import Moment, Readout
from app.window.state.labelling import Labelling
from app.window.state.notices import Notices
from app.window.state.playhead import Playhead
from app.window.state.zone_plan import remembered_plan
from recognizer.sessions.editing import Labels
from sensors.mkv.reader import Recording

if TYPE_CHECKING:
    from models.live import LiveModel
    from recognizer.stream.pipeline import Pipeline

_POLL_S = 0.004


class Replay:
    def __init__(self, recording: Recording, chores: Chores, saves: Chores, notices: Notices) -> None:
        self.recording = recording
        self.playhead = Playhead(recording)
        self.analysis: Analysis | None = None
        self.zones = remembered_plan(recording.camera_id, self._analyse_later, saves, notices)
        self._chores, self._notices = chores, notices
        self._model: LiveModel | None = None
        self._sensitivity = 0.0
        self._drawn: object = None
        if not recording.complete:
            notices.tell(f"{recording.name} is cut off or was never closed. Every whole frame of it is here.")
        self.labelling = Labelling(recording, saves, notices)

    @property
    def spans(self) -> Labels:
        return self.labelling.labels

    @property
    def path(self) -> Path:
        return self.recording.path

    def recognise(self, model: LiveModel, sensitivity: float) -> None:
        """Go through the file, unless that was done with these very settings."""
        if (model, sensitivity) != (self._model, self._sensitivity):
            self._model, self._sensitivity = model, sensitivity
            self._analyse_later()

    def accept_at(self, time_s: float, slack_s: float) -> None:
        """Make a label of the prediction there."""
        if analysis := self.analysis:
            near = [
                event for event in analysis.events if event.start - slack_s <= time_s <= event.at + slack_s
            ]
            near.sort(key=lambda event: abs((event.start + event.at) / 2 - time_s))
            self.labelling.accept(analysis, near[:1])

    def next_moment(self, timeout_s: float) -> Moment | None:
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            index, analysis = self.playhead.index, self.analysis
            scene = analysis.at(self.recording.times_s[index])[0] if analysis else None
            if scene and self.playhead.untouched:  # not sooner, or the first gesture would pass unnamed
                self.playhead.play()
            if (index, scene) != self._drawn:
                self._drawn = index, scene
                return Moment(self.recording[index], scene)
            time.sleep(_POLL_S)
        return None

    def set_on_screen(self, on_screen: bool) -> None:
        self._drawn = None
        if not on_screen:
            self.playhead.pause()

    def readout(self) -> Readout:
        time_s, analysis = self.playhead.time_s, self.analysis
        return Readout(time_s, analysis.at(time_s)[1], analysis.events) if analysis else Readout(time_s)

    def close(self) -> None:
        self.labelling.save()
        self._model = None
        if self.analysis:
            self.analysis.stop()
        self.analysis = None  # now, and not when the garbage collector next comes by
        self.recording.close()

    def _analyse_later(self) -> None:
        self._chores.do(self._analyse)

    def _analyse(self) -> None:
        model, zones, sensitivity = self._model, self.zones.zones, self._sensitivity
        if model is None:
            return

        def make_pipeline() -> Pipeline:
            from recognizer.stream.pipeline import Pipeline

            return Pipeline(model, zones=zones, sensitivity=sensitivity)

        if self.analysis:
            self.analysis.stop()
        self.analysis = Analysis(self.recording, make_pipeline, self._notices)
