"""How this package's loops are compiled."""

from numba import njit

_FASTMATH = {"contract", "arcp", "reassoc", "nsz"}  # not "ninf": an unknown floor lies at infinity

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath=_FASTMATH)

# For what a kernel calls once a cell; it cannot allocate. With reference counting on, a call that is handed
# arrays spends 50 ns on atomic counters and 7 ns on its work.
helper = njit(error_model="numpy", fastmath=_FASTMATH, _nrt=False)
