"""Lets a consumer say which frames it will use, so that the others are never decoded or rendered."""

from collections.abc import Callable

type Wanted = Callable[[int], bool]
"""Asked once with each frame's timestamp, in order, after the frame before has been dealt with."""


def every_frame(timestamp_us: int) -> bool:
    return True
