"""Turns a torch module into a Runner: a graph where that can be had, else the module itself."""

import io
import logging
import threading
import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from models.graph import BATCH, Arrays, Graph, Runner
from models.network import Network

OPSET = 18
TOLERANCE = 1e-3

_log = logging.getLogger(__name__)
_exporting = threading.Lock()  # the exporter's state is global


class Eager:
    """A Runner that calls torch."""

    def __init__(self, module: nn.Module, device: str = "cpu") -> None:
        self._module, self._device = module.to(device).eval(), device

    @torch.inference_mode()
    def __call__(self, *inputs: NDArray[Any]) -> Arrays:
        if torch.get_num_threads() > 1:  # more would only spin, and take cores from the window
            torch.set_num_threads(1)
        outputs = self._module(*(torch.from_numpy(array).to(self._device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]


class Streaming(nn.Module):
    """One step of a network, with tensors alone going in and out, as `LiveModel.step` describes them."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, memory: Tensor, *encoded: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.network.features(*encoded)
        outputs, memory = self.network.decide(
            features.reshape(memory.shape[0], 1, *features.shape[1:]), memory, 1
        )
        return outputs[:, 0, :-1].softmax(-1)[:, 1:], outputs[:, 0, -1], memory


def exported(module: nn.Module, example: Arrays, other: Arrays) -> Runner:
    """Trace `module` on the example. Only the first axis of an input may vary.

    A trace takes a size that Python has read for a constant, so the graph must also answer rightly on
    `other`, which differs in every size that can.
    """
    module.eval().requires_grad_(False)
    try:
        graph = Graph(_trace(module, example))
        with torch.no_grad():
            expected = module(*map(torch.from_numpy, other))
        for found, tensor in zip(graph(*other), expected, strict=True):
            np.testing.assert_allclose(found, tensor.numpy(), TOLERANCE, TOLERANCE, strict=True)
    except Exception:  # the exporter and the runtime share no narrower class
        _log.info("%s runs in torch, as it could not be exported", type(module).__name__, exc_info=True)
        return Eager(module)
    return graph


def _trace(module: nn.Module, example: Arrays) -> bytes:
    file, names = io.BytesIO(), [f"input{position}" for position in range(len(example))]
    axes = {
        name: {0: BATCH if len(array) == len(example[0]) else f"rows of {name}"}
        for name, array in zip(names, example, strict=True)
    }
    with _exporting, warnings.catch_warnings(action="ignore"), torch.no_grad():
        fused_attention = torch.backends.mha.get_fastpath_enabled()
        torch.backends.mha.set_fastpath_enabled(False)  # ONNX has no such operator
        try:
            torch.onnx.export(
                module,
                tuple(map(torch.from_numpy, example)),
                file,  # type: ignore[arg-type]
                input_names=names,
                dynamic_axes=axes,
                opset_version=OPSET,
                dynamo=False,  # the newer exporter takes many seconds to start
            )
        finally:
            torch.backends.mha.set_fastpath_enabled(fused_attention)
    return file.getvalue()
