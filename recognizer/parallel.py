"""Independent jobs, spread over the processor's cores."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 16  # each may hold torch and a model: about 0.5 GB

_work: Callable[[Any], Any]


def map_on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`map`, in order, in fresh processes of one thread each. `work` and the jobs must be picklable."""
    workers = min(len(jobs), _cores(), MAX_WORKERS)
    if workers <= 1:
        yield from map(work, jobs)
        return
    # A forked child would inherit the locks of torch's and Qt's threads, but not the threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (pickle.dumps(work),))
    try:
        yield from pool.map(_do, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    """The cores that this process may use, which in a container are fewer than the machine's."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _start_worker(pickled_work: bytes) -> None:
    """The work arrives once, as it may hold a model, and as bytes, so that torch loads after the limits."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends a worker without a traceback
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    _work = pickle.loads(pickled_work)


def _do(job: object) -> Any:
    return _work(job)
