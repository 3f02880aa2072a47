"""One output's switch, fields and status, built from its options."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QLineEdit

from app.outputs.output import Option, Output
from app.window import theme
from app.window.panels.parts import Text, column
from app.window.state.wording import spoken
from app.window.state.workspace import Workspace
from recognizer.sessions.spreadsheet import canonical_name

type OnEdit = Callable[[Sequence[str]], None]

_INDENT_PX = 22
_NAME_PX = 120


class OutputForm(QFrame):
    def __init__(self, workspace: Workspace, kind: type[Output]) -> None:
        super().__init__()
        self._workspace, self._name = workspace, kind.name
        self.switch = QCheckBox(kind.title)
        self.switch.clicked.connect(lambda on: workspace.outputs.switch(kind.name, on))
        self.fields = {option.name: self._field(option) for option in kind.options}
        self.status, self.problem = Text(wrap=True), Text(wrap=True)
        self.problem.setStyleSheet(f"color: {theme.ALARM.name()}")
        details = QFrame()
        layout = column(
            details, Text(kind.purpose, "muted"), self.status, self.problem, *self.fields.values()
        )
        layout.setContentsMargins(_INDENT_PX, 0, 0, 0)
        layout.setSpacing(6)
        column(self, self.switch, details).setSpacing(2)

    def refresh(self) -> None:
        outputs, model = self._workspace.outputs, self._workspace.model
        on, values = outputs.is_on(self._name), outputs.values(self._name)
        self.switch.setChecked(on)
        for option, field in self.fields.items():
            field.setVisible(on)
            field.show_texts(values[option], model.labels if model else ())
        text, failed = outputs.status(self._name)
        for line, shown in ((self.status, not failed), (self.problem, failed)):
            line.setText(text)
            line.setVisible(on and shown and bool(text))

    def _field(self, option: Option) -> ListField | GestureFields:
        def edited(texts: Sequence[str]) -> None:
            outputs = self._workspace.outputs
            outputs.switch(self._name, outputs.is_on(self._name), {option.name: texts})

        return (GestureFields if option.for_each_gesture else ListField)(option, edited)


class ListField(QFrame):
    """The texts on one line, with commas between."""

    def __init__(self, option: Option, on_edit: OnEdit) -> None:
        super().__init__()
        self._shown: Sequence[str] | None = None
        self.line = QLineEdit(placeholderText=option.form)
        self.line.setAccessibleName(option.title)
        self.line.setToolTip(option.help)
        self.line.editingFinished.connect(lambda: on_edit(self.line.text().replace(",", " ").split()))
        column(self, Text(option.title, "muted"), self.line).setSpacing(2)

    def show_texts(self, texts: Sequence[str], _labels: Sequence[str]) -> None:
        if texts != self._shown:
            self._shown = texts
            self.line.setText(", ".join(texts))


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not give keys to the gestures that pass under the mouse


class GestureFields(QFrame):
    """A value beside each of the model's gestures. Those of other models' gestures are kept."""

    def __init__(self, option: Option, on_edit: OnEdit) -> None:
        super().__init__()
        self.boxes: dict[str, QComboBox] = {}
        self._option, self._on_edit = option, on_edit
        self._values: dict[str, str] = {}
        self._shown: Sequence[str] | None = None
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(3)

    def show_texts(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        if list(labels) != list(self.boxes):
            while self._form.rowCount():
                self._form.removeRow(0)
            self.boxes, self._shown = {label: self._add_row(label) for label in labels}, None
        if texts != self._shown:
            self._shown = texts
            self._values = {
                canonical_name(label): value for label, _, value in (text.rpartition("=") for text in texts)
            }
            for label, box in self.boxes.items():
                box.setEditText(self._values.get(label, ""))

    def _add_row(self, label: str) -> QComboBox:
        box, line = _Choice(), QLineEdit(placeholderText="none")
        box.setLineEdit(line)
        box.setCompleter(None)  # type: ignore[arg-type]  # it would turn the key `d` into `down`
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItems(["", *self._option.for_each_gesture])
        box.setAccessibleName(label)
        box.setToolTip(self._option.help)
        for finished in (box.activated, line.editingFinished):
            finished.connect(lambda *_: self._edited(label, box.currentText()))
        name = Text(self.fontMetrics().elidedText(spoken(label), Qt.TextElideMode.ElideMiddle, _NAME_PX))
        self._form.addRow(name, box)
        return box

    def _edited(self, label: str, value: str) -> None:
        self._values[label] = value.replace("=", "").strip()
        self._on_edit([f"{label}={value}" for label, value in self._values.items() if label and value])
