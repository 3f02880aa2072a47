"""What a guide asks of the performer, and what it has learnt from them."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from recognizer.sessions.labels import IGNORE, Span

_TOUCH_S = 0.001


class Phase(Enum):
    STEP_BACK = auto()
    READY = auto()
    """The countdown before a take, or before natural movement if there is no label."""
    GO = auto()
    NATURAL = auto()
    WAITING = auto()
    """For a number key, in free mode."""
    DONE = auto()


class Verdict(Enum):
    """On the last take. Each value is what to tell the performer."""

    NONE = ""
    KEPT = "Got it"
    REDONE = "That take is dropped"
    NO_MOVEMENT = "No movement was seen"
    NO_REST = "Come to rest after the gesture"
    LEFT = "Stay in view, and on one spot"
    DROPPED_FRAMES = "The disk lost too many frames of that take"


@dataclass(frozen=True)
class Prompt:
    phase: Phase = Phase.STEP_BACK
    label: str | None = None
    seconds: int = 0
    """Left of the countdown, or of natural movement."""
    verdict: Verdict = Verdict.NONE
    warning: str = ""
    made: int = 0
    """Takes, with those of earlier recordings."""
    redoable: str | None = None
    """The label of the take that a redo would drop."""


@dataclass(frozen=True)
class Marks:
    """The labels so far. Immutable, since the recorder's thread saves them."""

    person: str
    spans: tuple[Span, ...] = ()
    settled_s: float = 0.0
    """Up to here, time without a span is known to hold no gesture."""
    natural_end_s: float | None = None

    @property
    def takes(self) -> list[Span]:
        return [span for span in self.spans if span.label != IGNORE]

    def settled(self, until_s: float) -> Marks:
        return replace(self, settled_s=max(self.settled_s, until_s))

    def ignoring(self, until_s: float) -> Marks:
        """Everything since the settled time is of no use."""
        if until_s <= self.settled_s:
            return self
        unused = Span(self.settled_s, until_s, IGNORE, self.person)
        return replace(self, spans=_joined((*self.spans, unused)), settled_s=until_s)

    def with_take(self, span: Span) -> Marks:
        return replace(self, spans=(*self.spans, span), settled_s=span.end_s)

    def without_last_take(self) -> Marks:
        last = self.takes[-1]
        unused = Span(last.start_s, last.end_s, IGNORE, self.person)
        return replace(self, spans=_joined(tuple(unused if span is last else span for span in self.spans)))


def _joined(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """Neighbouring `ignore` rows as one."""
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1].label == span.label == IGNORE and span.start_s - joined[-1].end_s < _TOUCH_S:
            joined[-1] = replace(joined[-1], end_s=span.end_s)
        else:
            joined.append(span)
    return tuple(joined)
