"""The gestures recognised so far, the newest on top. In Replay a click goes to that moment."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from app.window import theme
from app.window.state.palette import person_colour
from app.window.state.wording import clock, spoken
from app.window.state.workspace import Workspace
from recognizer.stream.events import Event

type Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    events: Sequence[Event] = ()

    def replace(self, events: Sequence[Event]) -> None:
        self.beginResetModel()
        self.events = events
        self.endResetModel()

    def event_at(self, index: Index) -> Event:
        return self.events[-1 - index.row()]

    def rowCount(self, parent: Index = _ROOT) -> int:  # noqa: N802
        return len(self.events)

    def columnCount(self, parent: Index = _ROOT) -> int:  # noqa: N802
        return 3

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        event = self.event_at(index)
        if role == Qt.ItemDataRole.DisplayRole:
            what = spoken(event.label) + (f" · {event.zone}" if event.zone else "")
            return (clock(event.at), what, f"{event.confidence:.0%}")[index.column()]
        if role == Qt.ItemDataRole.ForegroundRole:
            return theme.colour(person_colour(event.track)) if index.column() == 1 else theme.MUTED
        return None


class EventLog(QTableView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(0, self.fontMetrics().horizontalAdvance("000:00:00") + 14)
        self.setColumnWidth(2, self.fontMetrics().horizontalAdvance("100%") + 14)
        self.clicked.connect(self._go_to)
        self.activated.connect(self._go_to)

    def refresh(self) -> None:
        events = self._workspace.readout().events
        if events is not self._rows.events:
            self._rows.replace(events)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._rows.events:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.FAINT)
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignLeft, "None yet")

    def _go_to(self, index: QModelIndex) -> None:
        replay = self._workspace.replay
        if replay and self._workspace.feed is replay:
            replay.playhead.pause()
            replay.playhead.seek(self._rows.event_at(index).at + 0.001)
