"""The processes that torchrun starts. Without it, there is one, and all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed

PATIENCE = timedelta(hours=12)
"""How long a process waits for the others, whose share of a large set may take longer to prepare."""


@contextmanager
def joined() -> Iterator[None]:
    """Meet the other processes, and take this one's GPU."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    distributed.init_process_group(timeout=PATIENCE)  # NCCL for tensors on a GPU, else Gloo
    try:
        yield
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def rank() -> int:
    """From 0. Only process 0 writes checkpoints and the model."""
    return distributed.get_rank() if size() > 1 else 0


def wait_for_all() -> None:
    if size() > 1:
        distributed.barrier()


def mean(value: torch.Tensor) -> float:
    """Over all processes, so that they all decide alike."""
    if size() > 1:
        distributed.all_reduce(value)
    return float(value) / size()
