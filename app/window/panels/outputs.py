"""The choice of outputs and of the spot, shown in place of the scores."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QGridLayout, QScrollArea

from app.outputs.catalog import OUTPUTS
from app.outputs.spot import MIN_SIDE_M, RANGE_M, Spot
from app.window.panels.output_form import OutputForm
from app.window.panels.parts import Text, button, column
from app.window.state.workspace import Workspace

_MEASURES = {
    "x_m": ("Aside", -RANGE_M),
    "z_m": ("Ahead", 0.0),
    "width_m": ("Width", MIN_SIDE_M),
    "depth_m": ("Depth", MIN_SIDE_M),
}
_SPOT_HELP = "So that a crowd cannot take over. Drag the oval on the floor to move it."


class OutputsPanel(QFrame):
    def __init__(self, workspace: Workspace, on_done: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: Spot | None = None
        self.forms = {name: OutputForm(workspace, kind) for name, kind in OUTPUTS.items()}
        self.only_spot = QCheckBox("Only whoever stands at the spot")
        self.only_spot.clicked.connect(lambda only: workspace.outputs.set_everyone(not only))
        self.measures = {field: self._measure(field) for field in _MEASURES}
        self.reset_button = button("Reset the spot", lambda: self._move(None))
        self._spot_fields = QFrame()
        grid = QGridLayout(self._spot_fields)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, (field, box) in enumerate(self.measures.items()):
            grid.addWidget(Text(_MEASURES[field][0], "muted"), index // 2, index % 2 * 2)
            grid.addWidget(box, index // 2, index % 2 * 2 + 1)
        grid.addWidget(self.reset_button, 2, 0, 1, 4)

        content, footer = QFrame(), QFrame()
        layout = column(content, Text("Send Live's events as", "heading"), margins=(14, 12))
        for form in self.forms.values():
            layout.addWidget(form)
            layout.addSpacing(4)
        layout.addSpacing(8)
        for widget in (Text("Whose events", "heading"), self.only_spot, Text(_SPOT_HELP, "muted", wrap=True)):
            layout.addWidget(widget)
        layout.addWidget(self._spot_fields)
        layout.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(content)
        column(footer, button("Done", on_done), margins=(14, 12))
        column(self, scroll, footer).setSpacing(0)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        outputs, live = self._workspace.outputs, self._workspace.live
        for form in self.forms.values():
            form.refresh()
        self.only_spot.setChecked(not outputs.everyone)
        self._spot_fields.setVisible(live is not None and not outputs.everyone)
        if live and (spot := outputs.spot_of(live)) != self._shown:
            self._shown = spot
            for field, box in self.measures.items():
                box.blockSignals(True)
                box.setValue(getattr(spot, field))
                box.blockSignals(False)

    def _measure(self, field: str) -> QDoubleSpinBox:
        title, least_m = _MEASURES[field]
        box = QDoubleSpinBox(decimals=2, minimum=least_m, maximum=RANGE_M, singleStep=0.1, suffix=" m")
        box.setAccessibleName(title)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda metres: self._move(replace(self._shown or Spot(), **{field: metres})))
        return box

    def _move(self, spot: Spot | None) -> None:
        if live := self._workspace.live:
            self._workspace.outputs.move_spot(live, spot)
            self.refresh()
