"""Opening, seeking and reading a recording, against PyAV on the same file. CPU time, warm cache."""

import time
from dataclasses import replace

import av
import numpy as np
import pytest

from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene

FRAMES = 150
PERIOD_US = 33_333
SEEKS = np.random.default_rng(0).integers(FRAMES, size=30).tolist()


def cpu_ms(work):
    times_s = []
    for _ in range(3):
        started_s = time.process_time()
        work()
        times_s.append(time.process_time() - started_s)
    return min(times_s) * 1000


@pytest.fixture(scope="module", params=["raw", "compact"])
def path(request, tmp_path_factory):
    frame = next(open_scene().frames())
    path = tmp_path_factory.mktemp("bench") / f"{request.param}.mkv"
    with RecordingWriter(path, frame.calibration, 30, compact=request.param == "compact") as writer:
        for number in range(FRAMES):
            writer.write(replace(frame, timestamp_us=number * PERIOD_US))
    yield path
    path.unlink()


def compare(path, what, ours, theirs, count=1):
    ours_ms, theirs_ms = cpu_ms(ours) / count, cpu_ms(theirs) / count
    ratio = theirs_ms / ours_ms
    print(f"\n{path.stem}, {what}: {ours_ms:.2f} ms; PyAV {theirs_ms:.2f} ms; {ratio:.1f} times as fast")
    return ratio


def test_opening(path):
    def index_with_pyav():
        with av.open(path) as container:
            return [packet.pts for packet in container.demux(video=0)]

    ratio = compare(
        path, f"index {FRAMES} frames of 640x576", lambda: Recording(path).close(), index_with_pyav
    )
    assert ratio > (3 if path.stem == "raw" else 0.5)


def test_seeking(path):
    def seek_with_pyav():
        for number in SEEKS:
            container.seek(number * PERIOD_US)
            packet = next(packet for packet in container.demux(video=0) if packet.pts >= number * PERIOD_US)
            packet.decode()[0].to_ndarray()

    with Recording(path) as recording, av.open(path) as container:
        ours = lambda: [recording[number].timestamp_us for number in SEEKS]  # noqa: E731
        assert compare(path, "seek to a frame", ours, seek_with_pyav, len(SEEKS)) > 0.7


def test_reading_in_order(path):
    def read():
        with Recording(path) as recording:
            return sum(frame.depth_mm.size for frame in recording.frames())

    def read_with_pyav():
        with av.open(path) as container:
            return sum(image.to_ndarray().size for image in container.decode(video=0))

    assert compare(path, "read a frame in order", read, read_with_pyav, FRAMES) > 0.7
