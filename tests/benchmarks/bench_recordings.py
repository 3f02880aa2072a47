"""Reading a recording.

Beside PyAV on the same file: the processor's time, with the file in the system's cache.
"""

import tempfile
from pathlib import Path

import av
import numpy as np

from sensors.mkv.reader import Recording
from tests.benchmarks.subjects import write_show
from tests.benchmarks.timing import against, each_ms, median_ms

SECONDS = 3
FRAMES = 30 * SECONDS
SEEKS = np.random.default_rng(0).integers(FRAMES, size=30).tolist()


def compare(kind, path):
    def index_with_pyav():
        with av.open(path) as container:
            return [packet.pts for packet in container.demux(video=0)]

    def seek_with_pyav(number):
        time_us = round(number / 30 * 1e6)
        container.seek(time_us)
        next(packet for packet in container.demux(video=0) if packet.pts >= time_us).decode()[0].to_ndarray()

    def read():
        with Recording(path) as recording:
            return sum(frame.depth_mm.size for frame in recording.frames())

    def read_with_pyav():
        with av.open(path) as container:
            return sum(image.to_ndarray().size for image in container.decode(video=0))

    own_ms = median_ms(lambda: Recording(path).close(), 5)
    yield against(f"{kind}: index {FRAMES} frames", own_ms, "PyAV", median_ms(index_with_pyav, 5))
    with Recording(path) as recording, av.open(path) as container:
        own_ms, peer_ms = (
            np.median(each_ms(seek, SEEKS)) for seek in (recording.__getitem__, seek_with_pyav)
        )
    yield against(f"{kind}: seek to a frame", own_ms, "PyAV", peer_ms)
    own_ms, peer_ms = (median_ms(work, 1) / FRAMES for work in (read, read_with_pyav))
    yield against(f"{kind}: read a frame in order", own_ms, "PyAV", peer_ms)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("Uncompressed", "Compact"):
            yield from compare(kind, write_show(Path(folder, f"{kind}.mkv"), SECONDS, kind == "Compact"))
