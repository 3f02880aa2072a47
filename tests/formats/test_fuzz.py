import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_no_harm_gives_a_crash_a_hang_or_a_misreading(pytestconfig):
    command = [sys.executable, "-m", "tests.formats.fuzz", "1000", "0"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name in ("uncompressed", "compact", "models", "labels", "settings", "zones", "designs"):
        assert f"{name} opened" in done.stdout
        assert f"{name} refused" in done.stdout
