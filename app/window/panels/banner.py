"""Trouble with the sensor, and the latest message, above the 3D view."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from app.window.panels.parts import Text, button, column, row
from app.window.state.workspace import Workspace

_MAX_CHARACTERS = 600
UNATTENDED_S = 10.0
"""How long a notice stays in full screen, where nobody is at hand to dismiss it."""


class _Strip(QFrame):
    def __init__(self, name: str, dismiss: Callable[[], None] | None = None) -> None:
        super().__init__()
        self.setObjectName(name)
        self.message = Text(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self, self.message, margins=(16, 8))
        layout.setStretch(0, 1)
        if dismiss:
            layout.addWidget(button("Dismiss", dismiss))
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(text[:_MAX_CHARACTERS])
        self.setVisible(bool(text))


class Banner(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.trouble = _Strip("problem")
        self.problem = _Strip("problem", workspace.notices.dismiss)
        self.news = _Strip("news", workspace.notices.dismiss)
        column(self, self.trouble, self.problem, self.news).setSpacing(1)

    def refresh(self, *, unattended: bool) -> None:
        live, notice = self._workspace.live, self._workspace.notices.current
        if unattended and self._workspace.model and self._workspace.notices.age_s > UNATTENDED_S:
            notice = None
        trouble = live.trouble if live and self._workspace.feed is live else None
        retrying = " Kinesic keeps trying." if live and live.source.live else ""
        self.trouble.say(trouble + retrying if trouble else "")
        self.problem.say(notice.text if notice and notice.is_problem else "")
        self.news.say(notice.text if notice and not notice.is_problem else "")
