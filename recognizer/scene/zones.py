"""Named parts of the room that limit where recognition happens, remembered for each camera."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

import platformdirs

from recognizer.errors import DataError
from recognizer.versioned import read_versioned, write_versioned

FORMAT_VERSION = 1
MAX_ZONES = 32
FURTHEST_M = 100


@dataclass(frozen=True, slots=True)
class Zone:
    """An upright box from floor to ceiling, in metres in the room frame."""

    name: str
    x_min: float
    x_max: float
    z_min: float
    z_max: float

    def contains(self, x: float, z: float, margin_m: float = 0.0) -> bool:
        return (
            self.x_min - margin_m <= x <= self.x_max + margin_m
            and self.z_min - margin_m <= z <= self.z_max + margin_m
        )


def zones_path(camera_id: str) -> Path:
    """Where a camera's zones are kept. The name is a digest because an id may hold any character."""
    digest = hashlib.sha256(camera_id.encode(errors="replace")).hexdigest()[:16]
    return platformdirs.user_config_path("kinesic", appauthor=False) / "zones" / f"{digest}.json"


def load_zones(camera_id: str) -> tuple[Zone, ...]:
    """The zones last saved for a camera; none if there never were any."""
    path = zones_path(camera_id)
    try:
        stored = read_versioned(path, FORMAT_VERSION)
        if unknown := stored.keys() - {"camera", "zones"}:
            raise ValueError(f"there is no field {min(unknown)[:80]!r}")
        return _zones(stored.get("zones"))
    except FileNotFoundError:
        return ()
    except (OSError, ValueError) as error:
        raise DataError(
            f"The zones in {path} cannot be read ({error}). Repair or delete that file, then draw them again."
        ) from error


def save_zones(camera_id: str, zones: Iterable[Zone]) -> None:
    """Replace a camera's zones, whole or not at all. A file that cannot be read is left for the user."""
    load_zones(camera_id)
    path, stored = zones_path(camera_id), [asdict(zone) for zone in zones]
    try:
        _zones(stored)
        write_versioned(path, FORMAT_VERSION, {"camera": camera_id, "zones": stored})
    except ValueError as error:
        raise DataError(f"The zones were not saved: {error}. Draw that zone again.") from error
    except OSError as error:
        raise DataError(
            f"The zones cannot be saved in {path.parent} ({error.strerror}). Check that folder's permissions."
        ) from error


def _zones(stored: Any) -> tuple[Zone, ...]:
    if not (isinstance(stored, list) and len(stored) <= MAX_ZONES):
        raise ValueError(f"zones must be a list of at most {MAX_ZONES}")
    return tuple(_zone(number, one) for number, one in enumerate(stored, 1))


def _zone(number: int, stored: Any) -> Zone:
    names = [field.name for field in fields(Zone)]
    if not (isinstance(stored, dict) and stored.keys() == set(names) and isinstance(stored["name"], str)):
        raise ValueError(f"zone {number} must have a name in quotes, {', '.join(names[1:])}, and no more")
    for name in names[1:]:
        if isinstance(stored[name], bool) or not isinstance(stored[name], Real):
            raise ValueError(f"{name} of zone {number} must be a number, without quotes")
        if not abs(stored[name]) <= FURTHEST_M:
            raise ValueError(f"{name} of zone {number} must be a number of metres, within {FURTHEST_M}")
    zone = Zone(" ".join(stored["name"].split()), *(stored[name] for name in names[1:]))
    if not zone.name or any(unicodedata.category(character) in ("Cc", "Cs") for character in zone.name):
        raise ValueError(f"the name of zone {number} is empty, or holds a control character")
    if zone.x_min > zone.x_max or zone.z_min > zone.z_max:
        raise ValueError(f"zone {number} has a minimum above its maximum")
    return zone
