"""What Kinesic remembers from one run to the next. docs/settings.md describes the file."""

import json
import os
import threading
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError

from app.outputs.spot import Spot
from recognizer.errors import DataError
from recognizer.stream.events import DEFAULT_SENSITIVITY

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1_000_000

_writing = threading.Lock()


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")  # a misspelt name must not pass for a default


class OutputChoice(_Stored):
    on: StrictBool = False
    options: dict[str, tuple[str, ...]] = {}


class Settings(_Stored):
    sensitivity: Annotated[float, Field(ge=0, le=1, strict=True)] = DEFAULT_SENSITIVITY
    outputs: dict[str, OutputChoice] = {}
    """By the output's name."""
    everyone: StrictBool = False
    """Whether everybody's events go out, not only those of whoever holds the spot."""
    spots: dict[str, Spot] = {}
    """By camera id."""


class _DamagedError(DataError):
    pass


def settings_path() -> Path:
    return platformdirs.user_config_path("kinesic", appauthor=False) / "settings.json"


def load_settings() -> Settings:
    """The defaults, if none were ever saved."""
    path = settings_path()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is too large")
        stored = json.loads(path.read_bytes())
        if not (isinstance(stored, dict) and type(version := stored.pop("version", None)) is int):
            raise ValueError("it has no version")
        if version > FORMAT_VERSION:
            raise DataError(f"{path} was written by a newer Kinesic. Upgrade Kinesic, or delete that file.")
        return Settings.model_validate(stored)
    except FileNotFoundError:
        return Settings()
    except (ValueError, RecursionError) as error:
        raise _DamagedError(
            f"{path} is damaged ({_fault(error)}). Repair or delete it, or change a setting to start afresh."
        ) from error


def update_settings(**changes: Any) -> None:
    """Save these fields, whole or not at all. A damaged file is kept aside; a newer one is left alone."""
    path = settings_path()
    with _writing:
        try:
            before = load_settings()
        except _DamagedError:
            before = Settings()
            path.replace(path.with_suffix(".damaged.json"))
        stored = {"version": FORMAT_VERSION} | Settings(**dict(before) | changes).model_dump()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.part")
        try:
            with draft.open("w", encoding="utf-8") as file:
                json.dump(stored, file, indent=2)
                file.flush()
                os.fsync(file.fileno())  # a kiosk is often turned off at the wall
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))[:80]!r}: {first['msg']}"
