"""Live's way to tell the model what it has just got wrong."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton

from app.window.state.wording import spoken
from app.window.state.workspace import Workspace

_DIGITS = 9


class CorrectButton(QPushButton):
    """Its keys work only while it is shown: never in the full-screen demo."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Correct…")
        self._workspace = workspace
        self.choices = QMenu(self)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(
            "Save the last seconds and teach again (M). At once: 0 false alarm, 1-9 missed gesture"
        )
        self.clicked.connect(self._offer)
        QShortcut(QKeySequence("M"), self).activated.connect(self._offer)
        for number in range(_DIGITS + 1):
            QShortcut(QKeySequence(str(number)), self).activated.connect(lambda n=number: self._correct(n))

    def refresh(self) -> None:
        workspace = self._workspace
        self.setEnabled(bool(workspace.live and workspace.model and not workspace.school.busy))
        self.setText("Learning…" if workspace.school.busy else "Correct…")

    def _labels(self) -> tuple[str | None, ...]:
        """By their keys."""
        return (None, *self._workspace.model.labels) if self._workspace.model else ()

    def _correct(self, number: int) -> None:
        live, labels = self._workspace.live, self._labels()
        if live and number < len(labels):
            self._workspace.school.correct(live.excerpt(), labels[number])

    def _offer(self) -> None:
        if not (live := self._workspace.live):
            return
        excerpt = live.excerpt()  # now: choosing takes longer than the ring buffer lasts
        self.choices.clear()
        for number, label in enumerate(self._labels()):
            words = f"Missed: {spoken(label)}".replace("&", "&&") if label else "False alarm"
            action = self.choices.addAction(f"&{number}  {words}" if number <= _DIGITS else f"    {words}")
            action.triggered.connect(lambda _, label=label: self._workspace.school.correct(excerpt, label))
        self.choices.popup(self.mapToGlobal(self.rect().topLeft()))
