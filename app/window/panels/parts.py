"""Small widgets that the panels share. None of them reads its text as markup."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QPushButton, QSizePolicy, QWidget

from app.window import theme


class Text(QLabel):
    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:  # one very long word, such as a path, must not widen the window
            policy = self.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            self.setSizePolicy(policy)


class Line(QWidget):
    """One muted line that changes often. Unlike a QLabel's, its text never lays the window out anew."""

    def __init__(self, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.text = ""
        self._alignment = alignment | Qt.AlignmentFlag.AlignVCenter
        self.setMinimumHeight(self.fontMetrics().height())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def say(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.MUTED)
            write(painter, QRectF(self.rect()), self.text, self._alignment)


class Pill(QWidget):
    """Words on a dark plate, laid over the 3D view."""

    def __init__(self, parent: QWidget, *, bold: bool = True) -> None:
        super().__init__(parent)
        self.text = ""
        self._look: tuple[str, QColor, int, int] | None = None
        self._colour = theme.TEXT
        self._font = QFont(self.font())
        self._font.setBold(bold)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str, colour: QColor, size_px: int, room_px: int) -> None:
        """Long text shrinks to fit `room_px`, down to half the size, and is then cut short."""
        if self._look == (text, colour, size_px, room_px):
            return
        self._look, self.text, self._colour = (text, colour, size_px, room_px), text, colour
        self._font.setPixelSize(size_px)
        needed_px = QFontMetrics(self._font).horizontalAdvance(text) + 1.3 * size_px
        size_px = max(int(size_px * min(room_px / needed_px, 1)), size_px // 2, 11)
        self._font.setPixelSize(size_px)
        metrics = QFontMetrics(self._font)
        width_px = min(metrics.horizontalAdvance(text) + round(1.2 * size_px), room_px)
        self.resize(width_px, metrics.height() + max(10, size_px // 6))
        self.setVisible(bool(text))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        plate = QColor(theme.STAGE)
        plate.setAlpha(205)
        with QPainter(self) as painter:
            fill(painter, QRectF(self.rect()), plate, self.height() / 4)
            painter.setFont(self._font)
            painter.setPen(self._colour)
            write(painter, QRectF(self.rect()), self.text, Qt.AlignmentFlag.AlignCenter)


def write(painter: QPainter, box: QRectF, text: str, alignment: Qt.AlignmentFlag) -> None:
    """One line, cut short with an ellipsis if the box is too narrow."""
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, alignment | Qt.TextFlag.TextSingleLine, shown)


def fill(painter: QPainter, box: QRectF, colour: QColor, radius_px: float) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, radius_px, radius_px)
    painter.restore()


def button(text: str, action: Callable[[], object], tip: str = "", *, checkable: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setCheckable(checkable)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def row(frame: QFrame, *widgets: QWidget | None, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    """Lay widgets side by side. None is a gap that stretches; `margins` are across and down."""
    return _lay_out(QBoxLayout(QBoxLayout.Direction.LeftToRight, frame), widgets, margins)


def column(frame: QFrame, *widgets: QWidget | None, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _lay_out(QBoxLayout(QBoxLayout.Direction.TopToBottom, frame), widgets, margins)


def _lay_out(layout: QBoxLayout, widgets: tuple[QWidget | None, ...], margins: tuple[int, int]) -> QBoxLayout:
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(8)
    for widget in widgets:
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget)
    return layout
