"""The rows of a CSV file, read however a spreadsheet saved it."""

import csv
import io
import itertools
import unicodedata
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from recognizer.errors import DataError

MAX_FILE_BYTES = 4_000_000
MAX_ROWS = 100_000
HEADER_SEARCH_ROWS = 20

type Row = dict[str, str]
"""Cells by their column's name. Both are canonical."""

# What copying from a web page or a right-to-left text brings along unseen.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))


def canonical_name(text: str) -> str:
    """A label or a column's name, without the differences that typing and spreadsheets bring in."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_INVISIBLE)).lower().split())


def read_rows(path: Path, known: Collection[str]) -> tuple[list[str], dict[int, Row]]:
    """The columns' names, and the rows that hold anything by the number that a spreadsheet shows.

    The header is the early row that names most of the `known` columns. Only those are kept in the rows.
    """
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"{path} is too large: over {MAX_FILE_BYTES // 10**6} MB. Split the session.")
        text = path.read_text(encoding="utf-8-sig")
        delimiter, header_number, header = _find_header(text, known)
        if not set(header) & set(known):
            return [], {}
        if twice := [name for name in known if header.count(name) > 1]:
            raise DataError(f"{path}, row {header_number}: two columns are named {twice[0]}. Remove one.")
        rows = _rows(path, itertools.islice(_numbered(text, delimiter), header_number, None), header, known)
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f'{path} is not CSV text in UTF-8. Save it again as "CSV UTF-8".') from error
    except OSError as error:
        raise DataError(
            f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from error
    if rows and _ends_in_a_quote(text, delimiter):
        raise DataError(f"{path}, row {max(rows)}: a quote is never closed. Remove it, or close it.")
    if rows and not text.endswith("\n"):
        *_, before, last = [dict.fromkeys(set(header) & set(known), ""), *rows.values()]
        if last.keys() < before.keys():
            raise DataError(
                f"{path}, row {max(rows)}: the file ends before this row does, so it may be cut off. "
                "Use a whole copy, or complete the row."
            )
    return header, rows


def _numbered(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    return enumerate(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1)


def _ends_in_a_quote(text: str, delimiter: str) -> bool:
    """Then its cell has swallowed every later row, as it would one more."""
    return '"' in text and deque(_numbered(f"{text}\n\n", delimiter), maxlen=1)[0][1] != []


def _find_header(text: str, known: Collection[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the row's number and its names."""
    candidates = (
        (delimiter, number, [canonical_name(cell) for cell in cells])
        for delimiter in ",;\t"
        for number, cells in itertools.islice(_numbered(text, delimiter), HEADER_SEARCH_ROWS)
    )
    return max(candidates, key=lambda one: len(set(one[2]) & set(known)), default=(",", 0, []))


def _rows(
    path: Path, table: Iterator[tuple[int, list[str]]], header: list[str], known: Collection[str]
) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    for number, cells in table:
        if not "".join(cells).strip():
            continue
        if len(rows) == MAX_ROWS:
            raise DataError(f"{path} has over {MAX_ROWS:,} rows. Split the session.")
        if "".join(cells[len(header) :]).strip():
            raise DataError(
                f"{path}, row {number}: there are more cells than columns. "
                "Put quotes around any value that holds a comma, or name the extra column."
            )
        row = {column: cell for column, cell in zip(header, cells, strict=False) if column in known}
        if any("\n" in cell.strip() for cell in row.values()):
            raise DataError(
                f"{path}, row {number}: a quote is never closed, or a name has two lines. Retype it."
            )
        rows[number] = {column: canonical_name(cell) for column, cell in row.items()}
    return rows
