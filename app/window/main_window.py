"""Puts the panels together, and gives them their keys and their clock."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QPushButton

from app.window.panels.banner import Banner
from app.window.panels.event_log import EventLog
from app.window.panels.live_controls import LiveControls
from app.window.panels.outputs import OutputsPanel
from app.window.panels.parts import Text, column, row
from app.window.panels.record.side import RecordPanel
from app.window.panels.replay_controls import ReplayControls
from app.window.panels.scores import ScoresPanel
from app.window.panels.stage import Stage
from app.window.panels.status import StatusLine
from app.window.panels.toolbar import Toolbar
from app.window.panels.train.view import TrainView
from app.window.panels.zones import ZonesPanel
from app.window.state.workspace import View, Workspace

_PICTURE_POLL_MS = 8
_PANEL_PERIOD_S = 1 / 16
_SIDE_PX = 310
_NOTICE_CHARACTERS = 300


class Panel(Protocol):
    def refresh(self) -> None:
        """Catch up with the workspace. Called many times a second, so cheap when nothing has changed."""


class MainWindow(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.toolbar = Toolbar(workspace, lambda: self.set_demo(True))
        self.banner = Banner(workspace)
        self.stage = Stage(workspace)
        self.scores = ScoresPanel(workspace)
        self.log = EventLog(workspace)
        self.zones = ZonesPanel(workspace, self.toolbar.zones.click)
        self.outputs = OutputsPanel(workspace, self.toolbar.outputs.click)
        self.live = LiveControls(workspace)
        self.record = RecordPanel(workspace, self.live)
        self.replay = ReplayControls(workspace)
        self.train = TrainView(workspace)
        self.status = StatusLine(workspace)
        self._below: dict[View, LiveControls | ReplayControls | TrainView] = {
            View.LIVE: self.live,
            View.RECORD: self.live,
            View.REPLAY: self.replay,
            View.TRAIN: self.train,
        }
        self._middle, self._results = QFrame(), QFrame()
        self.model_notice = Text(role="muted", wrap=True)
        self.demo_notice = Text(role="muted", wrap=True)
        self._in_demo = self._awake = False
        self._refreshed_s = 0.0
        self._lay_out()
        self._bind_keys()
        for editor in (self.toolbar.zones, self.toolbar.outputs):
            editor.toggled.connect(lambda _, editor=editor: self._edit(editor))
        self.stage.rename_asked.connect(self.zones.rename)
        self.setWindowTitle("Kinesic")
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() * 0.95))
        self.stage.setFocus()
        self.refresh()
        self._clock = QTimer(self, interval=_PICTURE_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._clock.start()

    def refresh(self) -> None:
        self._refreshed_s = time.monotonic()
        self.workspace.has_focus = QApplication.activeWindow() is not None
        self.zones.setVisible(self.toolbar.zones.isChecked())
        self.outputs.setVisible(self.toolbar.outputs.isChecked())
        beside, recording = (
            not self.stage.from_above and not self._in_demo,
            self.workspace.view is View.RECORD,
        )
        self._results.setVisible(beside and not recording)
        self.record.setVisible(beside and recording)
        self._keep_awake(self._in_demo or self.workspace.booth.studio is not None)
        model = self.workspace.model
        self.model_notice.setText(str(model.card.get("notice", ""))[:_NOTICE_CHARACTERS] if model else "")
        self.model_notice.setVisible(bool(self.model_notice.text()))
        self.demo_notice.setText(self.model_notice.text())
        self.demo_notice.setVisible(self._in_demo and bool(self.demo_notice.text()))
        shown = self._below[self.workspace.view]
        for below in {self.live, self.replay, self.train} - {shown}:
            below.hide()  # first, or the window would grow to hold both
        self._middle.setVisible(shown is not self.train)
        shown.show()
        for chrome in (self.toolbar, self.status, self.live.controls, self.replay.controls):
            chrome.setVisible(not self._in_demo)
        panels: list[Panel] = [self.toolbar, self.stage, self.scores, self.log, self.zones, self.status]
        for panel in (*panels, self.outputs, self.record, shown):
            panel.refresh()

    def set_demo(self, wanted: bool) -> None:
        """Fill the screen with the 3D view and what lies under it, and keep the screen awake."""
        if wanted == self._in_demo:
            return
        self._in_demo = wanted
        self._show_stage()
        self._stop_editing()
        state, full = self.windowState(), Qt.WindowState.WindowFullScreen
        self.setWindowState(state | full if wanted else state & ~full)
        self.stage.setCursor(Qt.CursorShape.BlankCursor if wanted else Qt.CursorShape.ArrowCursor)
        self.stage.flash("Esc leaves full screen" if wanted else "")
        self.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes the original
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # A session is often dragged as its two files.
        self.workspace.open_file(min(paths, key=lambda path: path.suffix.lower() != ".mkv"))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._clock.stop()
        self.toolbar.settle()

    def _keep_awake(self, wanted: bool) -> None:
        if wanted != self._awake:
            self._awake = wanted
            (self.workspace.awake.hold if wanted else self.workspace.awake.release)()

    def _tick(self) -> None:
        self.banner.refresh(unattended=self._in_demo)  # first, so that it shows a failure of what follows
        redrawn = self.stage.advance()
        # Panels change together with the cloud when they can: each repaint composes the whole window.
        if time.monotonic() - self._refreshed_s > _PANEL_PERIOD_S * (0.8 if redrawn else 1.5):
            self.refresh()

    def _lay_out(self) -> None:
        results = column(
            self._results, Text("Scores", "heading"), self.scores, self.model_notice, margins=(14, 12)
        )
        results.addSpacing(8)
        results.addWidget(Text("Events", "heading"))
        results.addWidget(self.log, 1)
        for side in (self._results, self.record, self.zones, self.outputs):
            side.setObjectName("side")
            side.setFixedWidth(_SIDE_PX)
        for below in (self.live, self.replay):
            below.setObjectName("below")
        self.demo_notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.demo_notice.setContentsMargins(14, 0, 14, 8)
        middle = self._middle
        row(middle, self.stage, self._results, self.record, self.zones, self.outputs).setSpacing(0)
        foot = self.live, self.replay, self.demo_notice, self.status
        layout = column(self, self.toolbar, self.banner, middle, self.train, *foot)
        layout.setSpacing(0)
        layout.setStretchFactor(middle, 1)
        layout.setStretchFactor(self.train, 1)

    def _bind_keys(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            "F11": lambda: self.set_demo(not self._in_demo),
            "F": lambda: self.set_demo(not self._in_demo),
            "Esc": self._escape,
            "Z": self.toolbar.zones.click,
            "U": self.toolbar.outputs.click,
            "Del": self._delete,
            "Backspace": self._delete,
            "Ctrl+O": self.replay.choose_file,
            "Ctrl+Q": self.close,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(action)

    def _edit(self, toggled: QPushButton) -> None:
        """Zones and the outputs' spot are both edited on the floor, so only one of them at a time."""
        zones, outputs = self.toolbar.zones, self.toolbar.outputs
        if toggled.isChecked():
            self._show_stage()
            (outputs if toggled is zones else zones).setChecked(False)
        self.stage.spot.editing = outputs.isChecked()
        self.stage.look_from_above(zones.isChecked() or outputs.isChecked())

    def _show_stage(self) -> None:
        if self.workspace.view is View.TRAIN:
            self.workspace.show(View.LIVE)

    def _stop_editing(self) -> None:
        self.toolbar.zones.setChecked(False)
        self.toolbar.outputs.setChecked(False)

    def _delete(self) -> None:
        (self.zones if self.zones.isVisible() else self.replay.labels).delete()

    def _escape(self) -> None:
        self.record.stop()
        self._stop_editing()
        self.set_demo(False)
