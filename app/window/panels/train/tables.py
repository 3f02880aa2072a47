"""Read-only tables in the window's style."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from app.window import theme

ROW_PX = 26
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Table(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_PX)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(ROW_PX)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def lay_out(self, rows: int, columns: list[tuple[str, int]]) -> None:
        """Empty the table. Each column has a heading and a width; the first is aligned to the left."""
        self.clear()
        self.setRowCount(rows)
        self.setColumnCount(len(columns))
        for number, (heading, width_px) in enumerate(columns):
            self.setHorizontalHeaderItem(number, _item(heading, number, theme.MUTED))
            self.setColumnWidth(number, width_px)

    def put(self, row: int, column: int, text: str, colour: QColor = theme.TEXT) -> QTableWidgetItem:
        item = _item(text, column, colour)
        self.setItem(row, column, item)
        return item


def _item(text: str, column: int, colour: QColor) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setForeground(colour)
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter if column else LEFT)
    return item
