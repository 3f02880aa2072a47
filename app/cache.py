"""Compiled code needs a folder to be kept in, even where the installation and the home are read-only."""

import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def ensure_cache() -> None:
    """numba, the graphics driver and Kinesic itself all follow XDG_CACHE_HOME. Call it before they load."""
    if sys.platform == "linux":
        usual = platformdirs.user_cache_path()
        with suppress(OSError):
            usual.mkdir(parents=True, exist_ok=True)
        if not os.access(usual, os.W_OK):
            spare = Path(tempfile.gettempdir()) / f"kinesic-cache-{os.getuid()}"
            spare.mkdir(0o700, exist_ok=True)
            found = spare.lstat()
            # What lies in it is run, so it must be nobody else's.
            private = (found.st_uid, found.st_mode) == (os.getuid(), stat.S_IFDIR | 0o700)
            os.environ["XDG_CACHE_HOME"] = str(spare) if private else tempfile.mkdtemp(prefix="kinesic-")
