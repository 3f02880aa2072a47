"""The labels file of a session, read however a spreadsheet saved it."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from recognizer.errors import DataError

IGNORE = "ignore"
COLUMNS = ("start", "end", "label", "person")
PLACE_COLUMNS = ("x", "z")
MAX_FILE_BYTES = 4_000_000  # about 100,000 rows
MAX_NAME_CHARACTERS = 60
HEADER_SEARCH_ROWS = 20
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


def canonical_name(text: str) -> str:
    """A label or a column's name, without the differences that typing and spreadsheets bring in."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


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
    numbers = [row.get(column, "") for row in rows.values() for column in ("start", "end", *PLACE_COLUMNS)]
    sure_marks = {
        mark for cell in numbers for mark in ".," if mark in cell and not _MAYBE_THOUSANDS.match(cell)
    }
    spans = {}
    for number, row in rows.items():
        try:
            spans[number] = _span(row, sure_marks, duration_s)
        except ValueError as error:
            raise DataError(f"{path}, row {number}: {error}") from error
    _refuse_overlaps(path, spans)
    within = (
        replace(span, end_s=min(span.end_s, duration_s)) if span.label == IGNORE else span
        for span in spans.values()
    )
    return sorted((span for span in within if span.start_s < span.end_s), key=in_order)


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    """Replace the file in one step, so that a crash leaves either the old labels or the new."""
    draft = path.with_name(path.name + ".part")
    try:
        draft.write_bytes(labels_file(spans))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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


def _read_rows(path: Path) -> dict[int, dict[str, str]]:
    """The rows that hold anything, by the number a spreadsheet shows, each as cells by column name."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(
                f"{path} is over {MAX_FILE_BYTES // 10**6} MB, too large for labels. Split the session."
            )
        text = path.read_text(encoding="utf-8-sig")
        delimiter, header_number, header = _find_header(path, text)
        table = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f'{path} is not CSV text in UTF-8. Save it again as "CSV UTF-8".') from error
    except OSError as error:
        raise DataError(
            f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from error
    rows = {}
    for number, cells in enumerate(table[header_number:], header_number + 1):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise DataError(
                f"{path}, row {number}: there are more cells than columns. "
                "Put quotes around any value that holds a comma, or name the extra column."
            )
        row = dict(zip(header, cells, strict=False))
        if any("\n" in row.get(column, "").strip() for column in COLUMNS):
            raise DataError(
                f"{path}, row {number}: a quote is never closed, or a name has two lines. Retype it."
            )
        if any(cell.strip() for cell in cells):
            rows[number] = {column: canonical_name(cell) for column, cell in row.items()}
    return rows


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, row number and names of the first row that names all the columns."""
    for delimiter in ",;\t":
        table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(itertools.islice(table, HEADER_SEARCH_ROWS), 1):
            names = [canonical_name(cell) for cell in cells]
            if set(COLUMNS) <= set(names):
                if twice := [name for name in COLUMNS + PLACE_COLUMNS if names.count(name) > 1]:
                    raise DataError(f"{path}, row {number}: two columns are named {twice[0]}. Remove one.")
                return delimiter, number, names
    raise DataError(f"{path} has no header row. Its first row must name the columns {','.join(COLUMNS)}.")


def _span(row: dict[str, str], sure_marks: set[str], duration_s: float) -> Span:
    start_s, end_s = (_number(row, column, "seconds", sure_marks) for column in ("start", "end"))
    label, person = (row.get(column, "").removeprefix("'") for column in ("label", "person"))
    if not 0 <= start_s < end_s:
        raise ValueError(
            f"it runs from {start_s:g} to {end_s:g} s. Start at 0 or later, and end after the start."
        )
    # A recording that was killed leaves an `ignore` row over whatever was to come.
    if end_s > duration_s + END_SLACK_S and label != IGNORE:
        raise ValueError(
            f"it ends at {end_s:g} s, but the recording lasts {duration_s:.2f} s. Shorten or delete it."
        )
    if not label:
        raise ValueError("the label is empty. Name the gesture, or delete the row.")
    if any(unicodedata.category(character) == "Cc" for character in label + person):
        raise ValueError("a name holds a control character. Retype it.")
    if not any(row.get(column) for column in PLACE_COLUMNS):
        return Span(start_s, end_s, label, canonical_person(person))
    x, z = (_number(row, column, "metres", sure_marks) for column in PLACE_COLUMNS)
    return Span(start_s, end_s, label, canonical_person(person), x, z)


def _number(row: dict[str, str], column: str, unit: str, sure_marks: set[str]) -> float:
    """`sure_marks` are the marks that other cells of the file use for decimals beyond doubt."""
    cell = row.get(column, "").replace("\N{MINUS SIGN}", "-")
    if len(cell) > 40 or not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
        raise ValueError(f"{column} is {cell[:40]!r}. Write a plain number of {unit}, such as 12.5.")
    if _MAYBE_THOUSANDS.fullmatch(cell) and sure_marks and cell[-4] not in sure_marks:
        raise ValueError(
            f"{column} is {cell!r}, but other rows use another decimal mark. "
            "Use one mark throughout, and no thousands separator."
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
