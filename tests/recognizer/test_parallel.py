import math

import pytest

from recognizer.parallel import map_on_all_cores


def test_results_come_in_order_and_a_failure_reaches_the_caller():
    results = map_on_all_cores(math.sqrt, [16, 9, 4, -1])
    assert [next(results) for _ in range(3)] == [4, 3, 2]
    with pytest.raises(ValueError, match=r"math domain error|nonnegative"):
        next(results)
