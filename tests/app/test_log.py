import logging
import subprocess
import sys

from app import log
from app.cli import info
from app.log import keeping_log, log_path
from app.window.state.notices import Notices
from sensors.mkv.reader import Recording


def test_a_fault_is_one_line_that_names_the_log_which_holds_the_traceback(kinesic, monkeypatch):
    monkeypatch.setattr(Recording, "__init__", lambda *_: 1 / 0)
    result = kinesic("info", "踊り.mkv")
    (line,) = result.err.splitlines()
    assert str(log_path()) in line
    text = log_path().read_text("utf-8")
    assert all(part in text for part in ("Python 3.", "踊り.mkv", "Traceback", info.__file__, line))


def test_a_librarys_warning_goes_to_the_log_and_not_the_terminal():
    script = "import warnings, app.log as log\nwith log.keeping_log():\n    warnings.warn('overridden')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not done.stderr
    assert "overridden" in log_path().read_text()


def test_the_log_rotates_and_keeps_the_newest(monkeypatch):
    monkeypatch.setattr(log, "MAX_FILE_BYTES", 1000)
    with keeping_log():
        for number in range(300):
            logging.getLogger("app.test").info("line %d", number)
    files = list(log_path().parent.iterdir())
    assert len(files) == 1 + log.OLDER_FILES
    assert max(file.stat().st_size for file in files) <= 1100
    assert log_path().read_text().endswith("line 299\n")


def test_a_failure_that_repeats_in_the_window_is_logged_once():
    notices = Notices()
    with keeping_log():
        for _ in range(3):
            with notices.reporting():
                raise KeyError("again")
    assert log_path().read_text().count("Traceback") == 1


def test_a_crash_leaves_the_place_where_it_happened():
    script = "import os, app.log as log\nwith log.keeping_log(), log.logging_crashes():\n    os.abort()"
    assert subprocess.run([sys.executable, "-c", script]).returncode
    assert 'File "<string>", line 3' in log_path().with_name("crash.log").read_text()


def test_a_log_that_cannot_be_written_costs_nothing(kinesic, session):
    log_path().parent.parent.mkdir(parents=True)
    log_path().parent.write_text("a file where the folder should be")
    result = kinesic("info", session)
    assert (result.code, result.err) == (0, "")
