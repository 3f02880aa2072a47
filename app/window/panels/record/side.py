"""Beside the 3D view in Record: the form, then the progress, then what to do with the session."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QProgressBar, QScrollArea

from app import prompts
from app.window.panels.parts import Text, button, column
from app.window.panels.record.cues import Cues
from app.window.panels.record.form import RecordForm
from app.window.state.wording import clock, spoken
from app.window.state.workspace import View, Workspace
from models.clouds import Subject
from recognizer.sessions.guided.plan import MAX_FREE_GESTURES
from recognizer.sessions.guided.studio import Studio

_REDO_KEYS = "R", "PgUp"  # a slide clicker's back button reaches as far as the performer stands
_GUIDED_HELP = "Make each gesture when the border lights up, then stand still. Takes are trimmed for you."
_FREE_HELP = (
    "Press a gesture's number, then make it. The take ends when you come to rest, or at the next press. "
    "All other time counts as no gesture."
)


class RecordPanel(QScrollArea):
    def __init__(self, workspace: Workspace, keys_holder: QFrame) -> None:
        """The keys work wherever `keys_holder` shows: in full screen too, where this panel does not."""
        super().__init__()
        self._workspace = workspace
        self.form = RecordForm(workspace)
        self.cues = Cues()

        self.count, self.advice = Text(role="brand"), Text(role="muted", wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.storage = Text(wrap=True)
        self.redo_button = button(
            "", partial(self._steer, Studio.redo), "R, or a slide clicker's back button"
        )
        self.stop_button = button("Stop (Esc)", self.stop, "Finished takes are kept, and you can resume")
        self._running = QFrame()
        running = Text("Recording", "heading"), self.count, self.bar, self.storage, self.advice
        column(self._running, *running, self.redo_button, self.stop_button)

        self.outcome = Text(wrap=True)
        self.check_button = button("Check the labels", self._check, "Open the session in Replay")
        self.teach_button = button("Teach these gestures", self._teach, "Make a model of them, in seconds")
        self.teach_button.setObjectName("primary")
        self._done = QFrame()
        column(self._done, Text("Recorded", "heading"), self.outcome, self.check_button, self.teach_button)

        content = QFrame()
        column(content, self._done, self.form, self._running, None, margins=(14, 12))
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        keys: dict[str, Callable[[], None]] = {key: partial(self._steer, Studio.redo) for key in _REDO_KEYS}
        for number in range(1, MAX_FREE_GESTURES + 1):
            keys[str(number)] = partial(self._steer, partial(Studio.press, number=number))
        self._keys = [
            QShortcut(QKeySequence(key), keys_holder, action, autoRepeat=False)
            for key, action in keys.items()
        ]
        self._enter = QShortcut(QKeySequence("Return"), self, self.form.start, autoRepeat=False)

    def refresh(self) -> None:
        booth = self._workspace.booth
        studio, finished = booth.studio, booth.finished
        for key in self._keys:
            key.setEnabled(studio is not None)
        self._enter.setEnabled(studio is None and finished is None)
        self.cues.follow(studio or finished, audible=self.form.sound.isChecked())
        self._running.setVisible(studio is not None)
        self.form.setVisible(studio is None)
        self._done.setVisible(studio is None and finished is not None)
        if studio:
            self._show_progress(studio)
        elif self.isVisible():
            self.form.refresh()
            if finished:
                self.outcome.setText(prompts.summary(finished, finished.recorder.path.name))
                self.teach_button.setEnabled(finished.prompt.made > 0 and not self._workspace.school.busy)

    def stop(self) -> None:
        self._steer(Studio.stop)

    def _show_progress(self, studio: Studio) -> None:
        plan, prompt, recorder = studio.plan, studio.prompt, studio.recorder
        self.count.setText(f"Takes: {prompt.made}" if plan.free else f"{prompt.made} of {plan.takes} takes")
        self.bar.setVisible(not plan.free)
        self.bar.setMaximum(plan.takes)
        self.bar.setValue(prompt.made)
        self.storage.setText(f"{clock(recorder.duration_s, tenths=False)} · {prompts.storage(recorder)}")
        self.advice.setText(_FREE_HELP if plan.free else _GUIDED_HELP)
        last = spoken(prompt.redoable or "the last take")[:22].replace("&", "&&")
        self.redo_button.setText(f"{'Drop' if plan.free else 'Redo'}: {last} (R)")
        self.redo_button.setEnabled(prompt.redoable is not None)

    def _steer(self, action: Callable[[Studio], None]) -> None:
        if studio := self._workspace.booth.studio:
            action(studio)

    def _check(self) -> None:
        if finished := self._workspace.booth.finished:
            self._workspace.open_file(finished.recorder.path)

    def _teach(self) -> None:
        workspace = self._workspace
        if (finished := workspace.booth.finished) and workspace.model:
            pair = finished.plan.pair
            suits = pair == (workspace.model.subject is Subject.PAIR)
            workspace.school.base = "" if suits else "interactions" if pair else "gestures"
            workspace.school.teach([path for path in finished.course.recordings if path.exists()])
            workspace.show(View.TRAIN)
