"""Gets batches to the device as fast as it can use them."""

import ctypes
import os
import platform
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.utils.data import DataLoader

from recognizer.parallel import ctrl_c_deferred, worker_count
from recognizer.training.batches import Batch, Batches
from recognizer.training.targets import Targets

MAX_LOADERS = 12
MIN_BATCHES_A_LOADER = 25
"""Each takes seconds to start, as it imports torch."""
KERNELS_KEPT = 192
"""More than one update uses, so those of a fixed shape stay."""
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each shape, and sparse batches never repeat theirs: 10 MB an update.

    It reads these settings once, at its first use.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(KERNELS_KEPT))


def keep_large_blocks() -> None:
    """glibc hands freed large blocks back to the kernel, so half of an update goes to page faults."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def feed(batches: Batches, numbers: range, device: torch.device) -> Iterator[Batch]:
    if device.type == "cpu":
        yield from _in_turns(batches, numbers)
        return
    for encoded, targets in from_workers(batches, numbers):
        yield (
            [part.to(device, non_blocking=True) for part in encoded],
            Targets(*(part.to(device, non_blocking=True) for part in targets)),
        )


def from_workers(batches: Batches, numbers: range) -> Iterator[Batch]:
    """Made by other processes, in pinned memory, while a GPU learns from the earlier ones."""
    workers = min(worker_count(), MAX_LOADERS, len(numbers) // MIN_BATCHES_A_LOADER)
    loader = DataLoader(
        batches,
        batch_size=None,
        sampler=numbers,
        num_workers=workers if workers > 1 else 0,
        multiprocessing_context="spawn" if workers > 1 else None,
        pin_memory=torch.cuda.is_available(),
    )
    with ctrl_c_deferred():
        return iter(loader)


def _in_turns(batches: Batches, numbers: range) -> Iterator[Batch]:
    """All cores make a batch each, then all learn from them. Doing both at once leaves torch's threads
    spinning on one that has lost its core."""
    threads = min(torch.get_num_threads(), MAX_LOADERS)
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(numbers), threads):
            yield from list(pool.map(batches.__getitem__, numbers[first : first + threads]))
