import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# A shell's background job ignores Ctrl+C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Untrained networks have the same weights in every run."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if "KINESIC_DATA" not in os.environ:
        pytest.skip("KINESIC_DATA is not set")
    return Path(os.environ["KINESIC_DATA"])


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Neither a test nor a program that it starts touches the user's settings or log."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))


@pytest.fixture(scope="session")
def sdk_folder():
    """The environment that `make test` gives the real Azure Kinect SDK."""
    if not (ROOT / ".venv-sdk" / "bin" / "python").exists():
        pytest.skip("there is no .venv-sdk")
    return ROOT / ".venv-sdk"


@pytest.fixture(scope="session")
def run_with_sdk(sdk_folder):
    """Runs Python there, and returns what it printed."""

    def run(*arguments):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("K4A_")}
        done = subprocess.run(
            [sdk_folder / "bin" / "python", *map(str, arguments)],
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def read_with_sdk(run_with_sdk):
    """What libk4arecord finds in each of some files."""
    return lambda *paths: json.loads(run_with_sdk(ROOT / "tests/sensors/mkv/sdk_reader.py", *paths))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and the window's share the screen's focus: each group has one worker."""
    for item in items:
        on_screen = item.path.is_relative_to(ROOT / "tests/app/window")
        item.add_marker(pytest.mark.xdist_group("screen" if on_screen else str(item.path.relative_to(ROOT))))
