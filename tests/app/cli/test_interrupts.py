import signal
import time

import pytest

from sensors.mkv.reader import Recording


@pytest.fixture
def interrupted(kinesic, monkeypatch):
    """Runs a command whose work is the given function."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it

    def run(work):
        monkeypatch.setattr(Recording, "__init__", lambda *_: work())
        result = kinesic("info", "any.mkv")
        return result.code, result.err

    yield run
    signal.signal(signal.SIGINT, usual)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_clean_up_runs_and_nothing_is_printed(interrupted, number):
    cleaned = []

    def work():
        try:
            signal.raise_signal(number)
        finally:
            cleaned.append(True)

    assert (interrupted(work), cleaned) == ((128 + number, ""), [True])


def test_a_failure_that_the_interruption_causes_is_not_reported(interrupted):
    def half_an_import():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("initialization failed") from None

    assert interrupted(half_an_import) == (130, "")


@pytest.mark.timeout(30)
def test_an_interruption_that_lands_in_a_destructor_is_not_lost(interrupted):
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def work():
        Doomed()
        while True:
            time.sleep(0.01)

    assert interrupted(work) == (130, "")
