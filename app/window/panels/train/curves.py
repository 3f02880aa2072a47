"""The loss and the held-out score while a network trains."""

import pyqtgraph
from PySide6.QtWidgets import QFrame

from app.window import theme
from app.window.panels.parts import Text, column, row
from app.window.state.school import School


class Curves(QFrame):
    def __init__(self, school: School) -> None:
        super().__init__()
        self._school = school
        self._shown: object = None
        self._loss_plot, self._f1_plot = _plot(), _plot()
        self.loss = self._loss_plot.plot(pen=pyqtgraph.mkPen(theme.ZONE, width=2), antialias=True)
        self.f1 = self._f1_plot.plot(
            pen=pyqtgraph.mkPen(theme.ACCENT, width=2), antialias=True, symbol="o", symbolSize=7
        )
        self.f1.setSymbolBrush(theme.ACCENT)
        self.f1.setSymbolPen(None)
        self._f1_plot.setYRange(0, 1, padding=0.1)
        left, self._right = QFrame(), QFrame()
        column(left, Text("Loss, by update", "heading"), self._loss_plot)
        column(self._right, Text("Event F1 on what is held out", "heading"), self._f1_plot)
        row(self, left, self._right).setSpacing(24)

    def refresh(self) -> None:
        losses, f1s, update = self._school.losses, self._school.f1s, self._school.update
        self.setVisible(bool(losses))
        if not losses or self._shown == (losses, f1s):
            return
        self._shown = losses, f1s
        self._right.setVisible(bool(f1s))
        self._loss_plot.setYRange(0, max(loss for _, loss in losses))
        for curve, plot, points in ((self.loss, self._loss_plot, losses), (self.f1, self._f1_plot, f1s)):
            curve.setData([done for done, _ in points], [value for _, value in points])
            plot.setXRange(0, update.total if update and update.loss is not None else losses[-1][0])


def _plot() -> pyqtgraph.PlotWidget:
    plot = pyqtgraph.PlotWidget(background=theme.PANEL, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setMinimumHeight(100)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.MUTED)
        axis.setStyle(maxTickLevel=0)
    return plot
