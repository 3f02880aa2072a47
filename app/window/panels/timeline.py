"""Replay's timeline: labels, predictions and scores over time. A drag scrubs, or edits a label."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QShortcut,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from app.window import theme
from app.window.panels.parts import fill, write
from app.window.state.label_drag import Grip, LabelDrag, grip_at
from app.window.state.palette import label_colour
from app.window.state.replay import Replay
from app.window.state.time_span import TimeSpan
from app.window.state.wording import clock, spoken
from app.window.state.workspace import Workspace
from recognizer.sessions.labels import IGNORE
from recognizer.stream.events import threshold_at

_NAMES_PX = 88
_ROWS = {"Labels": (20, 24), "Predictions": (47, 24), "Scores": (74, 46)}
"""Each row's top and height, in pixels."""
_TICKS_S = (0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600)
_TICK_PX = 70
_GRIP_PX = 6
_LEFT = Qt.AlignmentFlag.AlignVCenter
_ZOOM_KEYS = {"+": 0.5, "=": 0.5, "-": 2.0, "0": math.inf}
_CURSORS = {Grip.NOTHING: Qt.CursorShape.CrossCursor, Grip.BODY: Qt.CursorShape.OpenHandCursor}


class Timeline(QWidget):
    rename_asked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._replay: Replay | None = None
        self.shown = TimeSpan.whole(0)
        self._rows = QPixmap()
        self._drawn: object = None
        self._playhead_px = 0
        self._followed_s = 0.0
        self._resume = self._scrubbing = False
        self._drag: LabelDrag | None = None
        self.setFixedHeight(122)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for key, factor in _ZOOM_KEYS.items():
            QShortcut(QKeySequence(key), self, partial(self._zoom, factor))

    def refresh(self) -> None:
        replay = self._workspace.replay
        if replay is not self._replay:
            self._replay, self.shown = replay, TimeSpan.whole(replay.playhead.end_s if replay else 0)
        analysis = replay.analysis if replay else None
        if replay and replay.playhead.time_s != self._followed_s and not self._drag:
            self._followed_s = replay.playhead.time_s
            self.shown = self.shown.showing(self._followed_s)
        # The rows are drawn again only when the analysis has moved on by a few pixels.
        reached = (
            analysis and analysis.running and min(self.x_of(max(analysis.reached_s, 0)), self.width()) // 8
        )
        editor = replay and replay.labelling.editor
        edited = editor and (editor.labels, editor.selected), self._drag and self._drag.draft
        state = replay, edited, analysis, reached, self.shown, self.size(), self.devicePixelRatioF()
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
        replay, time_s = self._replay, self._time_at(event.position())
        if replay is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if (editor := replay.labelling.editor) and self._is_over("Labels", event):
            self._drag = LabelDrag(replay.labelling, editor, time_s, self._grip_s())
        self._scrubbing = self._drag is None
        self._resume = self._scrubbing and replay.playhead.playing
        replay.playhead.pause()
        replay.playhead.seek(time_s)
        self.refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        replay, time_s = self._replay, self._time_at(event.position())
        if replay is None:
            return
        if self._drag or self._scrubbing:
            with self._workspace.notices.reporting():
                if (shown_s := self._drag.move(time_s) if self._drag else time_s) is not None:
                    replay.playhead.seek(shown_s)
            self.refresh()
        elif (editor := replay.labelling.editor) and self._is_over("Labels", event):
            grip = grip_at(editor, time_s, self._grip_s())[1]
            self.setCursor(_CURSORS.get(grip, Qt.CursorShape.SizeHorCursor))
        else:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag.finish()
        if self._replay and self._resume and self._replay.playhead.time_s < self._replay.playhead.end_s:
            self._replay.playhead.play()
        self._drag, self._scrubbing, self._resume = None, False, False
        self.refresh()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        on_label, self._drag = self._drag and self._drag.span, None
        if on_label:
            self.rename_asked.emit()
        elif self._replay and self._is_over("Predictions", event):
            with self._workspace.notices.reporting():
                self._replay.accept_at(self._time_at(event.position()), self._grip_s())

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() or abs(turn.x()) > abs(turn.y()):
            self.shown = self.shown.shifted(-0.001 * (turn.x() or turn.y()))
        else:
            self.shown = self.shown.zoomed(0.997 ** turn.y(), self._time_at(event.position()))
        self.refresh()

    def _zoom(self, factor: float) -> None:
        if self._replay:
            time_s = self._replay.playhead.time_s
            self.shown = self.shown.showing(time_s).zoomed(factor, time_s)
            self.refresh()

    def _is_over(self, row: str, event: QMouseEvent) -> bool:
        return self._row(row).adjusted(-_GRIP_PX, 0, _GRIP_PX, 0).contains(event.position())

    def _grip_s(self) -> float:
        return _GRIP_PX * self.shown.length_s / self._width_px()

    def _width_px(self) -> int:
        return max(self.width() - _NAMES_PX - 6, 1)

    def _time_at(self, position: QPointF) -> float:
        return self.shown.time_at(min(max((position.x() - _NAMES_PX) / self._width_px(), 0), 1))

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
        self._draw_labels(painter, replay, labels)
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

    def _draw_labels(self, painter: QPainter, replay: Replay, known: Sequence[str]) -> None:
        row, editor, drag = self._row("Labels"), replay.labelling.editor, self._drag
        selected = drag.draft if drag else editor.selected if editor else None
        spans = [span for span in replay.spans or () if not (drag and span is drag.span)]
        spans += [drag.draft] if drag and drag.draft else []
        spans.sort(key=lambda span: span.label != IGNORE)  # which may lie under others
        labels = list(dict.fromkeys([*known, *sorted({span.label for span in spans} - {IGNORE})]))
        self._draw_spans(painter, row, ((span.start_s, span.end_s, span.label) for span in spans), labels)
        if selected:
            left, right = (
                min(max(self.x_of(t), 0), self.width()) for t in (selected.start_s, selected.end_s)
            )
            painter.setPen(QPen(theme.TEXT, 2))
            painter.drawRect(QRectF(round(left), row.top() + 1, round(right - left), row.height() - 2))
        if editor and not spans:
            painter.setPen(theme.FAINT)
            write(painter, row.adjusted(8, 0, 0, 0), "No labels yet. Drag here to draw one", _LEFT)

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
                theme.colour(label_colour(labels.index(label))) if label in labels else QColor(theme.LINE)
            )
            box = QRectF(left, row.top() + 2, max(right - left, 2), row.height() - 4)
            fill(painter, box, colour, 3)
            if box.width() > 30:
                painter.setPen(theme.STAGE if label in labels else theme.MUTED)
                write(painter, box.adjusted(5, 0, -2, 0), spoken(label), _LEFT)
