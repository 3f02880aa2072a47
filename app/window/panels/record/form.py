"""What to record: gestures, person, repeats and storage."""

from contextlib import suppress

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QLineEdit, QSpinBox

from app import prompts
from app.window.panels.parts import Text, button, column
from app.window.state.workspace import Workspace
from recognizer.errors import DataError
from recognizer.sessions.guided import plan as plans

_PRESET_TITLES = {
    "custom": "Three new ones, to try it out",
    "japanese": "The nine Japanese gestures",
    "gestures": "The eleven standard gestures",
}
_TAKE_S = 6.5
_MAX_CHARACTERS = 4000


class RecordForm(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._suggested = False
        self.gestures = QLineEdit(placeholderText="Names, with commas between", maxLength=_MAX_CHARACTERS)
        self.gestures.setAccessibleName("Gestures")
        self.gestures.textChanged.connect(self._named)
        self.presets = QComboBox(placeholderText="Or choose a preset")
        for name, title in _PRESET_TITLES.items():
            self.presets.addItem(title, name)
        self.presets.activated.connect(self._use_preset)
        self.person = QLineEdit(placeholderText="A name or a number", maxLength=_MAX_CHARACTERS)
        self.repeats = QSpinBox(minimum=1, maximum=plans.MAX_REPEATS, value=plans.DEFAULT_REPEATS)
        self.natural = QSpinBox(maximum=plans.MAX_NATURAL_S, value=plans.DEFAULT_NATURAL_S, suffix=" s")
        self.natural.setSingleStep(10)
        self.natural.setToolTip("At the end you just move, so that a model learns what is no gesture")
        self.pair = QCheckBox("Two people together")
        self.free = QCheckBox("Free mode: number keys, no prompts")
        self.compact = QCheckBox("Compact storage (lossless)")
        self.compact.setToolTip("Several times smaller, slower to read, and closed to the Azure Kinect SDK")
        self.sound = QCheckBox("Sound and speech")
        self.sound.setChecked(True)
        self.estimate = Text(role="muted", wrap=True)
        self.start_button = button("Start recording", self.start, "Then step back (Enter)")
        self.start_button.setObjectName("primary")
        self.resume_button = button("", self._resume, "Record what the last session still lacks")
        for field in (self.gestures, self.person):
            field.returnPressed.connect(self.start)

        self._fields = QFormLayout()
        self._fields.addRow(Text("Person", "muted"), self.person)
        self._fields.addRow(Text("Repeats", "muted"), self.repeats)
        self._fields.addRow(Text("Natural movement", "muted"), self.natural)
        layout = column(
            self, self.resume_button, Text("Gestures to record", "heading"), self.gestures, self.presets
        )
        layout.addLayout(self._fields)
        options = self.pair, self.free, self.compact, self.sound
        for widget in (*options, self.estimate, self.start_button):
            layout.addWidget(widget)

    def refresh(self) -> None:
        live, booth = self._workspace.live, self._workspace.booth
        if live and live.simulated and not self._suggested:
            self._suggest(live.requestable)
        ready = bool(live and not live.trouble and not live.recorder and live.worker and live.worker.pipeline)
        self.start_button.setEnabled(ready)
        if (name := "" if booth.finished else "primary") != self.start_button.objectName():
            self.start_button.setObjectName(name)  # one button at a time is the next step
            self.start_button.style().polish(self.start_button)
        self.resume_button.setEnabled(ready)
        self.resume_button.setVisible(booth.unfinished is not None)
        if unfinished := booth.unfinished:
            course, made = unfinished
            person = course.plan.person[:12].replace("&", "&&")
            self.resume_button.setText(f"Resume {person}: {made} of {course.plan.takes} takes")
        for field in (self.repeats, self.natural):
            field.setEnabled(not self.free.isChecked())
        self.estimate.setText(self._estimate())

    def start(self) -> None:
        if not self.start_button.isEnabled():
            return
        with self._workspace.notices.reporting():
            plan = plans.Plan(
                plans.named(self.gestures.text()),
                self.person.text(),
                self.repeats.value(),
                self.natural.value(),
                pair=self.pair.isChecked(),
                free=self.free.isChecked(),
            )
            self._workspace.booth.start(plan, compact=self.compact.isChecked())

    def _resume(self) -> None:
        self._workspace.booth.resume(compact=self.compact.isChecked())

    def _suggest(self, requestable: tuple[str, ...]) -> None:
        """So that one click tries it all with the virtual Kinect."""
        self._suggested = True
        custom = plans.presets()["custom"]
        if not self.gestures.text() and set(custom) <= set(requestable):
            self.gestures.setText(", ".join(custom))
        self.person.setText(self.person.text() or "virtual")

    def _use_preset(self, index: int) -> None:
        self.gestures.setText(", ".join(plans.presets()[self.presets.itemData(index)]))
        self.gestures.setCursorPosition(0)
        self.presets.setCurrentIndex(-1)

    def _named(self) -> None:
        gestures: tuple[str, ...] = ()
        with suppress(DataError):  # half typed: Start says what is wrong
            gestures = plans.Plan(plans.named(self.gestures.text()), "1").gestures
        self._workspace.booth.name(gestures)

    def _estimate(self) -> str:
        live, booth = self._workspace.live, self._workspace.booth
        if live and live.recorder:
            return "Live is recording. Stop that first."
        bytes_per_s = live.bytes_per_s if live else 0
        if not bytes_per_s or booth.spare_bytes is None:
            return ""
        compact = self.compact.isChecked()
        room = f"The disk has room for {'over ' * compact}{prompts.length(booth.spare_bytes / bytes_per_s)}."
        if self.free.isChecked() or not booth.gestures:
            return room
        length_s = _TAKE_S * (len(booth.gestures) * self.repeats.value() + 1) + self.natural.value()
        size = f"{'well under ' * compact}{prompts.size(length_s * bytes_per_s)}"
        return f"About {prompts.length(length_s)} and {size}. {room} Only depth is stored."
