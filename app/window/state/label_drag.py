"""A drag in the timeline's Labels row. It shows a draft, and makes one edit when it ends."""

from enum import Enum, auto

from app.window.state.labelling import Labelling
from recognizer.sessions.editing import LabelEditor
from recognizer.sessions.labels import Span


class Grip(Enum):
    NOTHING = auto()
    START = auto()
    BODY = auto()
    END = auto()


def grip_at(editor: LabelEditor, time_s: float, slack_s: float) -> tuple[Span | None, Grip]:
    """Of a short span, the middle third still moves it."""
    span = editor.at(time_s, slack_s)
    if span is None:
        return None, Grip.NOTHING
    edge_s = min(slack_s, (span.end_s - span.start_s) / 3)
    if time_s < span.start_s + edge_s:
        return span, Grip.START
    return span, Grip.END if time_s > span.end_s - edge_s else Grip.BODY


class LabelDrag:
    def __init__(self, labelling: Labelling, editor: LabelEditor, time_s: float, slack_s: float) -> None:
        self.span, self.grip = grip_at(editor, time_s, slack_s)
        self.draft = self.span
        self._labelling, self._editor = labelling, editor
        self._from_s, self._slack_s = time_s, slack_s
        self._before = editor.labels
        self._begun = False
        labelling.select(self.span)

    def move(self, time_s: float) -> float | None:
        """Returns the time to show meanwhile; None while this may yet be a click."""
        editor, span, by_s = self._editor, self.span, time_s - self._from_s
        self._begun |= abs(by_s) > self._slack_s / 2
        if not self._begun:
            return None
        if span is None:
            self.draft = editor.drawn(self._from_s, time_s, self._labelling.label, self._labelling.person)
            return time_s
        if self.grip is Grip.END:
            self.draft = editor.ending(span, span.end_s + by_s)
            return self.draft.end_s
        moved = (
            editor.moved(span, by_s) if self.grip is Grip.BODY else editor.starting(span, span.start_s + by_s)
        )
        self.draft = moved
        return moved.start_s

    def finish(self) -> None:
        if self.draft and self._editor.labels is self._before:  # else a key has edited in mid-drag
            self._editor.put(self.draft, self.span)
