"""The row that names, adds, deletes and accepts labels in Replay, and the keys for all that."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QCompleter, QFrame, QLineEdit, QWidget

from app.window.panels.parts import Line, Text, button, row
from app.window.state.replay import Replay
from app.window.state.workspace import Workspace
from recognizer.sessions.editing import LabelEditor
from recognizer.sessions.labels import IGNORE, MAX_NAME_CHARACTERS, Span

type Edit = Callable[[Replay, LabelEditor], object]
_NEAR_S = 0.5
_MAX_CHOICES = 200


class LabelBar(QFrame):
    def __init__(self, workspace: Workspace, timeline: QWidget) -> None:
        super().__init__()
        self._workspace, self._timeline = workspace, timeline
        self._listed: object = None
        self._filled: object = None
        self._name, self.person = QLineEdit(), QLineEdit()
        self.label = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.label.setLineEdit(self._name)
        self.label.setCompleter(QCompleter())  # Qt's own would turn a typed `wave` into `wave_twice`
        self.label.activated.connect(self._finish_typing)
        for field, name, width_px in ((self.label, "Label", 190), (self.person, "Person", 90)):
            field.setAccessibleName(name)
            field.setFixedWidth(width_px)
        for text in (self._name, self.person):
            text.setMaxLength(MAX_NAME_CHARACTERS)
            text.editingFinished.connect(self._take_names)
            text.returnPressed.connect(self._finish_typing)
        self.new_button = button(
            "New", partial(self._edit, _add), "At the playhead (N), or drag in the Labels row"
        )
        self.delete_button = button("Delete", self.delete, "The selected label (Delete)")
        self.accept_button = button(
            "Accept predictions",
            partial(self._edit, _accept_all),
            "All (Shift+A). For one, double-click it (A)",
        )
        self.undo_button = button("Undo", partial(self._edit, lambda _, editor: editor.undo()), "Ctrl+Z")
        self.redo_button = button(
            "Redo", partial(self._edit, lambda _, editor: editor.redo()), "Ctrl+Shift+Z"
        )
        self.state = Line()
        self._buttons = (
            self.new_button,
            self.delete_button,
            self.accept_button,
            self.undo_button,
            self.redo_button,
        )
        row(
            self,
            Text("Label", "muted"),
            self.label,
            Text("Person", "muted"),
            self.person,
            *self._buttons,
            self.state,
        )
        for key, edit in _KEYS.items():
            QShortcut(QKeySequence(key), self, partial(self._edit, edit))
        QShortcut(QKeySequence("F2"), self, self.rename)

    def refresh(self) -> None:
        replay, model = self._workspace.replay, self._workspace.model
        editor = replay.labelling.editor if replay else None
        self.setEnabled(editor is not None)
        if replay:
            replay.labelling.keep_up()
        if replay is None or editor is None:
            self.state.say("Correct the labels file to edit it here" if replay else "")
            return
        labelling, selected = replay.labelling, editor.selected
        self.delete_button.setEnabled(selected is not None)
        self.accept_button.setEnabled(bool(replay.analysis and replay.analysis.events))
        self.undo_button.setEnabled(editor.can_undo)
        self.redo_button.setEnabled(editor.can_redo)
        times = f"{selected.start_s:.2f} to {selected.end_s:.2f} s" if selected else ""
        saving = (
            ("Saved" if labelling.saved else "Not saved yet") if editor.can_undo or editor.can_redo else ""
        )
        self.state.say(" · ".join(filter(None, (times, saving))))
        if self.label.view().isVisible() or self._name.isModified() or self.person.isModified():
            return
        if self._listed != (id(editor.labels), editor, model):
            self._listed, self._filled = (id(editor.labels), editor, model), None
            known = [*sorted({span.label for span in editor.spans}), *(model.labels if model else ()), IGNORE]
            self.label.clear()
            self.label.addItems(list(dict.fromkeys(known))[:_MAX_CHOICES])
        names = (selected.label, selected.person) if selected else (labelling.label, labelling.person)
        if self._filled != names:
            self._filled = names
            self.label.setCurrentIndex(self.label.findText(names[0]))
            self._name.setText(names[0])
            self.person.setText(names[1])

    def rename(self) -> None:
        self.refresh()
        self.label.setFocus()
        self._name.selectAll()

    def delete(self) -> None:
        if self.isVisible():
            self._edit(_delete)

    def _take_names(self) -> None:
        names = self._name.text(), self.person.text()
        for text in (self._name, self.person):
            text.setModified(False)
        if names != self._filled and (replay := self._workspace.replay):
            with self._workspace.notices.reporting():
                replay.labelling.name(*names)
            self._filled = None  # a refused name must not stay in the field
            self.refresh()

    def _finish_typing(self) -> None:
        self._take_names()
        self._timeline.setFocus()

    def _edit(self, edit: Edit) -> None:
        self._finish_typing()
        replay = self._workspace.replay
        if replay and (editor := replay.labelling.editor):
            with self._workspace.notices.reporting():
                edit(replay, editor)
            self.refresh()


def _add(replay: Replay, _: LabelEditor) -> None:
    replay.labelling.add_at(replay.playhead.time_s)


def _delete(_: Replay, editor: LabelEditor) -> None:
    if editor.selected:
        editor.delete(editor.selected)


def _accept_all(replay: Replay, _: LabelEditor) -> None:
    if analysis := replay.analysis:
        replay.labelling.accept(analysis, analysis.events)


def _select(direction: int, replay: Replay, editor: LabelEditor) -> None:
    if span := editor.neighbour(replay.playhead.time_s, direction):
        replay.labelling.select(span)
        replay.playhead.seek(span.start_s)


def _reshape(draft: Callable[[Replay, LabelEditor, Span], Span]) -> Edit:
    def edit(replay: Replay, editor: LabelEditor) -> None:
        if span := editor.selected or editor.at(replay.playhead.time_s, _NEAR_S):
            editor.put(draft(replay, editor, span), span)

    return edit


_KEYS: dict[str, Edit] = {
    "N": _add,
    "I": _reshape(lambda replay, editor, span: editor.starting(span, replay.playhead.time_s)),
    "O": _reshape(lambda replay, editor, span: editor.ending(span, replay.playhead.time_s)),
    "Ctrl+Left": _reshape(lambda replay, editor, span: editor.moved(span, -1 / replay.recording.fps)),
    "Ctrl+Right": _reshape(lambda replay, editor, span: editor.moved(span, 1 / replay.recording.fps)),
    "Up": partial(_select, -1),
    "Down": partial(_select, 1),
    "A": lambda replay, _: replay.accept_at(replay.playhead.time_s, _NEAR_S),
    "Shift+A": _accept_all,
    "Ctrl+Z": lambda _, editor: editor.undo(),
    "Ctrl+Shift+Z": lambda _, editor: editor.redo(),
    "Ctrl+Y": lambda _, editor: editor.redo(),
}
