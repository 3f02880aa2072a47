"""A false timestamp costs only its own frame."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from sensors.mkv.element_file import ElementFile


def in_time_order(blocks: NDArray[np.void], file: ElementFile) -> NDArray[np.void]:
    """The index's blocks in strictly rising time. Checksums, where there are any, say which are false."""
    gaps_us = np.diff(blocks["time_us"])
    backward = np.flatnonzero(gaps_us <= 0)
    suspects = [*backward, *(backward + 1)]
    if len(gaps_us) > 1 and gaps_us[-1] > 1.5 * np.median(gaps_us):  # no later frame can contradict the last
        suspects.append(-1)
    if not suspects:
        return blocks
    false = list(filter(file.fails_checksum, set(blocks["cluster_at"][suspects].tolist())))
    blocks = blocks[~np.isin(blocks["cluster_at"], false)]
    return blocks[_longest_rising(blocks["time_us"])] if len(blocks) and len(backward) else blocks


def _longest_rising(times_us: NDArray[np.int64]) -> list[int]:
    """The most frames that are in time order."""
    last_times: list[int] = []  # for each length, the lowest time at which a rising run can end
    last_frames: list[int] = []
    previous: list[int] = []
    for frame, time_us in enumerate(times_us.tolist()):
        length = bisect_left(last_times, time_us)
        previous.append(last_frames[length - 1] if length else -1)
        if last_times[length : length + 1] != [time_us]:
            last_times[length : length + 1], last_frames[length : length + 1] = [time_us], [frame]
    kept = [last_frames[-1]]
    while previous[kept[-1]] >= 0:
        kept.append(previous[kept[-1]])
    return kept[::-1]
