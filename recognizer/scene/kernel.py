"""How this package's loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math flag for infinities: an unknown floor lies at infinity.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp", "reassoc", "nsz"}}
_HELPER_OPTIONS: dict[str, Any] = {**_OPTIONS, "_nrt": False}


def kernel(function: Function) -> Function:
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """For what a kernel calls once a cell. It cannot allocate, as its reference counting is off.

    With that on, a call that is handed arrays spends 50 ns on atomic counters and 7 ns on its work.
    """
    return cast(Function, njit(**_HELPER_OPTIONS)(function))
