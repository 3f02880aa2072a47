"""The spot on the 3D view's floor, the ring round whoever holds it, and the mouse that moves it."""

from dataclasses import replace

import numpy as np
import pyqtgraph.opengl as gl
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent

from app.outputs.spot import Place, within_range
from app.window import theme
from app.window.panels.cloud_view import CloudView, on_floor
from app.window.state.live import Live
from app.window.state.picture import Figure
from app.window.state.workspace import Workspace

_RING_M = 0.7
_CROSS_M = 0.1
_TURN = np.linspace(0, 2 * np.pi, 73)


class SpotMark(QObject):
    """Shows while it matters: when an output is on, or while outputs are being chosen."""

    def __init__(self, workspace: Workspace, view: CloudView, floor: gl.GLLinePlotItem) -> None:
        super().__init__(view)
        self.editing = False
        self._workspace, self._view = workspace, view
        self._grip: Place | None = None
        """From where the spot was grabbed to its middle."""
        self._drawn: object = None
        self._oval = gl.GLLinePlotItem(floor, glOptions="translucent", mode="lines", width=2)
        self._ring = gl.GLLinePlotItem(floor, glOptions="translucent", mode="line_strip", width=5)
        for line in (self._oval, self._ring):
            line.setDepthValue(2)
            line.hide()
        view.installEventFilter(self)

    @property
    def performer(self) -> Figure | None:
        """Who is highlighted."""
        figures = self._view.picture.figures if self._live() and self._view.picture else ()
        return next((one for one in figures if one.track == self._workspace.outputs.performer), None)

    def hint(self) -> str:
        live, picture = self._live(), self._view.picture
        if not (live and picture and picture.levelled) or live.trouble or live.empty_room.countdown_s:
            return ""
        if self.editing:
            return "Drag the oval to where the performer stands"
        waiting = any(figure.watched for figure in picture.figures) and not (
            self.performer or self._view.from_above
        )
        return "Stand in the oval to take control" if waiting else ""

    def refresh(self) -> None:
        live, performer = self._live(), self.performer
        spot = self._workspace.outputs.spot_of(live) if live else None
        feet = performer and (round(-performer.centre[0], 2), round(performer.centre[1], 2), performer.colour)
        if self._drawn == (spot, feet):
            return
        self._drawn = spot, feet
        self._oval.setVisible(spot is not None)
        self._ring.setVisible(feet is not None)
        if spot:
            cross = ((-_CROSS_M, 0), (_CROSS_M, 0), (0, -_CROSS_M), (0, _CROSS_M))
            middle = [on_floor((spot.x_m + x, spot.z_m + z)) for x, z in cross]
            dashes = _outline(spot.x_m, spot.z_m, spot.width_m, spot.depth_m)[:-1]  # drawn in pairs
            self._oval.setData(pos=np.concatenate([dashes, middle]), color=theme.TEXT.getRgbF())
        if feet:
            self._ring.setData(pos=_outline(feet[0], feet[1], _RING_M, _RING_M), color=(*feet[2], 1.0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While outputs are chosen, the left button is the spot's and not the zones'."""
        if not (self.editing and isinstance(event, QMouseEvent)):
            return False
        if (event.buttons() | event.button()) & ~Qt.MouseButton.LeftButton:
            return False
        live, place = self._live(), self._view.place_under(event.position())
        if live:
            self._drag(live, event.type(), place)
        return True

    def _drag(self, live: Live, kind: QEvent.Type, place: Place | None) -> None:
        outputs = self._workspace.outputs
        spot = outputs.spot_of(live)
        inside = place is not None and spot.reach(place) <= 1
        self._view.setCursor(Qt.CursorShape.OpenHandCursor if inside else Qt.CursorShape.ArrowCursor)
        if place and inside and kind == QEvent.Type.MouseButtonPress:
            self._grip = spot.x_m - place[0], spot.z_m - place[1]
        elif self._grip and kind == QEvent.Type.MouseButtonRelease:
            self._grip = None
            outputs.move_spot(live, spot)
        elif self._grip and place:
            x_m, z_m = within_range((place[0] + self._grip[0], place[1] + self._grip[1]))
            outputs.move_spot(live, replace(spot, x_m=round(x_m, 2), z_m=round(z_m, 2)), remember=False)
            self.refresh()

    def _live(self) -> Live | None:
        """The sensor on screen, if its spot is to be shown."""
        live, outputs = self._workspace.live, self._workspace.outputs
        matters = (self.editing or outputs.any_on) and not outputs.everyone
        return live if matters and self._workspace.feed is live else None


def _outline(x_m: float, z_m: float, width_m: float, depth_m: float) -> NDArray[np.float64]:
    places = zip(x_m + np.cos(_TURN) * width_m / 2, z_m + np.sin(_TURN) * depth_m / 2, strict=True)
    return np.array([on_floor(place) for place in places])
