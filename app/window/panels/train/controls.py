"""The two ways to a model, and how far the one under way has come."""

import math
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QProgressBar, QWidget

from app.window.panels.parts import Line, Text, button, column, row
from app.window.state.school import School
from app.window.state.workspace import Workspace

_ARCHITECTURES = {"One person": "gesture", "Two people": "interaction"}
_BAR_STEPS = 1000


class LessonControls(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        school = self._school = workspace.school
        self._choices: list[str] = []
        self.base = QComboBox()
        self.base.setAccessibleName("Base model")
        self.base.setToolTip("For two people choose interactions; for finger signs, japanese")
        self.base.setFixedWidth(130)
        self.base.activated.connect(lambda index: setattr(school, "base", self.base.itemData(index)))
        self.keep = QCheckBox("Keep its gestures")
        self.keep.toggled.connect(lambda keep: setattr(school, "keep", keep))
        self.teach = button("Teach", school.teach)
        self.teach.setObjectName("primary")
        self.architecture = QComboBox()
        self.architecture.setAccessibleName("What to train for")
        self.architecture.addItems(list(_ARCHITECTURES))
        self.architecture.currentTextChanged.connect(self._choose_architecture)
        self.train = button("", school.train)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(200)
        self.status = Line()
        self.cancel = button("Cancel", school.cancel, "A training can be resumed later")

        teaching = _card(
            "Teach",
            "Seconds. From five examples of each gesture.",
            [Text("On top of", "muted"), self.base, self.keep, None, self.teach],
        )
        training = _card("Train from scratch", "Minutes.", [self.architecture, None, self.train])
        cards, self._progress = QFrame(), QFrame()
        side_by_side = row(cards, teaching, training)
        side_by_side.setSpacing(12)
        side_by_side.setStretch(0, 3)
        side_by_side.setStretch(1, 2)
        row(self._progress, self.bar, self.status, self.cancel).setSpacing(12)
        column(self, cards, self._progress).setSpacing(12)

    def refresh(self) -> None:
        school = self._school
        if not self.base.view().isVisible():
            choices = list(dict.fromkeys([*self._workspace.model_choices, *filter(None, [school.base])]))
            if choices != self._choices:
                self._choices = choices
                self.base.clear()
                for choice in choices:
                    self.base.addItem(Path(choice).name, choice)
            self.base.setCurrentIndex(self.base.findData(school.base))
        ready = bool(school.shelf.ticked) and not school.busy
        self.teach.setEnabled(ready and bool(school.base))
        self.train.setEnabled(ready)
        self.train.setText("Resume" if school.resumable else "Train")
        for choice_box in (self.base, self.keep, self.architecture):
            choice_box.setEnabled(not school.busy)
        self._progress.setVisible(school.busy)
        self.cancel.setEnabled(not school.cancelling)
        update = school.update
        self.bar.setMaximum(_BAR_STEPS)
        self.bar.setValue(round(_BAR_STEPS * update.done / update.total) if update else 0)
        self.status.say(progress_words(school))

    def _choose_architecture(self, name: str) -> None:
        self._school.architecture = _ARCHITECTURES[name]
        self._school.reconsider()


def progress_words(school: School) -> str:
    update, left_s = school.update, school.left_s
    if school.cancelling or update is None:
        return "Stopping…" if school.cancelling else "Starting…"
    words = f"{update.stage}: {update.done / update.total:.0%}"
    if left_s is not None:
        words += f", {math.ceil(left_s / 60)} min left" if left_s > 90 else f", {math.ceil(left_s)} s left"
    return words


def _card(title: str, remark: str, widgets: list[QWidget | None]) -> QFrame:
    card, heading, controls = QFrame(), QFrame(), QFrame()
    card.setObjectName("card")
    line = Line()
    line.say(remark)
    row(heading, Text(title, "brand"), line).setSpacing(12)
    row(controls, *widgets)
    column(card, heading, controls, margins=(14, 12))
    return card
