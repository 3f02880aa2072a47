import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if "KINESIC_DATA" not in os.environ:
        pytest.skip("KINESIC_DATA is not set")
    return Path(os.environ["KINESIC_DATA"])
