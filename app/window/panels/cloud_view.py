"""The 3D view: cloud, floor grid and zone boxes, in the display frame of `state.picture`."""

import math
import time

import numpy as np
import pyqtgraph.opengl as gl
from numpy.typing import ArrayLike, NDArray
from OpenGL.GL import GL_DEPTH_TEST
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMatrix4x4, QMouseEvent, QResizeEvent, QVector3D, QWheelEvent

from app.window import theme
from app.window.state.picture import Picture
from app.window.state.viewpoint import VERTICAL_FOV_DEG, Follower, Viewpoint, facing, overhead
from app.window.state.zone_plan import Place, corners
from recognizer.scene.zones import Zone

ZONE_HEIGHT_M = 2.0
_GRID_HALF_WIDTH_M = 4.0
_GRID_DEPTH_M = 7.0
_GRID_PITCH_M = 0.5
_LIFT_M = 0.04  # lines on the floor itself would be hidden by its points
_HANDLE_PX = 13
_GLIDE_REDRAW_S = 0.045  # longer than a frame lasts, so that a glide adds no redraws to a running stream
_ORBIT_DEG_PER_PX = 0.35


class CloudView(gl.GLViewWidget):  # type: ignore[misc]  # pyqtgraph has no types
    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.from_above = False
        self.following = True
        self._follower = Follower()
        self._moved_s = 0.0
        self._last_mouse = QPointF()
        self._drawn_zones: object = None
        self._cloud = gl.GLScatterPlotItem(glOptions="opaque", pxMode=False)
        self._floor = gl.GLLinePlotItem(glOptions="translucent", mode="lines", **_grid())
        self._boxes = gl.GLLinePlotItem(self._floor, glOptions="translucent", mode="lines", width=2)
        self._handles = gl.GLScatterPlotItem(self._floor, glOptions={GL_DEPTH_TEST: False}, color=theme.ZONE)
        self._floor.setDepthValue(1)
        for on_top in (self._boxes, self._handles):
            on_top.setDepthValue(2)
        self.addItem(self._cloud)
        self.addItem(self._floor)
        self._floor.hide()
        self.setBackgroundColor(theme.STAGE)
        self.setMinimumSize(320, 200)

    def show_picture(self, picture: Picture | None) -> bool:
        """Called at the display's rate. Returns whether anything moved."""
        fresh, first = picture is not self.picture, self.picture is None
        self.picture = picture
        if fresh:
            self._cloud.setVisible(picture is not None)
            self._floor.setVisible(picture is not None and picture.levelled)
        if picture is None:
            return fresh
        if fresh:
            cloud = picture.cloud
            sizes = cloud.sizes_m * self.devicePixelRatioF()  # pyqtgraph counts logical pixels
            self._cloud.setData(pos=cloud.positions, color=cloud.colours, size=sizes)
            self._floor.resetTransform()
            self._floor.translate(0, 0, picture.floor_m)
        return self._glide(picture, fresh, first) or fresh

    def show_zones(self, zones: tuple[Zone, ...], selected: int | None) -> None:
        if self._drawn_zones == (zones, selected, self.from_above):
            return
        self._drawn_zones = zones, selected, self.from_above
        self._boxes.setVisible(bool(zones))
        self._handles.setVisible(bool(zones) and self.from_above)
        if zones:
            strength = [1.0 if index == selected and self.from_above else 0.6 for index in range(len(zones))]
            ends, colours = zip(*map(_box, zones, strength, strict=True), strict=True)
            self._boxes.setData(pos=np.concatenate(ends), color=np.concatenate(colours))
            places = [on_floor(place) for zone in zones for place in corners(zone)]
            self._handles.setData(pos=np.array(places), size=_HANDLE_PX * self.devicePixelRatioF())

    def follow(self) -> None:
        self.following = True

    def to_screen(self, point: ArrayLike) -> QPointF | None:
        """Where a point of the display frame appears; None if it is behind the viewer."""
        x, y, _, w = self._matrix() @ np.append(point, 1)
        return QPointF((1 + x / w) * self.width() / 2, (1 - y / w) * self.height() / 2) if w > 0 else None

    def place_under(self, position: QPointF) -> Place | None:
        """The place on the floor under a position in the view; None above the horizon."""
        if self.picture is None:
            return None
        x, y = 2 * position.x() / self.width() - 1, 1 - 2 * position.y() / self.height()
        ends = np.linalg.solve(self._matrix(), [[x, x], [y, y], [-1, 0.99], [1, 1]])
        near, far = (ends[:3] / ends[3]).T
        height_m, drop_m = near[2] - self.picture.floor_m, near[2] - far[2]
        if height_m * drop_m <= 0:
            return None
        hit = near + (far - near) * height_m / drop_m
        return -float(hit[0]), float(hit[1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        # pyqtgraph fixes the field's width, which would cut off heads in a wide window.
        half = math.tan(math.radians(VERTICAL_FOV_DEG / 2)) * self.width() / self.height()
        self.opts["fov"] = 2 * math.degrees(math.atan(half))
        super().resizeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_mouse = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last_mouse = event.position() - self._last_mouse, event.position()
        if event.buttons() == Qt.MouseButton.NoButton:
            return
        self.following = False
        if event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers():
            self.pan(moved.x(), moved.y(), 0, relative="view")
        else:
            self.orbit(-moved.x() * _ORBIT_DEG_PER_PX, moved.y() * _ORBIT_DEG_PER_PX)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.follow()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.following = False
        distance_m = self.opts["distance"] * 0.999 ** event.angleDelta().y()
        self.setCameraPosition(distance=min(max(distance_m, 0.5), 30))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # pyqtgraph would orbit with the arrow keys, which belong to Replay

    keyReleaseEvent = keyPressEvent

    def _glide(self, picture: Picture, fresh: bool, first: bool) -> bool:
        elapsed_s = time.monotonic() - self._moved_s
        if not (self.following or first) or not (fresh or elapsed_s > _GLIDE_REDRAW_S):
            return False
        self._moved_s += elapsed_s
        goal = overhead(picture) if self.from_above else facing(picture, self.width() / self.height())
        self._follower.offer(goal)
        opts = self.opts
        x, y, z = opts["center"].toTuple()
        current = Viewpoint(x, y, z, opts["distance"], opts["elevation"], opts["azimuth"])
        step = goal if first else self._follower.advance(current, min(elapsed_s, 0.2))
        if step is not None:
            self.following = True
            self.setCameraPosition(QVector3D(*step[:3]), *step[3:])
        return step is not None

    def _matrix(self) -> NDArray[np.float64]:
        viewport = self.getViewport()
        matrix: QMatrix4x4 = self.projectionMatrix(viewport, viewport) * self.viewMatrix()
        return np.reshape(matrix.data(), (4, 4)).T


def on_floor(place: Place, height_m: float = _LIFT_M) -> tuple[float, float, float]:
    """A place of the room frame in the display frame."""
    return -place[0], place[1], height_m


def _tint(colour: QColor, opacity: ArrayLike) -> NDArray[np.float64]:
    alpha = np.ravel(opacity)
    return np.column_stack(
        [np.tile([colour.redF(), colour.greenF(), colour.blueF()], (len(alpha), 1)), alpha]
    )


def _grid() -> dict[str, NDArray[np.float64]]:
    """Short lines that fade with distance from where people stand."""
    across = np.arange(-_GRID_HALF_WIDTH_M, _GRID_HALF_WIDTH_M, _GRID_PITCH_M)
    along = np.arange(0, _GRID_DEPTH_M, _GRID_PITCH_M)
    knots = np.stack(np.meshgrid(across, along, [_LIFT_M / 2]), axis=-1).reshape(-1, 1, 3)
    ends = (knots + _GRID_PITCH_M * np.array([[0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0]])).reshape(-1, 3)
    nearness = 1 - np.hypot(ends[:, 0], ends[:, 1] - 2.6) / _GRID_HALF_WIDTH_M
    return {"pos": ends, "color": _tint(theme.FAINT, np.clip(nearness, 0, 1))}


def _box(zone: Zone, strength: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Line ends and their colours: the footprint, and edges that fade upwards so as not to hide anybody."""
    places = corners(zone)
    ends = []
    for here, after in zip(places, places[1:] + places[:1], strict=True):
        ends += [on_floor(here), on_floor(after), on_floor(here), on_floor(here, ZONE_HEIGHT_M)]
        ends += [on_floor(here, ZONE_HEIGHT_M), on_floor(after, ZONE_HEIGHT_M)]
    return np.array(ends), _tint(theme.ZONE, strength * np.tile([1, 1, 0.7, 0.2, 0.2, 0.2], 4))
