import math
import os
import subprocess
import sys

import pytest

from recognizer.errors import DataError
from recognizer.parallel import JOBS_AHEAD, map_on_all_cores, worker_count


def test_results_come_in_order_and_a_failure_reaches_the_caller():
    results = map_on_all_cores(math.sqrt, [16, 9, 4, -1])
    assert [next(results) for _ in range(3)] == [4, 3, 2]
    with pytest.raises(ValueError, match=r"math domain error|nonnegative"):
        next(results)


def test_more_jobs_than_are_queued_at_once_all_come_back():
    assert list(map_on_all_cores(abs, range(-2 * JOBS_AHEAD, 0))) == list(range(2 * JOBS_AHEAD, 0, -1))


@pytest.mark.parametrize("cap", ["0", "1"])
def test_kinesic_workers_can_keep_the_work_in_this_process(monkeypatch, cap):
    monkeypatch.setenv("KINESIC_WORKERS", cap)
    assert list(map_on_all_cores(lambda job: os.getpid(), range(3))) == [os.getpid()] * 3


def test_workers_end_when_their_parent_is_killed():
    program = (
        "import os, recognizer.parallel as p; p.worker_count = lambda: 2;"
        "results = p.map_on_all_cores(abs, [1, 2]); print(next(results), flush=True); os._exit(0)"
    )
    # The output stays open for as long as any worker lives.
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120).stdout.strip()
        == b"1"
    )


def test_an_interruption_does_not_wait_for_the_running_jobs():
    program = (
        "import time, recognizer.parallel as p; p.worker_count = lambda: 2\n"
        "results = p.map_on_all_cores(time.sleep, [0, 600, 600]); next(results)\n"
        "try: results.throw(KeyboardInterrupt)\n"
        "except KeyboardInterrupt: print('ended')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.stdout.strip(), done.stderr) == (b"ended", b"")


def test_a_cap_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("KINESIC_WORKERS", "all")
    with pytest.raises(DataError, match="KINESIC_WORKERS is 'all'"):
        worker_count()
