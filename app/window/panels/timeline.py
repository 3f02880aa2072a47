"""Replay's timeline: labels, predictions and scores over time. Drag scrubs, the wheel zooms."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from app.window import theme
from app.window.panels.parts import fill, write
from app.window.state.palette import label_colour
from app.window.state.replay import Replay
from app.window.state.time_span import TimeSpan
from app.window.state.wording import clock, spoken
from app.window.state.workspace import Workspace
from recognizer.stream.events import threshold_at

_NAMES_PX = 88
_ROWS = {"Labels": (20, 24), "Predictions": (47, 24), "Scores": (74, 46)}
"""Each row's top and height, in pixels."""
_TICKS_S = (0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600)
_TICK_PX = 70
_LEFT = Qt.AlignmentFlag.AlignVCenter


class Timeline(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._replay: Replay | None = None
        self.shown = TimeSpan.whole(0)
        self._rows = QPixmap()
        self._drawn: object = None
        self._playhead_px = 0
        self._resume = False
        self.setFixedHeight(122)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def refresh(self) -> None:
        replay = self._workspace.replay
        if replay is not self._replay:
            self._replay, self.shown = replay, TimeSpan.whole(replay.playhead.end_s if replay else 0)
        analysis = replay.analysis if replay else None
        if replay:
            self.shown = self.shown.showing(replay.playhead.time_s)
        # The rows are drawn again only when the analysis has moved on by a few pixels.
        reached = (
            analysis and analysis.running and min(self.x_of(max(analysis.reached_s, 0)), self.width()) // 8
        )
        state = replay, analysis, reached, self.shown, self.size(), self.devicePixelRatioF()
        if state != self._drawn:
            self._drawn = state
            self._draw_rows()
            self.update()
        if replay and (x := round(self.x_of(replay.playhead.time_s))) != self._playhead_px:
            for column in (self._playhead_px, x):
                self.update(column - 6, 0, 13, self.height())
            self._playhead_px = x

    def x_of(self, time_s: float) -> float:
        return _NAMES_PX + self.shown.share_of(time_s) * self._width_px()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._rows)
            if self._replay:
                painter.fillRect(QRectF(self._playhead_px - 1, 14, 2, self.height()), theme.TEXT)
                fill(painter, QRectF(self._playhead_px - 5, 10, 10, 10), theme.TEXT, 5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._replay:
            self._resume = self._replay.playhead.playing
            self._replay.playhead.pause()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._replay:
            self._replay.playhead.seek(self.shown.time_at(self._share(event.position())))
            self.refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._replay and self._resume and self._replay.playhead.time_s < self._replay.playhead.end_s:
            self._replay.playhead.play()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._replay:
            self.shown = self.shown.zoomed(0.997 ** event.angleDelta().y(), self._replay.playhead.time_s)
            self.refresh()

    def _width_px(self) -> int:
        return max(self.width() - _NAMES_PX - 6, 1)

    def _share(self, position: QPointF) -> float:
        return min(max((position.x() - _NAMES_PX) / self._width_px(), 0), 1)

    def _row(self, name: str) -> QRectF:
        top, height = _ROWS[name]
        return QRectF(_NAMES_PX, top, self._width_px(), height)

    def _draw_rows(self) -> None:
        self._rows = QPixmap(self.size() * self.devicePixelRatioF())
        self._rows.setDevicePixelRatio(self.devicePixelRatioF())
        self._rows.fill(theme.PANEL)
        with QPainter(self._rows) as painter:
            painter.setPen(theme.MUTED)
            for name, (top, height) in _ROWS.items():
                write(painter, QRectF(0, top, _NAMES_PX, height), name, _LEFT)
                fill(painter, self._row(name), theme.STAGE, 4)
            if self._replay:
                painter.setClipRect(QRectF(_NAMES_PX, 0, self._width_px(), self.height()))
                self._draw_ticks(painter)
                self._draw_results(painter, self._replay)

    def _draw_ticks(self, painter: QPainter) -> None:
        least_s = self.shown.length_s * _TICK_PX / self._width_px()
        tick_s = next((tick for tick in _TICKS_S if tick >= least_s), 600 * math.ceil(least_s / 600))
        for number in range(int(self.shown.start_s / tick_s), math.ceil(self.shown.end_s / tick_s)):
            x = round(self.x_of(number * tick_s))
            painter.fillRect(QRectF(x, 3, 1, 14), theme.FAINT)
            if x + 40 < self.width():
                write(
                    painter, QRectF(x + 7, 0, _TICK_PX, 18), clock(number * tick_s, tenths=tick_s < 1), _LEFT
                )

    def _draw_results(self, painter: QPainter, replay: Replay) -> None:
        model, analysis = self._workspace.model, replay.analysis
        labels = model.labels if model else ()
        spans = ((span.start_s, span.end_s, span.label) for span in replay.spans or ())
        self._draw_spans(painter, self._row("Labels"), spans, labels)
        if replay.spans is None:
            painter.setPen(theme.FAINT)
            write(painter, self._row("Labels").adjusted(8, 0, 0, 0), "No labels for this recording", _LEFT)
        if model is None or analysis is None:
            return
        events = ((event.start, max(event.end, event.at), event.label) for event in analysis.events)
        self._draw_spans(painter, self._row("Predictions"), events, labels)

        row = self._row("Scores").adjusted(0, 3, 0, 0)
        scores, best = analysis.peaks(np.linspace(self.shown.start_s, self.shown.end_s, self._width_px() + 1))
        for x in np.flatnonzero(scores * row.height() >= 1).tolist():
            height = float(scores[x]) * row.height()
            column = QRectF(row.left() + x, row.bottom() - height, 1, height)
            painter.fillRect(column, theme.colour(label_colour(int(best[x])), 0.8))
        mark = row.bottom() - threshold_at(self._workspace.sensitivity, model.threshold) * row.height()
        painter.fillRect(QRectF(row.left(), round(mark), row.width(), 1), theme.LINE)
        if analysis.running:
            waiting = self._row("Predictions").united(row)
            waiting.setLeft(min(self.x_of(max(analysis.reached_s, self.shown.start_s)), waiting.right()))
            painter.fillRect(waiting, theme.RAISED)

    def _draw_spans(
        self, painter: QPainter, row: QRectF, spans: Iterable[tuple[float, float, str]], labels: Sequence[str]
    ) -> None:
        drawn_px = -1
        for start_s, end_s, label in spans:
            if end_s < self.shown.start_s or start_s > self.shown.end_s:
                continue
            left, right = max(self.x_of(start_s), row.left()), min(self.x_of(end_s), row.right())
            if right - left < 1 and round(left) == drawn_px:  # a long file has many spans to a pixel
                continue
            drawn_px = round(left)
            colour = (
                theme.colour(label_colour(labels.index(label))) if label in labels else QColor(theme.FAINT)
            )
            box = QRectF(left, row.top() + 2, max(right - left, 2), row.height() - 4)
            fill(painter, box, colour, 3)
            if box.width() > 30:
                painter.setPen(theme.STAGE if label in labels else theme.TEXT)
                write(painter, box.adjusted(5, 0, -2, 0), spoken(label), _LEFT)
