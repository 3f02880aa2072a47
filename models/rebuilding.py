"""A network from its stored design and weights, without trusting that the two agree."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from models.network import Design, Network

SPARE_BYTES = 64 << 20
"""For the tables that a network computes rather than stores."""


def rebuilt(design: Design, labels: int, weights: Mapping[str, Tensor]) -> Network:
    """Raises ValueError if the weights are not this design's, and does so before memory runs out."""
    with _Allowance(sum(weight.nbytes for weight in weights.values()) + SPARE_BYTES):
        network = design.build(labels).eval()
    if _kinds(network.state_dict()) != _kinds(weights):  # torch would convert another type in silence
        raise ValueError("the weights do not fit the design")
    network.load_state_dict(weights)
    return network


def _kinds(weights: Mapping[str, Tensor]) -> dict[str, tuple[torch.dtype, torch.Size]]:
    return {name: (weight.dtype, weight.shape) for name, weight in weights.items()}


class _Allowance(TorchFunctionMode):
    """Counts the tensors that this thread makes, each before it exists."""

    def __init__(self, most_bytes: int) -> None:
        super().__init__()
        self._left_bytes = most_bytes

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in (torch.empty, torch.zeros, torch.ones, torch.rand, torch.randn):
            self._left_bytes -= torch.empty(*args, dtype=kwargs.get("dtype"), device="meta").nbytes
            if self._left_bytes < 0:
                raise ValueError("the design is larger than its weights")
        return func(*args, **kwargs)
