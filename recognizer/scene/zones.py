"""Named parts of the room that limit where recognition happens, remembered for each camera."""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from recognizer.errors import DataError

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1_000_000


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
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is too large")
        stored = json.loads(path.read_bytes())
        if stored["version"] > FORMAT_VERSION:
            raise DataError(f"The zones in {path} were saved by a newer Kinesic. Update Kinesic to use them.")
        return tuple(_checked(Zone(**fields)) for fields in stored["zones"])
    except FileNotFoundError:
        return ()
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise DataError(
            f"The zones in {path} cannot be read ({error}). Repair or delete that file, then draw them again."
        ) from error


def save_zones(camera_id: str, zones: Iterable[Zone]) -> None:
    """Replace a camera's zones, whole or not at all. A file that cannot be read is left for the user."""
    load_zones(camera_id)
    path = zones_path(camera_id)
    draft = path.with_suffix(".part")
    try:
        stored = {
            "version": FORMAT_VERSION,
            "camera": camera_id,
            "zones": [asdict(_checked(z)) for z in zones],
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(stored, indent=2, default=float), encoding="utf-8")
        draft.replace(path)
    except ValueError as error:
        raise DataError(f"The zones were not saved: {error}. Draw that zone again.") from error
    except OSError as error:
        raise DataError(
            f"The zones cannot be saved in {path.parent} ({error.strerror}). Check that folder's permissions."
        ) from error


def _checked(zone: Zone) -> Zone:
    edges = (zone.x_min, zone.x_max, zone.z_min, zone.z_max)
    ordered = all(map(math.isfinite, edges)) and zone.x_min <= zone.x_max and zone.z_min <= zone.z_max
    if not (ordered and isinstance(zone.name, str)):
        raise ValueError(f"the zone {zone.name!r} is not a named box")
    return zone
