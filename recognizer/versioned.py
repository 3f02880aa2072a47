"""The small JSON files that Kinesic keeps: one object, with the `version` of its form."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from models.whole_file import write_whole
from recognizer.errors import DataError

MAX_FILE_BYTES = 1_000_000


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """The fields beside `version`. Raises DataError for a newer form, and ValueError for a damaged file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is too large: over {MAX_FILE_BYTES // 10**6} MB")
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=_each_once)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    version = stored.pop("version", None) if isinstance(stored, dict) else None
    if not isinstance(version, int | float):
        raise ValueError(f'it has no version, such as "version": {newest}')
    if version > newest:
        raise DataError(f"{path} was written by a newer Kinesic. Upgrade Kinesic to use it.")
    return dict(stored)


def write_versioned(path: Path, version: int, fields: Mapping[str, Any]) -> None:
    """Whole or not at all. Makes the folder."""
    text = json.dumps({"version": version, **fields}, indent=2, ensure_ascii=False, default=float)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, f"{text}\n".encode(errors="backslashreplace"))


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{name[:80]!r} is given twice")
    return dict(pairs)
