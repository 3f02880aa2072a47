"""Where the window keeps what it records."""

from pathlib import Path

import platformdirs


def recordings_folder() -> Path:
    return platformdirs.user_videos_path() / "Kinesic"
