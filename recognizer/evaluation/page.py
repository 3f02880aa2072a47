"""An evaluation as one HTML page that needs no other file, and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from string import Template

import resources
from models.whole_file import write_whole
from recognizer.evaluation.summary import Summary, delay, precision, recall

MISTAKES_SHOWN = 1000


def write_report(path: Path, summary: Summary, model_name: str) -> None:
    write_whole(
        path, report_page(summary, model_name).encode(errors="replace")
    )  # file names need not be text


def report_page(summary: Summary, model_name: str) -> str:
    events, mistakes = summary.events, summary.mistakes
    counts = f"{events.hits} right, {events.missed} missed, {events.false} false"
    figures = (f"<div><b>{value}</b>{name}</div>" for name, value in summary.figures().items())
    rows = [
        _row([_text(one.take.name), f"<td>{one.start_s:.1f} s</td>", _text(one.describe())])
        for one in mistakes[:MISTAKES_SHOWN]
    ]
    header = _row([_text("Session", "th"), "<th>From</th>", _text("What happened", "th")])
    return Template((resources.FOLDER / "report.html").read_text(encoding="utf-8")).substitute(
        model=escape(model_name),
        extent=f"{events.minutes:.1f} minutes: {counts}",
        basis=escape(summary.basis.words),
        basis_class="fair" if summary.basis.held_out else "unfair",
        figures="".join(figures),
        gestures="\n".join(_gesture_rows(summary)),
        confusion="\n".join(_confusion_rows(summary)),
        mistake_count=f"the first {len(rows)} of {len(mistakes)}" if len(rows) < len(mistakes) else len(rows),
        mistakes="\n".join([header, *rows] if rows else []),
    )


def _gesture_rows(summary: Summary) -> Iterator[str]:
    names = ("Precision", "Recall", "Right", "Missed", "False", "Delay")
    yield _row([_text("Gesture", "th"), *(f"<th>{name}</th>" for name in names)])
    for label, one in summary.by_gesture.items():
        values = precision(one), recall(one), one.hits, one.missed, one.false, delay(one)
        yield _row([_text(label), *(f"<td>{value}</td>" for value in values)])


def _confusion_rows(summary: Summary) -> Iterator[str]:
    names = [*summary.by_gesture, "no gesture"]
    yield _row(["<th></th>", *(f"<th><span>{escape(name)}</span></th>" for name in names)])
    for made, counts in enumerate(summary.confusion()):
        cells = (
            f'<td class="{"right" if said == made else "wrong"}" style="--share:{count / sum(counts):.2f}">'
            f"{count}</td>"
            if count
            else "<td></td>"
            for said, count in enumerate(counts)
        )
        yield _row([_text(names[made], "th"), *cells])


def _text(text: str, tag: str = "td") -> str:
    return f'<{tag} class="text">{escape(text)}</{tag}>'


def _row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"
