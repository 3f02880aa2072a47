"""Puts the Train view's panels together."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from app.window.panels.parts import Text, column, row
from app.window.panels.train.controls import LessonControls
from app.window.panels.train.curves import Curves
from app.window.panels.train.report import ReportPanel
from app.window.panels.train.sessions import SessionsPanel
from app.window.state.workspace import Workspace

_SESSIONS_PX = 330
_WARNINGS_SHOWN = 4


class TrainView(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("train")
        self._school = workspace.school
        self.sessions = SessionsPanel(workspace)
        self.sessions.setFixedWidth(_SESSIONS_PX)
        self.controls = LessonControls(workspace)
        self.warnings = Text(role="warning", wrap=True)
        self.curves = Curves(workspace.school)
        self.report = ReportPanel(workspace)
        self.hint = Text(role="hint", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        main = QFrame()
        layout = column(main, self.controls, self.warnings, margins=(20, 14))
        layout.setSpacing(16)
        for panel, share in ((self.curves, 1), (self.report, 3), (self.hint, 1)):
            layout.addWidget(panel, share)
        row(self, self.sessions, main).setSpacing(0)

    def refresh(self) -> None:
        school = self._school
        for panel in (self.sessions, self.controls, self.curves, self.report):
            panel.refresh()
        lines, more = school.warnings[:_WARNINGS_SHOWN], len(school.warnings) - _WARNINGS_SHOWN
        self.warnings.setText("\n".join(lines) + f"\nAnd {more} more." * (more > 0))
        self.warnings.setVisible(bool(lines))
        self.hint.setText(self._next_step())
        self.hint.setVisible(not school.summary and not school.losses)

    def _next_step(self) -> str:
        school = self._school
        if school.busy or not school.shelf.looked:
            return "Live keeps running meanwhile." if school.busy else "Looking for sessions…"
        if not school.shelf.entries:
            return "No sessions yet.\nRecord your gestures in the Record view, or add a folder of sessions."
        if not school.shelf.ticked:
            return "Tick the sessions to learn from."
        return "Press Teach.\nThe new model goes live at once, and its report appears here."
