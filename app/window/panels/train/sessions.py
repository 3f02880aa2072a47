"""The sessions to learn from, and their examples by gesture and person."""

import html
from collections import Counter
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QListWidgetItem

from app.window import theme
from app.window.panels.parts import Text, button, column, row
from app.window.panels.train.tables import Table
from app.window.state.shelf import Entry
from app.window.state.wording import spoken
from app.window.state.workspace import Workspace

_ENOUGH_EXAMPLES = 5
_PATH = Qt.ItemDataRole.UserRole


class SessionsPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("shelf")
        self._school = workspace.school
        self._shown: tuple[tuple[Entry, ...], frozenset[Path]] = (), frozenset()
        self.list = QListWidget()
        self.list.setAccessibleName("Sessions")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setUniformItemSizes(True)
        self.list.itemChanged.connect(self._tick)
        self.list.itemDoubleClicked.connect(lambda item: workspace.open_file(item.data(_PATH)))
        self.examples = Table("Examples by gesture and person")
        self.advice = Text(role="muted", wrap=True)
        self._all = button("", self._tick_all)
        top = QFrame()
        add = button("Add a folder…", self._add, "List the labelled sessions of another folder too")
        row(top, Text("Sessions", "heading"), None, self._all, add)
        layout = column(self, top, self.list, Text("Examples", "heading"), self.examples, margins=(14, 12))
        layout.addWidget(self.advice)
        layout.setStretchFactor(self.list, 2)
        layout.setStretchFactor(self.examples, 3)

    def refresh(self) -> None:
        shelf = self._school.shelf
        entries, ticked = shelf.entries, shelf.ticked
        self._all.setText("None" if ticked else "All")
        self._all.setVisible(len(entries) > 1)
        if entries is self._shown[0] and ticked is self._shown[1]:
            return
        self.list.blockSignals(True)
        if entries != self._shown[0]:
            self.list.clear()
            for entry in entries:
                self.list.addItem(_item(entry))
        for number, entry in enumerate(entries):
            state = Qt.CheckState.Checked if entry.path in ticked else Qt.CheckState.Unchecked
            self.list.item(number).setCheckState(state)
        self.list.blockSignals(False)
        self._shown = entries, ticked
        examples: Counter[tuple[str, str]] = Counter()
        for entry in shelf.chosen:
            examples.update(entry.examples)
        self._count(examples)

    def _count(self, examples: Counter[tuple[str, str]]) -> None:
        labels = sorted({label for label, _ in examples})
        people = sorted({person for _, person in examples}, key=lambda person: (len(person), person))
        headings = [(person or "?", min(30 + 7 * len(person), 70)) for person in people]
        self.examples.lay_out(len(labels), [("Gesture", 125), ("All", 40), *headings] if labels else [])
        totals = [sum(examples[label, person] for person in people) for label in labels]
        for number, (label, total) in enumerate(zip(labels, totals, strict=True)):
            self.examples.put(number, 0, spoken(label))
            self.examples.put(number, 1, str(total), theme.TEXT if total >= _ENOUGH_EXAMPLES else theme.ZONE)
            for place, person in enumerate(people, 2):
                self.examples.put(number, place, str(examples[label, person] or "·"), theme.MUTED)
        if min(totals, default=_ENOUGH_EXAMPLES) < _ENOUGH_EXAMPLES:
            self.advice.setText(f"Record at least {_ENOUGH_EXAMPLES} examples of each gesture.")
        else:
            self.advice.setText("A second person makes it work better for strangers." * (len(people) == 1))

    def _tick(self, item: QListWidgetItem) -> None:
        self._school.shelf.tick([item.data(_PATH)], item.checkState() is Qt.CheckState.Checked)
        self._school.reconsider()

    def _tick_all(self) -> None:
        shelf = self._school.shelf
        shelf.tick([entry.path for entry in shelf.entries if entry.session], not shelf.ticked)
        self._school.reconsider()

    def _add(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a folder of sessions"):
            self._school.look(Path(folder))


def _item(entry: Entry) -> QListWidgetItem:
    examples = entry.examples
    if entry.session is None:
        contents = "cannot be read"
    elif entry.is_correction:
        contents = next((f"missed: {spoken(label)}" for label, _ in examples), "false alarm")
    else:
        contents = f"{examples.total()} example{'s' * (examples.total() != 1)}"
    warning = entry.session and entry.session.warning
    item = QListWidgetItem(f"{entry.path.stem}  ·  {contents}{', incomplete' * bool(warning)}")
    item.setData(_PATH, entry.path)
    item.setToolTip(
        f"<p>{html.escape(entry.problem or warning or str(entry.path))}</p>Double-click to open it in Replay"
    )
    if entry.session is None:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
        item.setForeground(theme.ALARM)
    return item
