import numpy as np
import pytest


@pytest.fixture(scope="session")
def golden(data):
    """What libk4a and libk4arecord 1.4.2 answer."""
    with np.load(data / "k4a" / "libk4a_golden.npz") as archive:
        return dict(archive)
