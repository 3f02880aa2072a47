"""What the window remembers from one run to the next."""

import json
from pathlib import Path

import platformdirs

from recognizer.errors import DataError

FORMAT_VERSION = 1


def load_sensitivity(default: float) -> float:
    path = _path()
    if not path.exists():
        return default
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > FORMAT_VERSION:
            raise DataError(f"{path} was written by a newer Kinesic. Upgrade Kinesic, or delete that file.")
        if not 0 <= stored["sensitivity"] <= 1:
            raise ValueError
        return float(stored["sensitivity"])
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"{path} is damaged. Move the sensitivity slider to write it afresh.") from error


def save_sensitivity(sensitivity: float) -> None:
    path = _path()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps({"version": FORMAT_VERSION, "sensitivity": sensitivity}), encoding="utf-8")
    draft.replace(path)


def recordings_folder() -> Path:
    return platformdirs.user_videos_path() / "Kinesic"


def _path() -> Path:
    return platformdirs.user_config_path("kinesic", appauthor=False) / "window.json"
