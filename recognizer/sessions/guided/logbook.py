"""Keeps a session's labels file true to the frames on disk, at every moment."""

import math
from dataclasses import replace

from recognizer.sessions.guided.plan import Course
from recognizer.sessions.guided.prompt import Marks
from recognizer.sessions.labels import IGNORE, Span, labels_path, write_labels

OPEN_END_S = 3600.0
"""How far the last `ignore` row reaches while the recording goes on."""
_SHORTEST_ROW_S = 0.01


def rows_for(marks: Marks, written_s: float, *, closed: bool) -> list[Span]:
    """The labels of a recording of this length. What is not yet settled, or not on disk, is `ignore`."""
    whole = [span for span in marks.spans if span.end_s <= written_s]
    unsure_s = min([marks.settled_s, *(span.start_s for span in marks.spans[len(whole) :])])
    rest = Span(unsure_s, written_s if closed else unsure_s + OPEN_END_S, IGNORE, marks.person)
    return [span for span in (*whole, rest) if span.end_s - span.start_s >= _SHORTEST_ROW_S]


class Logbook:
    """Used on the recorder's thread, so that no label reaches the disk before its frames."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.rows: list[Span] = []
        self._saved: Course | None = None

    def update(self, marks: Marks, written_s: float, *, closed: bool = False) -> None:
        rows = rows_for(marks, written_s, closed=closed)
        if rows != self.rows or closed:
            write_labels(labels_path(self.course.recordings[-1]), rows)
            self.rows = rows
        if (marks.natural_end_s or math.inf) <= written_s:
            self.course = replace(self.course, natural_recorded=True)
        if self.course != self._saved and not self.course.plan.free:
            self.course.save()
            self._saved = self.course
