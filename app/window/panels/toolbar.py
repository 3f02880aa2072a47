"""The top row: the choice of view, and what all views share."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QLabel, QSlider, QTabBar, QWidget

from app.window import theme
from app.window.panels.parts import Text, button, row
from app.window.state.new_files import MODEL_SUFFIX
from app.window.state.workspace import View, Workspace

_SETTLE_MS = 300  # each new sensitivity makes Replay go through its file again
_FROM_FILE = "From a file…"


class Toolbar(QFrame):
    def __init__(self, workspace: Workspace, on_demo: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._workspace = workspace
        self._choices: list[str] | None = None
        self._slid_to: float | None = None

        self.tabs = QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        for view in View:
            self.tabs.addTab(view.value)
        self.tabs.setCurrentIndex(list(View).index(workspace.view))
        self.tabs.currentChanged.connect(lambda index: workspace.show(list(View)[index]))

        self.models = QComboBox()
        self.models.setAccessibleName("Model")
        self.models.setPlaceholderText("None")
        self.models.activated.connect(self._choose_model)

        self.sensitivity = QSlider(Qt.Orientation.Horizontal)
        self.sensitivity.setAccessibleName("Sensitivity")
        self.sensitivity.setToolTip(
            "Left: fewer false events. Right: fewer missed gestures. The middle is the default."
        )
        self.sensitivity.setRange(0, 20)
        self.sensitivity.setPageStep(2)
        self.sensitivity.setValue(round(workspace.sensitivity * self.sensitivity.maximum()))
        widget: QWidget
        for widget, most_px in (
            (self.models, 170),
            (self.sensitivity, 130),
        ):  # they give way in a narrow window
            widget.setMinimumWidth(most_px // 2)
            widget.setMaximumWidth(most_px)
        self._percent = Text()
        self._percent.setFixedWidth(46)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.settle)
        self.sensitivity.valueChanged.connect(self._slid)

        self.zones = button("Zones", lambda: None, "Limit where gestures are recognised (Z)", checkable=True)
        self.outputs = button("Outputs", lambda: None, "Send events to other programs (U)", checkable=True)
        self.demo = button("Full screen", on_demo, "A demo that keeps the screen awake (F11)")
        logo = QLabel()
        logo.setPixmap(theme.icon().pixmap(30, 30))
        layout = row(
            self, logo, Text("Kinesic", "brand"), self.tabs, None, Text("Model", "muted"), self.models
        )
        buttons = self.zones, self.outputs, self.demo
        for widget in (Text("Sensitivity", "muted"), self.sensitivity, self._percent, *buttons):
            layout.addWidget(widget)
        for widget in (self.models, self.sensitivity):
            layout.setStretchFactor(widget, 100)
        layout.insertSpacing(layout.indexOf(self.tabs), 16)
        layout.insertSpacing(layout.indexOf(self.models) + 1, 12)
        layout.setContentsMargins(12, 0, 14, 0)

    def refresh(self) -> None:
        workspace = self._workspace
        self.tabs.setCurrentIndex(list(View).index(workspace.view))
        self.outputs.setText("Outputs ●" if workspace.outputs.any_on else "Outputs")
        for control in (self.tabs, self.models, self.zones, self.outputs):
            control.setEnabled(workspace.booth.studio is None)
        self._percent.setText(f"{self._share():.0%}")
        if self.models.view().isVisible():
            return
        if workspace.model_choices != self._choices:
            self._choices = workspace.model_choices
            self.models.clear()
            for choice in self._choices:
                self.models.addItem(Path(choice).name, choice)
            self.models.addItem(_FROM_FILE)
        chosen = workspace.loading or workspace.model_name
        self.models.setCurrentIndex(self.models.findData(chosen) if chosen else -1)

    def settle(self) -> None:
        """Apply the slider's position, if the user has moved it."""
        if self._slid_to is not None:
            self._workspace.set_sensitivity(self._slid_to)
        self._slid_to = None

    def _slid(self) -> None:
        self._slid_to = self._share()
        self._settling.start()

    def _share(self) -> float:
        return self.sensitivity.value() / self.sensitivity.maximum()

    def _choose_model(self, index: int) -> None:
        choice = self.models.itemData(index)
        if choice is None:
            kinds = f"Kinesic models (*{MODEL_SUFFIX});;All files (*)"
            choice, _ = QFileDialog.getOpenFileName(self, "Open a model", filter=kinds)
        if choice:
            self._workspace.choose_model(choice)
