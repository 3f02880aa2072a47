"""Where the installed program starts, so that a Ctrl+C in its first imports is as quiet as a later one."""

import atexit
import gc

from app.cli.interrupts import ending_on_signals


def start() -> None:
    atexit.register(gc.freeze)  # or Python's way out spends 0.3 s collecting numba's and torch's objects
    with ending_on_signals():
        from app.cli.main import main
    main()
