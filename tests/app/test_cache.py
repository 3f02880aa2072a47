import os
import sys
import tempfile
from pathlib import Path

import pytest

from app.cache import ensure_cache

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="about XDG folders")


@pytest.fixture
def cache_for(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "file").touch()

    def cache_for(usual):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / usual))
        ensure_cache()
        return Path(os.environ["XDG_CACHE_HOME"])

    return cache_for


def test_the_usual_cache_stays_if_it_can_be_made(cache_for, tmp_path):
    assert cache_for("home/cache") == tmp_path / "home" / "cache"


def test_without_a_home_every_start_gets_the_same_private_folder(cache_for):
    spare = cache_for("file/cache")
    assert spare.is_dir()
    assert cache_for("file/cache") == spare
    spare.chmod(0o777)
    assert cache_for("file/cache").stat().st_mode & 0o777 == 0o700
