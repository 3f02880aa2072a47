"""The 3D view with the words that lie over it, and the mouse that edits zones in it."""

import time
from collections.abc import Iterable

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent

from app.window import theme
from app.window.panels.cloud_view import CloudView, on_floor
from app.window.panels.parts import Pill
from app.window.panels.record.prompter import Prompter
from app.window.panels.spot_mark import SpotMark
from app.window.state.guidance import guidance, simulation_notice
from app.window.state.palette import person_colour
from app.window.state.wording import spoken
from app.window.state.workspace import Workspace
from app.window.state.zone_plan import Place

CAPTION_SHARE = 0.15
"""Of the view's height: capitals about 15 mm tall on a laptop, which can be read from three metres."""
_EDGE_PX = 14
_FLASH_S = 3.0


class Stage(CloudView):
    rename_asked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tags: list[Pill] = []
        self.caption = Pill(self)
        self.hint = Pill(self, bold=False)
        self.simulated = Pill(self, bold=False)
        self.spot = SpotMark(workspace, self, self._floor)
        self.prompter = Prompter(self)
        self._dragging_zone = False
        self._flash = "", 0.0
        self.setMouseTracking(True)
        self.frameSwapped.connect(self._drawn)

    def advance(self) -> bool:
        """Show the newest picture. Returns whether the view changed."""
        moved = self.show_picture(self._workspace.picture)
        if moved:
            self.refresh()
        return moved

    def flash(self, hint: str) -> None:
        """Show this hint for a moment, in place of the usual one."""
        self._flash = hint, time.monotonic() + _FLASH_S

    def refresh(self) -> None:
        feed = self._workspace.feed
        zones, selected = (feed.zones.zones, feed.zones.selected) if feed else ((), None)
        self.show_zones(zones, selected)
        self.spot.refresh()
        captions = self._workspace.readout().captions()
        tags = []
        if picture := self.picture:
            for zone in zones if picture.levelled else ():
                corner = on_floor((zone.x_max, zone.z_max), picture.floor_m + 0.15)
                tags.append((zone.name, theme.ZONE, 13, corner))
            for figure in picture.figures:
                event = captions.get(figure.track)
                role = " · in control" if figure is self.spot.performer else ""
                text = spoken(event.label) if event else f"Person {figure.track}{role}"
                size_px = max(14, self.height() // (22 if event else 40))
                tags.append(
                    (text, theme.colour(figure.colour), size_px, (*figure.centre[:2], figure.head_m + 0.06))
                )
        studio = self._workspace.booth.studio
        self._show_tags(() if studio else tags)

        room_px = self.width() - 2 * _EDGE_PX
        newest = next(reversed(captions.values()), None) if not self.from_above else None
        text, colour = (
            (spoken(newest.label), theme.colour(person_colour(newest.track))) if newest else ("", theme.TEXT)
        )
        self.caption.say(text, colour, round(self.height() * CAPTION_SHARE), room_px)
        self.simulated.say(simulation_notice(self._workspace), theme.ZONE, 13, room_px)
        flashed = self._flash[0] if time.monotonic() < self._flash[1] else ""
        editing_zones = self.from_above and not self.spot.editing
        hint = flashed or self.spot.hint() or guidance(self._workspace, editing_zones=editing_zones)
        self.prompter.show_prompt(studio.prompt if studio else None, self)
        self.hint.say("" if newest or studio else hint, theme.TEXT, max(15, self.height() // 28), room_px)
        self.simulated.move(_EDGE_PX, _EDGE_PX)
        for pill in (self.caption, self.hint):
            top = (
                self.height() - pill.height() - _EDGE_PX if picture else (self.height() - pill.height()) // 2
            )
            pill.move((self.width() - pill.width()) // 2, top)

    def look_from_above(self, editing: bool) -> None:
        self.from_above = editing
        self.follow()
        self.unsetCursor()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        feed, place = self._workspace.feed, self._place(event)
        if feed and place and event.button() == Qt.MouseButton.LeftButton:
            self._dragging_zone = True
            feed.zones.press(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        feed, place = self._workspace.feed, self._place(event)
        if not (self.from_above and event.buttons() & Qt.MouseButton.LeftButton):
            super().mouseMoveEvent(event)
        if feed and place and self._dragging_zone:
            with self._workspace.notices.reporting():
                feed.zones.drag(place)
        elif feed and place:
            inside = feed.zones.zone_at(place) is not None
            shape = Qt.CursorShape.OpenHandCursor if inside else Qt.CursorShape.CrossCursor
            self.setCursor(Qt.CursorShape.SizeAllCursor if feed.zones.corner_at(place) else shape)
        if event.buttons() != Qt.MouseButton.NoButton:
            self.refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging_zone and (feed := self._workspace.feed):
            feed.zones.release()
        self._dragging_zone = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        feed, place = self._workspace.feed, self._place(event)
        if feed and place and feed.zones.zone_at(place) is not None:
            self.rename_asked.emit()
        else:
            super().mouseDoubleClickEvent(event)

    def _drawn(self) -> None:
        if self.picture:
            self._workspace.cloud_shown.set()

    def _place(self, event: QMouseEvent) -> Place | None:
        """Zones lie in the levelled room, so they have no place until the view is level."""
        editable = self.from_above and self.picture is not None and self.picture.levelled
        return self.place_under(event.position()) if editable else None

    def _show_tags(self, tags: Iterable[tuple[str, QColor, int, tuple[float, float, float]]]) -> None:
        """Stand each text on its point of the display frame."""
        used = 0
        for text, colour, size_px, point in tags:
            foot = self.to_screen(point) or QPointF(-1, -1)
            if not (0 <= foot.x() <= self.width() and -self.height() < foot.y() <= self.height()):
                continue
            if used == len(self.tags):
                self.tags.append(Pill(self))
                self.tags[used].lower()
            tag, used = self.tags[used], used + 1
            tag.say(text, colour, size_px, self.width() // 3)
            left, top = round(foot.x() - tag.width() / 2), max(round(foot.y() - tag.height()), 0)
            if abs(left - tag.x()) + abs(top - tag.y()) > 3:  # the sensor's noise would make it tremble
                tag.move(left, top)
        for spare in self.tags[used:]:
            spare.say("", theme.TEXT, 13, 1)
