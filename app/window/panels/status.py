"""The bottom line: source, frames a second, latency, skipped frames, CPU or GPU."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from app.window.panels.parts import Line, row
from app.window.state.live import Live
from app.window.state.replay import Replay
from app.window.state.workspace import View, Workspace

_GAP = "   ·   "


class StatusLine(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("status")
        self._workspace = workspace
        self.source = Line()
        self.figures = Line(Qt.AlignmentFlag.AlignRight)
        row(self, self.source, self.figures, margins=(14, 5))

    def refresh(self) -> None:
        live, replay = self._workspace.live, self._workspace.replay
        source: list[str] = []
        figures: list[str] = []
        if self._workspace.on_camera and live:
            source, figures = _of_live(live)
        elif self._workspace.view is View.REPLAY and replay:
            source, figures = _of_replay(replay)
        if live and live.recorder and not live.studio and self._workspace.view is not View.LIVE:
            figures.insert(0, "Live is still recording")
        self.source.say(_GAP.join(source))
        self.figures.say(_GAP.join(figures))


def _of_live(live: Live) -> tuple[list[str], list[str]]:
    figures = [f"{live.frames_per_s:.0f} frames/s"]
    if (worker := live.worker) and worker.pipeline:
        figures += [
            f"{worker.latency_ms:.0f} ms latency",
            f"{worker.skipped} skipped",
            worker.pipeline.device_name,
        ]
    return [live.source.name], figures


def _of_replay(replay: Replay) -> tuple[list[str], list[str]]:
    recording, analysis = replay.recording, replay.analysis
    figures = [f"{recording.fps:.0f} frames/s"]
    if analysis and analysis.running:
        figures.append(f"{max(analysis.reached_s, 0) / recording.duration_s:.0%} analysed")
    if analysis and analysis.device_name:
        figures += [
            f"{len(analysis.events)} event{'' if len(analysis.events) == 1 else 's'}",
            analysis.device_name,
        ]
    return [recording.name, f"{recording.calibration.width}x{recording.calibration.height}"], figures
