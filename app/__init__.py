"""The command line and the window."""

import sys

# Kinesic has no use for triton, which torch's CUDA build imports in passing. Its LLVM crashes beside Mesa's,
# and it ends a command with a page of complaints about leaks.
sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
