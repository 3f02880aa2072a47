"""The labels file of a session. docs/sessions.md describes it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from models.whole_file import write_whole
from recognizer.errors import DataError
from recognizer.sessions.spreadsheet import Row, canonical_name, read_rows

FORMAT_VERSION = 1
IGNORE = "ignore"
COLUMNS = ("start", "end", "label", "person")
PLACE_COLUMNS = ("x", "z")
VERSION_COLUMN = "kinesic_format"
"""Without it, a file is of version 1."""
MAX_NAME_CHARACTERS = 60
OVERLAP_SLACK_S = 0.002
END_SLACK_S = 0.25
FORMULA_STARTS = ("=", "+", "-", "@", "'")

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Span:
    """What one person did, in seconds from the recording's first frame."""

    start_s: float
    end_s: float
    label: str
    person: str
    x: float | None = None
    """With `z`: where the performer stood, in metres in the room frame."""
    z: float | None = None


def in_order(span: Span) -> tuple[float, float]:
    return span.start_s, span.end_s


def labels_path(recording: Path) -> Path:
    return recording.with_suffix(".labels.csv")


def typed_name(text: str) -> str:
    """A label or a person as a user typed it, in the form that a labels file gives back."""
    name = canonical_name(text)
    if len(name) > MAX_NAME_CHARACTERS:
        raise DataError(f"{name[:20]}… is too long a name. Use {MAX_NAME_CHARACTERS} characters at most.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise DataError(f"{name!r} holds a control character. Retype it.")
    return name


def canonical_person(text: str) -> str:
    """As `canonical_name`; spreadsheets also turn `02` into `2`, and `2` into `2.0`."""
    name = canonical_name(text)
    number = re.fullmatch(r"(\d+)([.,]0*)?", name)
    return (number[1].lstrip("0") or "0") if number else name


def read_labels(path: Path, duration_s: float = math.inf) -> list[Span]:
    """The spans in order of time. Only `ignore` may outlast the recording's `duration_s`: it is cut."""
    rows = _read_rows(path)
    marks = _decimal_marks(rows.values(), duration_s)
    spans = {}
    for number, row in rows.items():
        try:
            spans[number] = _span(row, marks, duration_s)
        except DataError as error:
            raise DataError(f"{path}, row {number}: {error}") from error
    _refuse_overlaps(path, spans)
    within = (
        replace(span, end_s=min(span.end_s, duration_s)) if span.label == IGNORE else span
        for span in spans.values()
    )
    return sorted((span for span in within if span.start_s < span.end_s), key=in_order)


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    """Replace the file in one step, so that a crash leaves either the old labels or the new."""
    write_whole(path, labels_file(spans))


def labels_file(spans: Iterable[Span]) -> bytes:
    ordered = sorted(spans, key=in_order)
    columns = COLUMNS + PLACE_COLUMNS if any(span.x is not None for span in ordered) else COLUMNS
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(columns)
    for span in ordered:
        times = (f"{time_s:.4f}" for time_s in (span.start_s, span.end_s))
        names = (
            "'" + name if name.startswith(FORMULA_STARTS) else name for name in (span.label, span.person)
        )
        place = ("" if metres is None else f"{metres:.2f}" for metres in (span.x, span.z))
        table.writerow([*times, *names, *place][: len(columns)])
    # Excel shows other scripts rightly only after a byte order mark, which plainer readers trip over.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _read_rows(path: Path) -> dict[int, Row]:
    header, rows = read_rows(path, (*COLUMNS, *PLACE_COLUMNS, VERSION_COLUMN))
    versions = {canonical_person(row.get(VERSION_COLUMN, "")) for row in rows.values()}
    if versions - {"", str(FORMAT_VERSION)}:
        raise DataError(f"{path} was written by a newer Kinesic. Upgrade Kinesic to use it.")
    if missing := [column for column in COLUMNS if column not in header]:
        fault = f"no column named {missing[0]}" if header else "no header row"
        raise DataError(f"{path} has {fault}. Its first row must name the columns {','.join(COLUMNS)}.")
    return rows


def _decimal_marks(rows: Iterable[Row], duration_s: float) -> set[str]:
    """The marks that set off decimals in this file, and not thousands as they might in 1,200 or 1.200."""
    cells = [row.get(column, "") for row in rows for column in ("start", "end", *PLACE_COLUMNS)]
    doubtful = set(filter(_MAYBE_THOUSANDS.fullmatch, cells))
    if sure := {mark for cell in cells if cell not in doubtful for mark in ".," if mark in cell}:
        return sure
    could_be_thousands = all(int(cell[:-4] + cell[-3:]) <= duration_s + END_SLACK_S for cell in doubtful)
    return set() if could_be_thousands and math.isfinite(duration_s) else set(".,")


def _span(row: Row, marks: set[str], duration_s: float) -> Span:
    start_s, end_s = (_number(row, column, "seconds", marks) for column in ("start", "end"))
    label, person = (typed_name(row.get(column, "").removeprefix("'")) for column in ("label", "person"))
    if not 0 <= start_s < end_s:
        raise DataError(
            f"it runs from {start_s:g} to {end_s:g} s. Start at 0 or later, and end after the start."
        )
    # A recording that was killed leaves an `ignore` row over whatever was to come.
    if end_s > duration_s + END_SLACK_S and label != IGNORE:
        raise DataError(
            f"it ends at {end_s:g} s, but the recording lasts {duration_s:.2f} s. Shorten or delete it."
        )
    if not label:
        raise DataError("the label is empty. Name the gesture, or delete the row.")
    if not any(row.get(column) for column in PLACE_COLUMNS):
        return Span(start_s, end_s, label, canonical_person(person))
    x, z = (_number(row, column, "metres", marks) for column in PLACE_COLUMNS)
    return Span(start_s, end_s, label, canonical_person(person), x, z)


def _number(row: Row, column: str, unit: str, marks: set[str]) -> float:
    cell = row.get(column, "").replace("\N{MINUS SIGN}", "-")
    if len(cell) > 40 or not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
        raise DataError(f"{column} is {cell[:40]!r}. Write a plain number of {unit}, such as 12.5.")
    if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] not in marks:
        doubt = "but other rows use another decimal mark" if marks else "which may or may not be thousands"
        raise DataError(
            f"{column} is {cell!r}, {doubt}. Write {cell[:-4]}{cell[-3:]}, or {value:.4f} with the same "
            "decimal mark throughout."
        )
    return value


def _refuse_overlaps(path: Path, spans: dict[int, Span]) -> None:
    """Only performers in different places can act at once. An `ignore` row may cover anything."""
    latest: dict[tuple[float | None, float | None], int] = {}
    last_to_end = None
    for number in sorted(spans, key=lambda number: spans[number].start_s):
        span = spans[number]
        if span.label == IGNORE:
            continue
        rivals = [last_to_end] if span.x is None else [latest.get((span.x, span.z)), latest.get((None, None))]
        for rival in rivals:
            if rival is not None and spans[rival].end_s > span.start_s + OVERLAP_SLACK_S:
                raise DataError(
                    f"{path}, row {number}: it overlaps row {rival}. "
                    "Shorten one, or give each performer's place in the columns x and z."
                )
        latest[span.x, span.z] = number
        if last_to_end is None or span.end_s > spans[last_to_end].end_s:
            last_to_end = number
