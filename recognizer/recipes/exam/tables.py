"""The exam's outcomes as Markdown tables."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from recognizer.evaluation.evaluate import Outcome, Report
from recognizer.evaluation.scoring import HIT_GRACE_S
from recognizer.recipes.exam.questions import (
    HELD_OUT_ACTIONS,
    MSR_KNOWN_ACTIONS,
    MSR_NEW_ACTIONS,
    OTHER_ACTIONS,
    Part,
    Question,
)
from recognizer.sessions.labels import Span
from recognizer.stream.events import Event

MISTAKES_SHOWN = 3


def tables(results: Mapping[Question, Sequence[Outcome]], labels: Collection[str]) -> Iterator[str]:
    """`labels` are the model's: a span with any other is an action that should give no event."""
    for part in Part:
        rows = {question.name: found for question, found in results.items() if question.part is part}
        everything = [outcome for found in rows.values() for outcome in found]
        if len(rows) > 1:
            rows["all"] = everything
        if not rows:
            continue
        if part in (Part.EVERYDAY, Part.EMPTY):
            yield silence_table(part, rows)
        elif part is not Part.MSR:
            yield events_table(part, rows)
        if part in (Part.JOINED, Part.PLACED):
            groups = {"all": OTHER_ACTIONS, "held-out kinds": HELD_OUT_ACTIONS}
            yield _other_actions_table(part, everything, labels, groups)
        elif part is Part.MSR:
            groups = {"all": MSR_NEW_ACTIONS + MSR_KNOWN_ACTIONS, "kinds not in UTD-MHAD": MSR_NEW_ACTIONS}
            yield _other_actions_table(part, everything, labels, groups)


def cause(event: Event, spans: Iterable[Span]) -> str:
    """The label of what was being done when the event was decided."""
    during = [span for span in spans if span.start_s <= event.at <= span.end_s + HIT_GRACE_S]
    return during[-1].label if during else "pause"


def events_table(title: str, rows: Mapping[str, Sequence[Outcome]]) -> str:
    lines = []
    for name, outcomes in rows.items():
        report = Report(outcomes)
        events, accuracy = report.events, report.clip_accuracy
        delay = "-" if events.median_delay is None else f"{events.median_delay:+.2f}"
        counts = events.hits, events.missed, events.false
        clips = "-" if accuracy is None else f"{accuracy:.3f}"
        lines.append([name, f"{events.f1:.3f}", delay, *map(str, counts), clips, mistakes(outcomes)])
    return markdown(
        [title, "F1", "Median delay, s", "Hits", "Missed", "False", "Clip accuracy", "Mistakes"], lines
    )


def silence_table(title: str, rows: Mapping[str, Sequence[Outcome]]) -> str:
    lines = []
    for name, outcomes in rows.items():
        events = Report(outcomes).events
        rate = f"{10 * events.false_per_minute:.1f}"
        lines.append([name, f"{events.minutes:.1f}", str(events.false), rate, mistakes(outcomes)])
    return markdown([title, "Minutes", "False events", "In 10 minutes", "Mistakes"], lines)


def _other_actions_table(
    title: str, outcomes: Sequence[Outcome], labels: Collection[str], groups: Mapping[str, Sequence[str]]
) -> str:
    done = Counter(span.label for each in outcomes for span in each.take.spans if span.label not in labels)
    false = Counter(cause(event, each.take.spans) for each in outcomes for event in each.matches.false)
    lines = []
    for name, kinds in ({kind: [kind] for kind in groups["all"]} | dict(groups)).items():
        if count := sum(done[kind] for kind in kinds):
            events = sum(false[kind] for kind in kinds if done[kind])
            lines.append([name, str(count), str(events), f"{100 * events / count:.1f}"])
    return markdown([f"{title}: other actions", "Actions", "False events", "In 100 actions"], lines)


def mistakes(outcomes: Iterable[Outcome]) -> str:
    counts: Counter[str] = Counter()
    for each in outcomes:
        counts.update(f"{span.label} missed" for span in each.matches.missed)
        counts.update(f"{event.label} in {cause(event, each.take.spans)}" for event in each.matches.false)
    return ", ".join(f"{count} {mistake}" for mistake, count in counts.most_common(MISTAKES_SHOWN))


def markdown(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    rows = [header, ["-" * width for width in widths], *lines]
    return "".join("| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |\n" for row in rows)
