import pytest
import torch

from recognizer.sessions.session import find_sessions
from tests.recognizer.training.samples import write_sessions


@pytest.fixture(scope="session")
def sessions(tmp_path_factory):
    """Two gestures by each of people 1 to 4."""
    return find_sessions([write_sessions(tmp_path_factory.mktemp("sessions"), [1, 2, 3, 4])])


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """A work folder that tests share, so that the sessions are prepared once."""
    return tmp_path_factory.mktemp("prepared")


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers takes longer than these sessions do."""
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)
