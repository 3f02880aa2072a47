"""What the benchmarks share: clocks, and the form of a row."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

KINESIC = Path(sys.executable).with_name("kinesic")

# A child inherits its parent's peak memory, so a small process stands between.
_WATCHER = """
import json, resource, subprocess, sys, time
began_s = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
took_s = time.perf_counter() - began_s
print(json.dumps([took_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024]))
"""


class Row(NamedTuple):
    what: str
    kinesic: str
    peer: str


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def each_ms(work, inputs, clock=time.process_time):
    """The time of each call. By default it is the processor's, which other programs hardly disturb."""
    times_ms = []
    for one in inputs:
        began_s = clock()
        work(one)
        times_ms.append(1000 * (clock() - began_s))
    return np.array(times_ms)


def median_ms(work, count, clock=time.process_time):
    """Of `count` calls, after one that may compile."""
    return np.median(each_ms(lambda _: work(), range(1 + count), clock)[1:])


def cost_of(*command, runs=1):
    """A program from start to exit, by the wall clock: the quickest of some runs."""
    costs = []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-c", _WATCHER, *map(str, command)], capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        costs.append(Cost(*json.loads(done.stdout)))
    return min(costs)


def real_data():
    """The folder of real data sets, or None."""
    return Path(os.environ["KINESIC_DATA"]) if "KINESIC_DATA" in os.environ else None


def figure(value):
    """Two digits, or all before the point."""
    return f"{value:.0f}" if value >= 10 else f"{value:#.2g}".rstrip(".")


def against(what, own_ms, peer, peer_ms):
    """A row for a time, beside a peer's for the same work."""
    ratio = f"{figure(peer_ms / own_ms)} times as long"
    return Row(what, f"{figure(own_ms)} ms", f"{peer}: {figure(peer_ms)} ms, {ratio}")
