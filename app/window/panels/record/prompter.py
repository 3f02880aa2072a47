"""The large prompts over the 3D view, for a performer who stands three metres from the screen."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app import prompts
from app.window import theme
from app.window.panels.parts import Pill
from recognizer.sessions.guided.prompt import Phase, Prompt, Verdict

_HEADLINE_SHARE = 0.15
_COUNT_SHARE = 0.24
_DETAIL_SHARE = 0.05
"""Of the view's height."""
_FRAME_PX = 10
_EDGE_PX = 18


class Prompter(QWidget):
    """Covers its parent. Its border lights up while the performer should act."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headline, self.count, self.news = Pill(self), Pill(self), Pill(self)
        self.detail = Pill(self, bold=False)
        self.frame: QColor | None = None
        self._shown: object = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_prompt(self, prompt: Prompt | None, view: QWidget) -> None:
        if self._shown == (prompt, view.size()):
            return
        self._shown = prompt, view.size()
        self.setVisible(prompt is not None)
        if prompt is None:
            return
        self.resize(view.size())
        width, height, room_px = self.width(), self.height(), self.width() - 2 * _EDGE_PX
        acting = prompt.phase in (Phase.GO, Phase.NATURAL)
        colour = theme.ACCENT if acting else theme.TEXT
        self.frame = theme.ALARM if prompt.warning else theme.ACCENT if acting else None
        news_colour = (
            theme.ALARM if prompt.warning else theme.ACCENT if prompt.verdict is Verdict.KEPT else theme.ZONE
        )
        self.headline.say(prompts.headline(prompt), colour, round(height * _HEADLINE_SHARE), room_px)
        self.detail.say(prompts.detail(prompt), theme.TEXT, round(height * _DETAIL_SHARE), room_px)
        self.count.say(
            str(prompt.seconds or ""), colour, round(height * _COUNT_SHARE / (1 + acting)), room_px
        )
        self.news.say(prompt.warning or prompt.verdict.value, news_colour, round(height * 0.075), room_px)

        top = height - _EDGE_PX
        for pill in (self.detail, self.headline):
            top -= pill.height() + 4
            pill.move((width - pill.width()) // 2, top)
        self.news.move((width - self.news.width()) // 2, _EDGE_PX)
        self.count.move(
            width - self.count.width() - _EDGE_PX, (top - self.count.height() + _EDGE_PX * 3) // 2
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.frame:
            with QPainter(self) as painter:
                painter.setPen(QPen(self.frame, 2 * _FRAME_PX, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(QRectF(self.rect()))
