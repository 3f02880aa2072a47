import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def golden(data):
    """What libk4a and libk4arecord 1.4.2 answer."""
    with np.load(data / "k4a" / "libk4a_golden.npz") as archive:
        return dict(archive)


@pytest.fixture(scope="session")
def sdk_folder():
    """The environment that `make test` gives the real Azure Kinect SDK."""
    if not (ROOT / ".venv-sdk" / "bin" / "python").exists():
        pytest.skip("there is no .venv-sdk")
    return ROOT / ".venv-sdk"


@pytest.fixture(scope="session")
def run_with_sdk(sdk_folder):
    """Runs Python there, with Kinesic importable, and returns what it printed."""

    def run(*arguments):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("K4A_")}
        done = subprocess.run(
            [sdk_folder / "bin" / "python", *map(str, arguments)],
            env=environment | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
