"""Draws one frame of a gesture's preview, in the unit square."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from app.window import theme
from app.window.state.previews import Preview
from sensors.virtual.motion import Joint

_TRUNK = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP, Joint.LEFT_HIP]
_ARMS = {
    Joint.LEFT_HAND: [Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_HAND],
    Joint.RIGHT_HAND: [Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_HAND],
}
_LEGS = {
    Joint.LEFT_FOOT: [Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.LEFT_FOOT],
    Joint.RIGHT_FOOT: [Joint.RIGHT_HIP, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE, Joint.RIGHT_FOOT],
}
_CLOSE_UP_SHARE = 0.72


def draw_preview(painter: QPainter, preview: Preview, frame: int) -> None:
    if preview.joints.shape[1] > 1:
        _draw_pair(painter, preview, frame)
    elif preview.hand is None:
        _draw_person(painter, preview, frame)
    else:
        painter.save()
        painter.translate(-0.14, 0.34)
        painter.scale(0.66, 0.66)
        _draw_person(painter, preview, frame)
        painter.restore()
        painter.translate(1 - _CLOSE_UP_SHARE, 0)
        painter.scale(_CLOSE_UP_SHARE, _CLOSE_UP_SHARE)
        _draw_hand(painter, preview.hand.joints[frame], preview.hand.sign.fingers)


def _draw_person(painter: QPainter, preview: Preview, frame: int) -> None:
    joints = preview.joints[frame, 0]
    _draw_trunk(painter, joints, theme.FAINT, 0.05, 0.055)
    for hand, arm in _ARMS.items():
        _draw_line(painter, joints[arm], theme.TEXT if (0, hand) in preview.limbs else theme.FAINT, 0.055)
    for _, hand in preview.limbs:
        _draw_line(painter, preview.trail(frame, 0, hand), theme.ACCENT, 0.025)
        painter.setBrush(theme.ACCENT)
        painter.drawEllipse(QPointF(*joints[hand].tolist()), 0.035, 0.035)


def _draw_pair(painter: QPainter, preview: Preview, frame: int) -> None:
    """Seen from the side, where a trunk has no width of its own."""
    metre, limbs = preview.metre, _ARMS | _LEGS
    for joints, colour in zip(preview.joints[frame], (theme.FAINT, theme.MUTED), strict=True):
        _draw_trunk(painter, joints, colour, 0.16 * metre, 0.1 * metre)
        for limb in limbs.values():
            _draw_line(painter, joints[limb], colour, 0.1 * metre)
    for person, end in preview.limbs:
        colour = theme.TEXT if person else theme.ACCENT
        _draw_line(painter, preview.joints[frame, person, limbs[end]], colour, 0.09 * metre)


def _draw_trunk(
    painter: QPainter, joints: NDArray[np.float32], colour: QColor, width: float, head: float
) -> None:
    painter.setPen(_pen(colour, width))
    painter.setBrush(colour)
    painter.drawPolygon(_points(joints[_TRUNK]))
    painter.setPen(_pen(colour, 0.7 * min(width, head)))
    painter.drawEllipse(QPointF(*joints[Joint.HEAD].tolist()), head, 1.15 * head)


def _draw_hand(painter: QPainter, fingers: NDArray[np.float32], stressed: tuple[int, ...]) -> None:
    """The farthest finger first, each with a dark rim, so that one stands out against another."""
    finger_width = 0.2 * float(np.linalg.norm(fingers[2, 1] - fingers[2, 0]))
    painter.setPen(_pen(theme.FAINT, 1.3 * finger_width))
    painter.setBrush(theme.FAINT)
    painter.drawPolygon(_points(np.array([fingers[0, 0], *fingers[:, 1]])))
    for finger in np.argsort(-fingers[:, 2:, 2].mean(axis=1)):
        _draw_line(painter, fingers[finger, 2:], theme.RAISED, 1.35 * finger_width)
        _draw_line(
            painter, fingers[finger, 1:], theme.ACCENT if finger in stressed else theme.MUTED, finger_width
        )


def _draw_line(painter: QPainter, places: NDArray[np.float32], colour: QColor, width: float) -> None:
    painter.setPen(_pen(colour, width))
    painter.drawPolyline(_points(places))


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _points(places: NDArray[np.float32]) -> list[QPointF]:
    return [QPointF(x, y) for x, y in places[:, :2].tolist()]
