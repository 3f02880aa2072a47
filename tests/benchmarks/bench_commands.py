"""Commands, from start to exit.

On uncompressed recordings at 30 frames/s unless a row says otherwise. The longest takes 13 GB of disk.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from sensors.mkv.reader import Recording
from tests.benchmarks.subjects import write_show
from tests.benchmarks.timing import KINESIC, Row, cost_of, each_ms, figure

SHORT_S, USUAL_S, COMPACT_S = 10, 60, 20
LONG_S = 10 * USUAL_S
SEEKS = 50
DECODE = "import av, sys; [image.to_ndarray().size for image in av.open(sys.argv[1]).decode(video=0)]"
DEMUX = "import av, sys; [packet.pts for packet in av.open(sys.argv[1]).demux(video=0)]"


def beside(what, cost, peer, peer_cost):
    return Row(what, f"{figure(cost.seconds)} s", f"{peer}: {figure(peer_cost.seconds)} s")


def recognizing(what, path, seconds, runs=2):
    cost, peer = cost_of(KINESIC, "recognize", path, runs=runs), cost_of(sys.executable, "-c", DECODE, path)
    own = f"{figure(cost.seconds)} s, {figure(seconds / cost.seconds)} times real time; {cost.peak_mb:.0f} MB"
    return Row(f"`recognize`, {what}", own, f"PyAV only decoding it: {figure(peer.seconds)} s")


def forget(path):
    """Take a file out of the system's cache."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def from_the_disk(path):
    forget(path)
    before, began_s = bytes_read(), time.perf_counter()
    with Recording(path) as recording:
        opened = (
            f"{figure(time.perf_counter() - began_s)} s; reads {figure((bytes_read() - before) / 1e6)} MB"
        )
        yield Row(f"Open {LONG_S} s, not cached", opened, f"The file: {figure(path.stat().st_size / 1e6)} MB")
        times_s = np.random.default_rng(0).uniform(0, recording.duration_s - 1, SEEKS)
        forget(path)
        own_ms = each_ms(lambda time_s: recording[recording.index_at(time_s)], times_s, time.perf_counter)

    def seek_with_pyav(time_s):
        container.seek(int(time_s * av.time_base))
        packet = next(p for p in container.demux(video=0) if p.pts * p.time_base >= time_s)
        packet.decode()[0].to_ndarray()

    with av.open(path) as container:
        forget(path)
        peer_ms = each_ms(seek_with_pyav, times_s, time.perf_counter)
    own, peer = (f"{figure(np.median(ms))} ms; at worst {figure(ms.max())} ms" for ms in (own_ms, peer_ms))
    yield Row(f"Seek in {LONG_S} s, not cached", own, f"PyAV: {peer}")


def others(folder, usual):
    numpy_alone = cost_of(sys.executable, "-c", "import numpy", runs=3)
    yield beside("`--help`", cost_of(KINESIC, "--help", runs=3), "Importing numpy", numpy_alone)
    ply = cost_of(KINESIC, "export", usual, folder / "a.ply", "--frame", 30 * USUAL_S - 1)
    yield beside("`export` of a cloud", ply, "Importing numpy", numpy_alone)
    recognize = cost_of(KINESIC, "recognize", usual)
    for what, *arguments in (
        (
            "`export --people`",
            "export",
            usual,
            folder / "a.png",
            "--force",
            "--people",
            "--frame",
            30 * USUAL_S - 1,
        ),
        ("`label`", "label", usual, "--person", "1"),
        ("`evaluate`", "evaluate", usual),
    ):
        yield beside(f"{what}, {USUAL_S} s", cost_of(KINESIC, *arguments, runs=2), "`recognize`", recognize)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, usual = write_show(folder / "short.mkv", SHORT_S), write_show(folder / "usual.mkv", USUAL_S)
        yield recognizing(f"{SHORT_S} s", short, SHORT_S)
        yield recognizing(f"{USUAL_S} s", usual, USUAL_S)
        yield recognizing(
            f"{COMPACT_S} s compact", write_show(folder / "c.mkv", COMPACT_S, True), COMPACT_S, 1
        )
        yield from others(folder, usual)
        long = write_show(folder / "long.mkv", LONG_S)
        yield recognizing(f"{LONG_S} s", long, LONG_S, 1)
        for seconds, path in ((SHORT_S, short), (LONG_S, long)):
            peer = cost_of(sys.executable, "-c", DEMUX, path)
            yield beside(
                f"`info`, {seconds} s",
                cost_of(KINESIC, "info", path, runs=2),
                "PyAV counting the frames",
                peer,
            )
        yield from from_the_disk(long)
