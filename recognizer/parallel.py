"""Independent jobs, spread over the processor's cores."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from recognizer.errors import DataError

MAX_WORKERS = 16  # each may hold torch and a model: about 0.5 GB
JOBS_AHEAD = 256

_work: Callable[[Any], Any]


def map_on_all_cores[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`map`, in order, in fresh processes of one thread each. `work` and the jobs must be picklable."""
    workers = min(len(jobs), worker_count(), MAX_WORKERS)
    if workers <= 1:
        yield from map(work, jobs)
        return
    # A forked child would inherit the locks of torch's and Qt's threads, but not the threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (pickle.dumps(work),))
    try:
        pending: deque[Future[Result]] = deque()
        for job in jobs:
            with ctrl_c_deferred():  # this may start a worker
                pending.append(pool.submit(_do, job))
            if len(pending) > JOBS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except KeyboardInterrupt:  # only a terminal tells the workers too, and a job may take minutes
        pool.terminate_workers()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def worker_count() -> int:
    """The cores that this process may keep busy: its share under torchrun, and KINESIC_WORKERS at most."""
    cores = os.process_cpu_count() or 1
    cap = os.environ.get("KINESIC_WORKERS", "").strip() or str(cores)
    if not cap.isdecimal():
        raise DataError(f"KINESIC_WORKERS is {cap!r}. Set it to a whole number of cores, or unset it.")
    return max(min(cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), int(cap)), 1)


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """A process started in here hears of Ctrl+C only once it is ready to end without a traceback."""
    if sys.platform == "win32":
        yield
    else:
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _start_worker(pickled_work: bytes) -> None:
    """The work arrives once, as it may hold a model, and as bytes, so that torch loads after the limits."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends a worker without a traceback
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    atexit.register(gc.freeze)  # the parent waits for its last collection, which is of no use
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(
        OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1", KINESIC_WORKERS="1"
    )
    _work = pickle.loads(pickled_work)


def _end_with_parent() -> None:
    """If that is killed, its workers would otherwise wait for jobs for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: object) -> Any:
    return _work(job)
