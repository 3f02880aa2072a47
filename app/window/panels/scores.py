"""A bar for each of the model's labels, in the colour of whoever scores highest."""

from operator import itemgetter

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.window import theme
from app.window.panels.parts import fill, write
from app.window.state.palette import person_colour
from app.window.state.wording import spoken
from app.window.state.workspace import Workspace
from recognizer.stream.events import threshold_at

MAX_ROWS = 14
_ROW_PX = 23
_NAME_SHARE = 0.58


class ScoresPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.bars: list[tuple[str, float, int]] = []
        """Label, score and track."""
        self._threshold = 0.0
        self.setToolTip("A gesture is named when its bar stays past the mark. Sensitivity moves the mark.")

    def refresh(self) -> None:
        model, scores = self._workspace.model, self._workspace.readout().scores
        if model is None:
            return
        # For a moment after a change of model, scores are still the old one's.
        rows = {
            track: row.round(2).tolist() for track, row in scores.items() if len(row) == len(model.labels)
        }
        bars = []
        for index, label in enumerate(model.labels):
            # Of a pair, the first: it is the one that the event names.
            score, track = max(
                ((row[index], track) for track, row in rows.items()), key=itemgetter(0), default=(0.0, 1)
            )
            bars.append((label, score, track))
        if len(bars) > MAX_ROWS:
            bars = sorted(bars, key=lambda bar: -round(bar[1], 1))[:MAX_ROWS]
        threshold = threshold_at(self._workspace.sensitivity, model.threshold)
        if (bars, threshold) != (self.bars, self._threshold):
            resized = len(bars) != len(self.bars)
            self.bars, self._threshold = bars, threshold
            if resized:
                self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, len(self.bars) * _ROW_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        name_px, row_px = self.width() * _NAME_SHARE, self.height() / max(len(self.bars), 1)
        with QPainter(self) as painter:
            for number, (label, score, track) in enumerate(self.bars):
                painter.setPen(theme.TEXT if score >= self._threshold else theme.MUTED)
                name = QRectF(0, number * row_px, name_px - 6, row_px)
                write(painter, name, spoken(label), Qt.AlignmentFlag.AlignVCenter)
                bar = QRectF(name_px, round(name.center().y()) - 4, self.width() - name_px, 8)
                fill(painter, bar, theme.RAISED, 3)
                fill(
                    painter,
                    bar.adjusted(0, 0, (score - 1) * bar.width(), 0),
                    theme.colour(person_colour(track)),
                    3,
                )
                painter.fillRect(
                    QRectF(round(name_px + self._threshold * bar.width()), bar.top() - 2, 1, 12), theme.FAINT
                )
