"""A rotating log file, for the report of a fault. It holds messages and tracebacks, never depth."""

import faulthandler
import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

MAX_FILE_BYTES = 1_000_000
OLDER_FILES = 3

logging.getLogger("app").addHandler(logging.NullHandler())  # or, with no log, Python prints its warnings


def log_path() -> Path:
    return platformdirs.user_log_path("kinesic", appauthor=False) / "kinesic.log"


@contextmanager
def keeping_log() -> Iterator[None]:
    """Takes the app's messages and any library's warnings. Kinesic runs as well where it cannot write."""
    logging.raiseExceptions = False
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log_path(), "a", MAX_FILE_BYTES, OLDER_FILES, "utf-8", delay=True, errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logging.getLogger("app").setLevel(logging.INFO)
    with closing(handler):
        logging.root.addHandler(handler)
        logging.captureWarnings(True)
        try:
            yield
        finally:
            logging.captureWarnings(False)
            logging.root.removeHandler(handler)


@contextmanager
def logging_crashes() -> Iterator[None]:
    """If a driver kills the process, `crash.log` beside the log gets each thread's place in the code."""
    path = log_path().with_name("crash.log")
    with ExitStack() as stack:
        with suppress(OSError):
            full = path.exists() and path.stat().st_size > MAX_FILE_BYTES
            faulthandler.enable(stack.enter_context(path.open("wb" if full else "ab")))
            stack.callback(faulthandler.disable)
        yield


def describe_installation() -> str:
    import platform
    from importlib.metadata import distributions

    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    version = next((found.version for found in distributions(name="kinesic")), "(not installed)")
    return f"{version}, Python {platform.python_version()} on {system}"
