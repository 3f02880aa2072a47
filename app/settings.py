"""What Kinesic remembers from one run to the next, and where. docs/settings.md describes the file."""

import itertools
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError

from app.outputs.spot import Spot
from recognizer.errors import DataError
from recognizer.stream.events import DEFAULT_SENSITIVITY
from recognizer.versioned import read_versioned, write_versioned

FORMAT_VERSION = 1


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


def recordings_folder() -> Path:
    return platformdirs.user_videos_path() / "Kinesic"


def load_settings() -> Settings:
    """The defaults, if none were ever saved."""
    path = settings_path()
    try:
        return Settings.model_validate(read_versioned(path, FORMAT_VERSION))
    except FileNotFoundError:
        return Settings()
    except ValueError as error:
        raise _DamagedError(
            f"{path} is damaged ({_fault(error)}). Repair or delete it, or change a setting to start afresh."
        ) from error


def update_settings(**changes: Any) -> None:
    """Save these fields, whole or not at all. A damaged file is kept aside; a newer one is left alone."""
    from filelock import FileLock

    path = settings_path()
    with FileLock(path.with_suffix(".lock")):  # a second window may be saving too
        try:
            before = load_settings()
        except _DamagedError:
            before = Settings()
            names = (path.with_suffix(f".damaged{n if n > 1 else ''}.json") for n in itertools.count(1))
            path.replace(next(name for name in names if not name.exists()))
        write_versioned(path, FORMAT_VERSION, Settings(**dict(before) | changes).model_dump())


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))[:80]!r}: {first['msg']}"
