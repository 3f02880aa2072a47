"""A network's step as CUDA graphs: one launch in place of a hundred, which cost more than the work."""

import threading
from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from models.graph import Arrays

WARM_UP_STEPS = 3
"""Libraries load and choose their kernels in these, which a capture does not allow."""

_ONE_AT_A_TIME = threading.Lock()
"""A replay's buffers are fixed, and a process can make only one capture at once."""


class CudaGraphs:
    """A Runner with a graph for each size of input. `padded` rounds sizes up, so that there are few."""

    def __init__(self, module: nn.Module, padded: Callable[[Arrays], Arrays]) -> None:
        self._module, self._padded = module.cuda().eval(), padded
        self._replays: dict[tuple[int, ...], _Replay] = {}

    @torch.no_grad()
    def __call__(self, memory: NDArray[Any], *encoded: NDArray[Any]) -> Arrays:
        inputs = [memory, *self._padded(encoded)]
        sizes = tuple(map(len, inputs))
        with _ONE_AT_A_TIME:
            if sizes not in self._replays:
                self._replays[sizes] = _Replay(self._module, inputs)
            return self._replays[sizes](inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return CudaGraphs, (self._module, self._padded)


class _Replay:
    """The copies from and to pinned memory are part of the graph."""

    def __init__(self, module: nn.Module, example: Arrays) -> None:
        self._inputs = [torch.from_numpy(array).pin_memory() for array in example]

        def step() -> Any:
            return module(*(tensor.cuda(non_blocking=True) for tensor in self._inputs))

        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(WARM_UP_STEPS):
                self._outputs = [output.cpu().pin_memory() for output in step()]
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            for pinned, output in zip(self._outputs, step(), strict=True):
                pinned.copy_(output, non_blocking=True)

    def __call__(self, inputs: Arrays) -> Arrays:
        for pinned, array in zip(self._inputs, inputs, strict=True):
            pinned.numpy()[...] = array
        self._graph.replay()
        torch.cuda.current_stream().synchronize()
        return [pinned.numpy().copy() for pinned in self._outputs]
