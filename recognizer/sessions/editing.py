"""Edits to a recording's labels, with undo. Whatever is done, the result is a valid labels file."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE, Span, canonical_person, in_order, typed_name

if TYPE_CHECKING:
    from recognizer.scene.scene import Scene
    from recognizer.stream.events import Event

SHORTEST_S = 0.1
UNDO_STEPS = 500
SAME_PERFORMER_M = 0.4

type Labels = tuple[Span, ...] | None
"""In order of time. None is a recording without a labels file, which is not the same as no rows."""


def span_of_event(event: Event, scene: Scene | None, person: str) -> Span:
    """`scene` is the event's moment: among several people, the span says where its performer stood."""
    # A very short one grows backwards, since the next event may start where this one ends.
    start_s = max(min(event.start, round(event.end - SHORTEST_S, 3)), 0)
    span = Span(start_s, max(event.end, SHORTEST_S), event.label, person)
    people = scene.people if scene else ()
    for one in people if len(people) > 1 else ():
        if one.track == event.track:
            return replace(span, x=round(one.centre[0], 2), z=round(one.centre[2], 2))
    return span


class LabelEditor:
    """Spans are addressed by value. Each edit selects its result and reports it to `on_change`."""

    def __init__(
        self, spans: Iterable[Span] | None, duration_s: float, on_change: Callable[[], None]
    ) -> None:
        self.labels: Labels = None if spans is None else tuple(spans)
        self.selected: Span | None = None
        self.duration_s = duration_s
        self._on_change = on_change
        self._undo: list[tuple[Labels, Span | None]] = []
        self._redo: list[tuple[Labels, Span | None]] = []

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.labels or ()

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def at(self, time_s: float, slack_s: float = 0.0) -> Span | None:
        """The span there. Of several, the selected one, else the nearest and shortest."""
        near = [span for span in self.spans if span.start_s - slack_s <= time_s <= span.end_s + slack_s]

        def rank(span: Span) -> tuple[bool, float, float]:
            outside_s = max(span.start_s - time_s, time_s - span.end_s, 0)
            return span != self.selected or span.label == IGNORE, outside_s, span.end_s - span.start_s

        return min(near, key=rank, default=None)

    def neighbour(self, time_s: float, direction: int) -> Span | None:
        """The next span (1) or the previous (-1): from the selected one, else from this time."""
        if self.selected:
            index = self.spans.index(self.selected) + direction
            return self.spans[index] if 0 <= index < len(self.spans) else self.selected
        ahead = (span for span in self.spans[::direction] if (span.start_s - time_s) * direction >= 0)
        return next(ahead, None)

    def drawn(self, from_s: float, to_s: float, label: str, person: str) -> Span | None:
        """A new span from one time towards another, as far as there is room. Like `moved`, only a draft."""
        span = _named(Span(from_s, from_s, "", ""), label, person)
        if any(rival.start_s < from_s < rival.end_s for rival in self._rivals(span)):
            return None
        low_s, high_s = self._room(span)
        start_s, end_s = max(min(from_s, to_s), low_s), min(max(from_s, to_s), high_s)
        return _timed(span, start_s, end_s) if end_s - start_s >= SHORTEST_S else None

    def moved(self, span: Span, by_s: float) -> Span:
        """A draft, for `put`. It stops at its neighbours."""
        low_s, high_s = self._room(span)
        by_s = min(max(by_s, low_s - span.start_s), high_s - span.end_s)
        return _timed(span, span.start_s + by_s, span.end_s + by_s)

    def starting(self, span: Span, at_s: float) -> Span:
        return _timed(span, max(min(at_s, span.end_s - SHORTEST_S), self._room(span)[0]), span.end_s)

    def ending(self, span: Span, at_s: float) -> Span:
        return _timed(span, span.start_s, min(max(at_s, span.start_s + SHORTEST_S), self._room(span)[1]))

    def put(self, new: Span, instead_of: Span | None = None) -> None:
        if new != instead_of:
            self._change([*self._without(instead_of), new], new)

    def rename(self, span: Span, label: str, person: str) -> None:
        new = _named(span, label, person)
        if span.label == IGNORE and (rival := self._clash(new)):
            raise DataError(f"It would overlap the {rival.label} at {rival.start_s:.1f} s. Shorten it first.")
        self.put(new, span)

    def delete(self, span: Span) -> None:
        self._change(self._without(span), None)

    def accept(self, predicted: Iterable[Span]) -> int:
        """Add, as one edit, those that lie where no label does. Returns how many."""
        waiting, open_, added = deque(self.spans), list[Span](), list[Span]()
        for span in sorted(predicted, key=in_order):
            span = _timed(
                _named(span, span.label, span.person), span.start_s, min(span.end_s, self.duration_s)
            )
            while waiting and waiting[0].start_s < span.end_s:
                open_.append(waiting.popleft())
            open_ = [old for old in open_ if old.end_s > span.start_s]
            if span.start_s < span.end_s and not any(_in_the_way(span, old) for old in open_):
                added.append(span)
                open_.append(span)
        if added:
            self._change([*self.spans, *added], added[0] if len(added) == 1 else None)
        return len(added)

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def _travel(
        self, source: list[tuple[Labels, Span | None]], goal: list[tuple[Labels, Span | None]]
    ) -> None:
        if source:
            goal.append((self.labels, self.selected))
            self.labels, self.selected = source.pop()
            self._on_change()

    def _change(self, spans: Sequence[Span], selected: Span | None) -> None:
        self._undo = [*self._undo[1 - UNDO_STEPS :], (self.labels, self.selected)]
        self._redo.clear()
        self.labels, self.selected = tuple(sorted(spans, key=in_order)), selected
        self._on_change()

    def _without(self, span: Span | None) -> list[Span]:
        others = list(self.spans)
        if span:
            others.remove(span)
        return others

    def _rivals(self, span: Span) -> list[Span]:
        """Those that it may not overlap."""
        if span.label == IGNORE:
            return []
        return [one for one in self.spans if one != span and one.label != IGNORE and _same_place(one, span)]

    def _clash(self, span: Span) -> Span | None:
        return next((rival for rival in self._rivals(span) if _in_the_way(span, rival)), None)

    def _room(self, span: Span) -> tuple[float, float]:
        """The free time round a span. A file may hold one that is a little over already."""
        low_s, high_s = 0.0, max(self.duration_s, span.end_s)
        for rival in self._rivals(span):
            if in_order(rival) < in_order(span):
                low_s = max(low_s, min(rival.end_s, span.start_s))
            else:
                high_s = min(high_s, max(rival.start_s, span.end_s))
        return low_s, high_s


def _same_place(one: Span, other: Span) -> bool:
    return one.x is None or other.x is None or (one.x, one.z) == (other.x, other.z)


def _in_the_way(new: Span, old: Span) -> bool:
    """Whether both are about one performer at one time, or the old one says to leave that time out."""
    if old.end_s <= new.start_s or new.end_s <= old.start_s:
        return False
    if old.label == IGNORE or new.x is None or new.z is None or old.x is None or old.z is None:
        return True
    return math.dist((new.x, new.z), (old.x, old.z)) < SAME_PERFORMER_M


def _named(span: Span, label: str, person: str) -> Span:
    if not (name := typed_name(label)):
        raise DataError("A label needs a name. Type one under Label.")
    return replace(span, label=name, person=canonical_person(typed_name(person)))


def _timed(span: Span, start_s: float, end_s: float) -> Span:
    """As exact as a labels file."""
    return replace(span, start_s=round(start_s, 4), end_s=round(end_s, 4))
