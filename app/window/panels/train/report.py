"""How the last model did: its figures, each gesture's row of the confusion matrix, and its mistakes."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QListWidgetItem

from app.window import theme
from app.window.panels.parts import Text, button, column, row
from app.window.panels.train.tables import Table
from app.window.state.wording import clock, spoken
from app.window.state.workspace import Workspace
from recognizer.evaluation.page import MISTAKES_SHOWN
from recognizer.evaluation.summary import Summary, precision, recall
from recognizer.sessions.session import Session

_LEAD_IN_S = 0.5
_CELL_PX = 32
_FIRST_CELL = 3


class ReportPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: Summary | None = None
        self.fair, self.unfair = Text(role="muted", wrap=True), Text(role="warning", wrap=True)
        self.figures: dict[str, Text] = {}
        self.matrix = Table("Precision, recall and confusion by gesture")
        self.mistakes = QListWidget()
        self.mistakes.setAccessibleName("Mistakes")
        self.mistakes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.mistakes.setCursor(Qt.CursorShape.PointingHandCursor)
        self.mistakes.itemClicked.connect(self._open)
        self.mistakes.itemActivated.connect(self._open)
        self._mistakes_heading = Text(role="heading")

        top, left, right, tables = QFrame(), QFrame(), QFrame(), QFrame()
        self._top = row(top, None, button("Save as a page…", self._save, "One HTML file, to keep or to send"))
        self._top.setSpacing(28)
        column(left, Text("What was made (rows), and what the model said (columns)", "heading"), self.matrix)
        column(right, self._mistakes_heading, self.mistakes)
        right.setFixedWidth(250)
        row(tables, left, right).setSpacing(24)
        layout = column(self, top, self.fair, self.unfair, tables)
        layout.setSpacing(12)
        layout.setStretchFactor(tables, 1)

    def refresh(self) -> None:
        summary = self._workspace.school.summary
        self.setVisible(summary is not None)
        if summary is None or summary is self._summary:
            return
        self._summary = summary
        for text, shown in ((self.fair, summary.basis.held_out), (self.unfair, not summary.basis.held_out)):
            text.setText(summary.basis.words)
            text.setVisible(shown)
        for name, value in summary.figures().items():
            if name not in self.figures:
                tile, self.figures[name] = QFrame(), Text(role="figure")
                column(tile, self.figures[name], Text(name, "muted")).setSpacing(0)
                self._top.insertWidget(len(self.figures) - 1, tile)
            self.figures[name].setText(value)
        self._fill_matrix(summary)
        self._list_mistakes(summary)

    def _fill_matrix(self, summary: Summary) -> None:
        count = len(summary.by_gesture)
        said = [*((str(number + 1), _CELL_PX) for number in range(count)), ("None", 46)]
        self.matrix.lay_out(count + 1, [("", 150), ("Precision", 72), ("Recall", 60), *said])
        for number, (label, scores) in enumerate(summary.by_gesture.items()):
            self.matrix.put(number, 0, f"{number + 1}  {spoken(label)}")
            self.matrix.put(number, 1, precision(scores))
            self.matrix.put(number, 2, recall(scores))
        self.matrix.put(count, 0, "No gesture", theme.MUTED)
        for made, events in enumerate(summary.confusion()):
            for place, value in enumerate(events):
                cell = self.matrix.put(made, _FIRST_CELL + place, str(value or "·"), theme.FAINT)
                if value:
                    shade = QColor(theme.ACCENT if place == made else theme.ALARM)
                    shade.setAlphaF(0.15 + 0.3 * value / sum(events))
                    cell.setBackground(shade)
                    cell.setForeground(theme.TEXT)

    def _list_mistakes(self, summary: Summary) -> None:
        count = len(summary.mistakes)
        self._mistakes_heading.setText(f"Mistakes: {count}. Click to replay" if count else "No mistakes")
        self.mistakes.clear()
        for mistake in summary.mistakes[:MISTAKES_SHOWN]:
            self.mistakes.addItem(
                f"{spoken(mistake.describe())}\n{clock(mistake.start_s)} in {mistake.take.name}"
            )

    def _open(self, item: QListWidgetItem) -> None:
        mistake = self._summary.mistakes[self.mistakes.row(item)] if self._summary else None
        if mistake and isinstance(mistake.take, Session):
            self._workspace.open_file(mistake.take.path, mistake.start_s - _LEAD_IN_S)

    def _save(self) -> None:
        path, _ = QFileDialog.getSaveFileName(self, "Save the report", "report.html", "Web pages (*.html)")
        if path:
            self._workspace.school.save_report(Path(path))
