"""The labels of the recording in Replay: edited here, saved at once, and read again if edited elsewhere."""

import time
from collections.abc import Iterable

from app.window.state.analysis import Analysis
from app.window.state.chores import Chores
from app.window.state.notices import Notices
from recognizer.errors import DataError
from recognizer.sessions.editing import LabelEditor, Labels, span_of_event
from recognizer.sessions.label_store import LabelStore
from recognizer.sessions.labels import IGNORE, Span
from recognizer.stream.events import Event
from sensors.mkv.reader import Recording

NEW_SPAN_S = 1.5
FIRST_LABEL = "gesture"
_LOOK_EVERY_S = 1.0


class Labelling:
    """Making one reads the file. All else returns at once."""

    def __init__(self, recording: Recording, saves: Chores, notices: Notices) -> None:
        self.editor: LabelEditor | None = None
        """None while the file cannot be read: an edit would then replace it."""
        self.label, self.person = FIRST_LABEL, ""
        """Of the next new span."""
        self._store = LabelStore(recording.path, recording.duration_s)
        self._duration_s = recording.duration_s
        self._saves, self._notices = saves, notices
        self._on_disk: Labels = None
        self._complaint = ""
        self._next_look_s = 0.0
        self._load()

    @property
    def labels(self) -> Labels:
        return self.editor.labels if self.editor else None

    @property
    def saved(self) -> bool:
        return self.labels is self._on_disk

    def keep_up(self) -> None:
        """Call it often: now and then it looks at the file, or tries a failed save again."""
        if time.monotonic() >= self._next_look_s:
            self._next_look_s = float("inf")
            self._saves.do(self._look)

    def select(self, span: Span | None) -> None:
        if self.editor:
            self.editor.selected = span
        if span:
            self.label, self.person = span.label, span.person

    def add_at(self, time_s: float) -> None:
        if self.editor:
            span = self.editor.drawn(time_s, time_s + NEW_SPAN_S, self.label, self.person)
            if span is None:
                raise DataError("There is no room for a label here. Move the playhead to a free stretch.")
            self.editor.put(span)

    def name(self, label: str, person: str) -> None:
        """The selected span, and those to come."""
        if self.editor and self.editor.selected:
            self.editor.rename(self.editor.selected, label, person)
        self.label, self.person = label, person

    def accept(self, analysis: Analysis, events: Iterable[Event]) -> None:
        if self.editor:
            predicted = [span_of_event(event, analysis.at(event.at)[0], self.person) for event in events]
            if not (added := self.editor.accept(predicted)):
                self._notices.tell("There is no prediction here that lies free of the labels.")
            elif added < len(predicted):
                self._notices.tell(f"Accepted {added} of {len(predicted)}. The others lie on labels.")

    def save(self) -> None:
        self._saves.do(self._save)

    def _save(self) -> None:
        labels = self.labels
        if labels is self._on_disk:
            return
        try:
            backup = self._store.save(labels)
        except DataError as error:
            self._complain(error)
            return
        first, self._on_disk = self._on_disk is None, labels
        self._complain(None)
        if first:
            self._notices.tell("From now on, time without a label counts as no gesture: label every one.")
        if backup:
            self._notices.tell(f"The labels file as it was before your edit is kept as {backup.name}.")

    def _look(self) -> None:
        try:
            if not self.saved:
                self._save()
            elif self._store.changed_elsewhere:
                self._load()
        finally:
            self._next_look_s = time.monotonic() + _LOOK_EVERY_S

    def _load(self) -> None:
        try:
            labels = self._store.load()
        except DataError as error:
            self.editor = self._on_disk = None
            self._complain(error)
            return
        editor = LabelEditor(labels, self._duration_s, self.save)
        self.editor, self._on_disk = editor, editor.labels
        if last := next((span for span in reversed(editor.spans) if span.label != IGNORE), None):
            self.label, self.person = last.label, last.person
        self._complain(None)

    def _complain(self, error: DataError | None) -> None:
        """Once for each fault, and no longer than it lasts."""
        if (complaint := str(error or "")) != self._complaint:
            self._notices.withdraw(self._complaint)
            self._complaint = complaint
            if error:
                self._notices.report(error)
