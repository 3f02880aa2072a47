import numpy as np
import pytest

from recognizer.scene.ranks import nth_smallest


@pytest.mark.parametrize("count", [1, 2, 17, 600])
def test_every_rank_is_that_of_the_sorted_values_and_never_higher(count):
    values = np.random.default_rng(count).normal(0, 20, count).round(1).astype(np.float32)
    short_m = np.sort(values) - [nth_smallest(values, rank) for rank in range(count)]
    assert 0 <= short_m.min() <= short_m.max() < 1e-4
