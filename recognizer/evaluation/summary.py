"""An evaluation as people read it: by gesture, as a confusion matrix, and mistake by mistake."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from recognizer.evaluation.scoring import HIT_GRACE_S, EventScores, Matches, score_events
from recognizer.sessions.session import Take, people_of

if TYPE_CHECKING:
    from recognizer.evaluation.evaluate import Report


@dataclass(frozen=True)
class Mistake:
    take: Take
    start_s: float
    made: str | None
    """The labelled gesture; None where there was none."""
    said: str | None
    """The event's label; None where there was no event."""

    def describe(self) -> str:
        if self.made is None:
            return f"false {self.said}"
        return f"{self.made} missed" if self.said is None else f"{self.made} taken for {self.said}"


@dataclass(frozen=True)
class Basis:
    """How far the figures can be trusted."""

    held_out: bool
    words: str


@dataclass(frozen=True)
class Summary:
    basis: Basis
    clip_accuracy: float | None
    events: EventScores
    by_gesture: Mapping[str, EventScores]
    mistakes: Sequence[Mistake]

    def figures(self) -> dict[str, str]:
        events = self.events
        return {
            "Precision": precision(events),
            "Recall": recall(events),
            "False events a minute": f"{events.false_per_minute:.2f}",
            "Delay after the end": delay(events),
            "Clip accuracy": "-" if self.clip_accuracy is None else f"{self.clip_accuracy:.0%}",
        }

    def confusion(self) -> list[list[int]]:
        """Events: a row for each gesture made, a column for each one said. The last of both is "none"."""
        counts = Counter((mistake.made, mistake.said) for mistake in self.mistakes)
        counts.update({(label, label): scores.hits for label, scores in self.by_gesture.items()})
        sides = [*self.by_gesture, None]
        return [[counts[made, said] for said in sides] for made in sides]


def precision(scores: EventScores) -> str:
    return f"{scores.precision:.0%}" if scores.hits + scores.false else "-"


def recall(scores: EventScores) -> str:
    return f"{scores.recall:.0%}" if scores.hits + scores.missed else "-"


def delay(scores: EventScores) -> str:
    return "-" if scores.median_delay is None else f"{scores.median_delay:+.2f} s"


def summarise(report: Report, labels: Sequence[str], card: Mapping[str, Any]) -> Summary:
    """`labels` and `card` are those of the model that was evaluated."""
    outcomes = report.outcomes
    return Summary(
        basis_of([outcome.take for outcome in outcomes], card),
        report.clip_accuracy,
        report.events,
        {label: score_events(_only(label, outcome.matches) for outcome in outcomes) for label in labels},
        [mistake for outcome in outcomes for mistake in _mistakes(outcome.take, outcome.matches)],
    )


def basis_of(takes: Sequence[Take], card: Mapping[str, Any]) -> Basis:
    """A model's card names the sessions and the people that it learnt from."""
    learnt_from = set(card.get("sessions", ()))
    seen = sum(take.name in learnt_from for take in takes)
    if seen == len(takes):
        return Basis(
            False,
            "Nothing was held out: the model learnt from these very sessions, so the figures flatter it. "
            "Record another person, or another session, for a fair test.",
        )
    if seen:
        return Basis(
            False, f"The model learnt from {seen} of these {len(takes)} sessions, so the figures flatter it."
        )
    if known := sorted((people_of(takes) - {""}) & set(card.get("people", ()))):
        return Basis(
            True,
            f"Held-out sessions. But the model learnt from someone named {', '.join(known)}, as here: "
            "if they are the same, expect less for strangers.",
        )
    return Basis(
        True, "Held out: the model learnt from none of these sessions, and from nobody named in them."
    )


def _only(label: str, matches: Matches) -> Matches:
    return replace(
        matches,
        hits=tuple(hit for hit in matches.hits if hit[0].label == label),
        missed=tuple(span for span in matches.missed if span.label == label),
        false=tuple(event for event in matches.false if event.label == label),
    )


def _mistakes(take: Take, matches: Matches) -> Iterator[Mistake]:
    """In order of time. A miss and a false event at the same moment are one mistake."""
    false, found = list(matches.false), []
    for span in matches.missed:
        event = next((one for one in false if span.start_s <= one.at <= span.end_s + HIT_GRACE_S), None)
        if event:
            false.remove(event)
        found.append(Mistake(take, span.start_s, span.label, event.label if event else None))
    found += [Mistake(take, event.start, None, event.label) for event in false]
    yield from sorted(found, key=lambda mistake: mistake.start_s)
