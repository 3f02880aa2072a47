"""Networks as ONNX graphs. A step takes a quarter of eager torch's time, and torch need not be imported."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

# Otherwise ONNX Runtime stores an identifier and reports its use to Microsoft, from its import on.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

type Arrays = Sequence[NDArray[Any]]
type Runner = Callable[..., Arrays]
"""A network as a function from arrays to arrays."""

BATCH = "batch"
"""The name of the first input's first axis, and of any other that is as long."""
SMALL_BATCH = 8
_ERRORS_ONLY = 3


class Graph:
    """A Runner on one core. Any thread may call it. Its inputs are named "input0", "input1" and so on."""

    def __init__(self, onnx: bytes) -> None:
        onnxruntime.disable_telemetry_events()  # older builds for Windows have only this switch
        onnxruntime.set_default_logger_severity(_ERRORS_ONLY)
        self.onnx = onnx
        first = self._open(1)
        self._sessions: dict[int | None, onnxruntime.InferenceSession] = {1: first}
        self._inputs = [(one.name, int(one.name.removeprefix("input"))) for one in first.get_inputs()]
        self._outputs = [one.name for one in first.get_outputs()]

    def __call__(self, *inputs: NDArray[Any]) -> Arrays:
        batch = len(inputs[0]) if len(inputs[0]) <= SMALL_BATCH else None
        session = self._sessions.get(batch) or self._sessions.setdefault(batch, self._open(batch))
        outputs: Arrays = session.run(self._outputs, {name: inputs[at] for name, at in self._inputs})
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.onnx,)

    def _open(self, batch: int | None) -> onnxruntime.InferenceSession:
        """With the batch's size known, the half of the operators that only compute shapes fall away."""
        options = onnxruntime.SessionOptions()
        if batch is not None:
            options.add_free_dimension_override_by_name(BATCH, batch)
        options.intra_op_num_threads = 1  # one step is too little work to share
        options.enable_mem_pattern = False  # it would keep a plan for every size of input
        return onnxruntime.InferenceSession(self.onnx, options, providers=["CPUExecutionProvider"])
