"""The model's gestures as a strip of cards, each with a figure that shows how to make it."""

import time
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QFrame, QScrollArea, QSizePolicy

from app.window import theme
from app.window.panels.figures import draw_preview
from app.window.panels.parts import fill, row, write
from app.window.state.palette import person_colour
from app.window.state.previews import Preview
from app.window.state.wording import spoken
from app.window.state.workspace import View, Workspace

_FRAME_STRIDE = 2
_NAME_LINES = 2


class GestureCard(QAbstractButton):
    def __init__(self, label: str, key: str = "") -> None:
        super().__init__()
        self.label, self._title = label, f"{key} {spoken(label)}".strip()
        self.preview: Preview | None = None
        self._frame = 0
        self._highlight: QColor | None = None
        self._sprites: dict[int, QPixmap] = {}
        self.setAccessibleName(spoken(label))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def advance(self, preview: Preview | None, highlight: QColor | None) -> None:
        frame = preview.frame_at(time.monotonic()) // _FRAME_STRIDE * _FRAME_STRIDE if preview else 0
        if preview is not self.preview:
            self.preview = preview
            self._sprites.clear()
            self.update()
        if highlight != self._highlight:
            self._highlight = highlight
            self.update()
        if frame != self._frame:
            self._frame = frame
            self.update(self._figure_box().toAlignedRect())

    def set_font_size(self, size_px: int) -> None:
        if (font := self.font()).pixelSize() != size_px:
            font.setPixelSize(size_px)
            self.setFont(font)
            self._sprites.clear()

    def minimumSizeHint(self) -> QSize:
        longest = max(
            (self.fontMetrics().horizontalAdvance(word) for word in spoken(self.label).split()), default=0
        )
        return QSize(min(max(longest + 10, 72), 200), 0)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def resizeEvent(self, event: object) -> None:
        self._sprites.clear()

    def paintEvent(self, event: QPaintEvent) -> None:
        box, figure = QRectF(self.rect()), self._figure_box()
        with QPainter(self) as painter:
            if figure.toAlignedRect() != event.rect():
                pointed_at = self.isEnabled() and (self.underMouse() or self.hasFocus())
                fill(painter, box, self._highlight or (theme.MUTED if pointed_at else theme.RAISED), 8)
                fill(painter, box.adjusted(2, 2, -2, -2), theme.RAISED, 6)
                painter.setPen(self._highlight or theme.TEXT)
                name = box.adjusted(3, figure.bottom() if self.preview else 0, -3, -3)
                if how := self.preview and self.preview.hand and self.preview.hand.sign.how:
                    name.setHeight(name.height() / 2)
                painter.drawText(name, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._title)
                if how:
                    small = self.font()
                    small.setPixelSize(round(0.85 * small.pixelSize()))
                    painter.setFont(small)
                    painter.setPen(theme.MUTED)
                    write(painter, name.translated(0, name.height()), how, Qt.AlignmentFlag.AlignCenter)
            if self.preview:
                painter.drawPixmap(figure.topLeft(), self._sprite(self.preview, figure))

    def _figure_box(self) -> QRectF:
        side = max(min(self.height() - _NAME_LINES * self.fontMetrics().height() - 8, self.width() - 8), 1)
        return QRectF((self.width() - side) // 2, 4, side, side)

    def _sprite(self, preview: Preview, box: QRectF) -> QPixmap:
        """Drawn once: a dozen smooth figures at every repaint would cost as much as the cloud."""
        if self._frame not in self._sprites:
            sprite = QPixmap(box.size().toSize() * self.devicePixelRatioF())
            sprite.fill(theme.RAISED)
            with QPainter(sprite) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(sprite.width(), sprite.height())
                draw_preview(painter, preview, self._frame)
            sprite.setDevicePixelRatio(self.devicePixelRatioF())
            self._sprites[self._frame] = sprite
        return self._sprites[self._frame]


class GestureStrip(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: tuple[tuple[str, ...], bool] = (), False
        self.cards: list[GestureCard] = []
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def refresh(self) -> None:
        """In Record, the cards are those of the session."""
        model, live, booth = self._workspace.model, self._workspace.live, self._workspace.booth
        recording, studio = self._workspace.view is View.RECORD, booth.studio
        labels = booth.gestures if recording else model.labels if model else ()
        keyed = studio is not None and studio.plan.free
        if (labels, keyed) != self._listed:
            self._listed = labels, keyed
            self.cards = [GestureCard(label, f"{n} ·" * keyed) for n, label in enumerate(labels, 1)]
            for card in self.cards:
                card.clicked.connect(partial(self._request, card.label))
            holder = QFrame()
            row(holder, *self.cards).setSpacing(6)
            self.setWidget(holder)
        self.setFixedHeight(max(100, self.window().height() // 6))
        captions = self._workspace.readout().captions().values()
        highlights = {event.label: theme.colour(person_colour(event.track)) for event in captions}
        previews = booth.previews if recording else self._workspace.previews
        wanted = studio.prompt.label if studio else live and live.requested
        for card in self.cards:
            asked = theme.ZONE if wanted == card.label else None
            card.setEnabled(keyed if studio else live is not None and card.label in live.requestable)
            card.set_font_size(max(13, min(self.window().height() // 64, self.window().width() // 112)))
            card.advance(previews.get(card.label), highlights.get(card.label, asked))
            if studio and asked:
                self.ensureWidgetVisible(card)

    def _request(self, label: str, *_: object) -> None:
        if studio := self._workspace.booth.studio:
            studio.press(studio.plan.gestures.index(label) + 1)
        elif live := self._workspace.live:
            live.request(label)
