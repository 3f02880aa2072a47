"""How this package's loops are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Singles = NDArray[np.float32]

# No fast-math flag for infinities: an unknown floor lies at infinity.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp", "reassoc", "nsz"}}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """What a kernel calls once a cell should take only numbers: handing over an array costs 50 ns.

    numba's cache notices a change only in a kernel's own file. After editing one that other files' kernels
    call, delete `__pycache__`.
    """
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
