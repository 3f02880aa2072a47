"""bfloat16 where the hardware has it. Emulated, as on most laptops, it is many times slower than float32."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def without_emulation(device: torch.device) -> AbstractContextManager[object]:
    """For torch's Muon, which turns its gradients into bfloat16 whatever the device."""
    return nullcontext() if _has_bfloat16(device) else _Float32Instead()


def _has_bfloat16(device: torch.device) -> bool:
    on_gpu = device.type == "cuda"
    return torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()


class _Float32Instead(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if kwargs.get("dtype") is torch.bfloat16:
            kwargs = kwargs | {"dtype": torch.float32}
        return func(*args, **kwargs)
