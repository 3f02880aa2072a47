"""What lies under the 3D view in Live: sensor and mode, the empty room, the record button, the gestures."""

from PySide6.QtWidgets import QComboBox, QFrame

from app.window.panels.corrections import CorrectButton
from app.window.panels.gestures import GestureStrip
from app.window.panels.parts import Text, button, column, row
from app.window.state.live import Live
from app.window.state.wording import clock
from app.window.state.workspace import View, Workspace
from sensors.catalog import SensorEntry

_LOOK_AGAIN = "Look for cameras again"


class LiveControls(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: tuple[list[SensorEntry], Live | None] | None = None
        self.sensors, self.modes = QComboBox(), QComboBox()
        for box, name, width_px in ((self.sensors, "Sensor", 230), (self.modes, "Mode", 180)):
            box.setAccessibleName(name)
            box.setFixedWidth(width_px)
        self.sensors.activated.connect(self._choose_sensor)
        self.modes.activated.connect(self._choose_mode)
        self.empty_room = button(
            "", self._toggle_empty_room, "Only needed where furniture is taken for a person"
        )
        self.record = button("", self._toggle_recording, checkable=True)
        self.record.setObjectName("record")
        self.record.setToolTip("Save the depth stream as a new .mkv file in your videos folder")
        self.correct = CorrectButton(workspace)
        self.gestures = GestureStrip(workspace)
        self.controls = QFrame()
        row(
            self.controls,
            Text("Sensor", "muted"),
            self.sensors,
            self.modes,
            None,
            self.correct,
            self.empty_room,
            self.record,
        )
        column(self, self.controls, self.gestures, margins=(14, 10))

    def refresh(self) -> None:
        live = self._workspace.live
        if self._listed != (self._workspace.sensors, live) and not self.sensors.view().isVisible():
            self._listed = self._workspace.sensors, live
            self._list(*self._listed)
        recorder = live.recorder if live else None
        flowing = live is not None and not live.trouble
        for box in (self.sensors, self.modes):  # a slip of the mouse wheel must not end a recording
            box.setEnabled(recorder is None)
        self.record.setVisible(self._workspace.view is View.LIVE)
        self.correct.setVisible(self._workspace.view is View.LIVE)
        self.correct.refresh()
        self.record.setEnabled(flowing)
        self.record.setChecked(recorder is not None)
        dropped = f" · {recorder.dropped} dropped" if recorder and recorder.dropped else ""
        self.record.setText(
            f"■ Stop  {clock(recorder.duration_s, tenths=False)}{dropped}" if recorder else "● Record"
        )
        self.empty_room.setEnabled(
            flowing and self._workspace.model is not None and not (live and live.studio)
        )
        if live and live.empty_room.countdown_s:
            self.empty_room.setText("Cancel the capture")
        else:
            self.empty_room.setText(
                f"{'Forget' if live and live.empty_room.frame else 'Capture'} the empty room"
            )
        self.gestures.refresh()

    def _list(self, entries: list[SensorEntry], live: Live | None) -> None:
        in_use = None
        if live:
            # `virtual` and `azure:0` are listed as `virtual:gestures` and `azure`.
            listed = (
                e for e in entries if live.spec.removesuffix(":0") in (e.spec, e.spec.partition(":")[0])
            )
            in_use = next(listed, SensorEntry(live.spec, live.source.name, ()))
        self.sensors.clear()
        for entry in dict.fromkeys([*entries, *filter(None, [in_use])]):
            self.sensors.addItem(entry.name, entry.spec)
        self.sensors.insertSeparator(self.sensors.count())
        self.sensors.addItem(_LOOK_AGAIN)
        self.sensors.setCurrentIndex(self.sensors.findData(in_use.spec) if in_use else -1)
        self.modes.clear()
        for mode in in_use.modes if in_use else ():
            self.modes.addItem(_mode_name(mode), mode)
        self.modes.setCurrentIndex(self.modes.findData(live.mode) if live and live.mode else 0)
        self.modes.setVisible(self.modes.count() > 0)

    def _choose_sensor(self, index: int) -> None:
        self._listed = None
        if spec := self.sensors.itemData(index):
            self._workspace.choose_sensor(spec)
        else:
            self._workspace.look_for_sensors()

    def _choose_mode(self, index: int) -> None:
        if live := self._workspace.live:
            self._workspace.choose_sensor(live.spec, self.modes.itemData(index))

    def _toggle_recording(self) -> None:
        if live := self._workspace.live:
            live.toggle_recording()

    def _toggle_empty_room(self) -> None:
        if live := self._workspace.live:
            room = live.empty_room
            (room.cancel if room.countdown_s else room.forget if room.frame else room.capture)()


def _mode_name(mode: str) -> str:
    """`NFOV_2X2BINNED` as `Narrow, 2x2 binned`."""
    words = mode.replace("NFOV_", "narrow, ").replace("WFOV_", "wide, ").replace("2X2", "2x2 ")
    return words.capitalize()
