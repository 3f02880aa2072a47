import threading
from dataclasses import replace

from sensors.ring import RingBuffer
from tests.sensors.samples import make_frame, make_frames


def test_it_keeps_the_last_seconds_whatever_the_rate():
    for step in (1, 2):
        ring, frames = RingBuffer(0.5), make_frames(61)[::step]
        for frame in frames:
            ring.push(frame)
        assert ring.snapshot() == tuple(frames[-(15 // step + 1) :])
        assert ring.newest() is frames[-1]


def test_a_clock_that_stands_still_cannot_fill_the_memory():
    ring, frame = RingBuffer(1), make_frame(0)
    for _ in range(1000):
        ring.push(replace(frame))
    assert len(ring.snapshot()) == 61


def test_another_clock_starts_afresh():
    ring, early = RingBuffer(1), make_frame(0)
    ring.push(make_frame(9))
    ring.push(early)
    assert ring.snapshot() == (early,)


def test_a_reader_waits_and_can_count_what_it_skipped():
    ring, frames = RingBuffer(1), make_frames(4)
    assert ring.newest() is None
    assert ring.wait_newer(0, 0.01) is None
    timer = threading.Timer(0.02, ring.push, [frames[0]])
    timer.start()
    assert ring.wait_newer(0, 20) == (1, frames[0])
    timer.join()
    for frame in frames[1:]:
        ring.push(frame)
    assert ring.wait_newer(1, 0) == (4, frames[3])
    assert ring.wait_newer(4, 0) is None
