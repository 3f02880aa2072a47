"""A damaged stretch costs the frames that it touches, and no others."""

import re
from dataclasses import replace

import numpy as np
import pytest

from sensors.errors import SourceError
from sensors.mkv import ebml
from sensors.mkv.reader import Recording
from sensors.mkv.time_order import _longest_rising
from tests.sensors.samples import contents, make_frames, write

FRAMES = make_frames(12, gravity=(0, 1, 0))
EMPTY = replace(FRAMES[0], depth_mm=np.zeros_like(FRAMES[0].depth_mm))
HEADS_BYTES = 80


class Original:
    def __init__(self, folder, compact):
        self.bytes = write(folder / "whole.mkv", FRAMES, compact=compact).read_bytes()
        self.starts = [found.start() for found in re.finditer(ebml.shortest(ebml.CLUSTER), self.bytes)]
        self.ends = [*self.starts[1:], self.bytes.rindex(ebml.shortest(ebml.CUES))]
        self.path = folder / "damaged.mkv"

    def open(self, damaged):
        self.path.write_bytes(damaged)
        return Recording(self.path)

    def untouched(self, start, end):
        extents = zip(FRAMES, self.starts, self.ends, strict=True)
        kept = [frame for frame, first, last in extents if last <= start or first >= end]
        return contents(kept if kept[0] is FRAMES[0] else [EMPTY, *kept])


@pytest.fixture(params=[False, True], ids=["raw", "compact"])
def original(request, tmp_path):
    return Original(tmp_path, request.param)


def test_a_file_cut_anywhere_keeps_its_whole_frames(original):
    around_a_boundary = range(original.starts[3] - 2, original.starts[3] + HEADS_BYTES)
    for size in [
        *around_a_boundary,
        *range(original.ends[0], len(original.bytes), 1999),
        len(original.bytes) - 1,
    ]:
        with original.open(original.bytes[:size]) as recording:
            assert contents(recording.frames()) == original.untouched(size, len(original.bytes))
            assert not recording.complete


@pytest.mark.parametrize("kind", ["zeros", "noise", "lost", "ones"])
def test_a_damaged_stretch(original, kind):
    rng = np.random.default_rng(0)
    for _ in range(40):
        start = rng.integers(original.starts[0], original.starts[7])
        end = start + rng.integers(8000, 25_000)
        filling = {
            "zeros": bytes(end - start),
            "noise": rng.bytes(end - start),
            "ones": b"\xff" * (end - start),
        }
        damaged = original.bytes[:start] + filling.get(kind, b"") + original.bytes[end:]
        with original.open(damaged) as recording:
            assert contents(recording.frames()) == original.untouched(start, end), (start, end)
            assert not recording.complete


def test_rubbish_between_frames_costs_none(original):
    at = original.starts[5]
    recording = original.open(original.bytes[:at] + b"\xec\x20\x70\x00 and more" + original.bytes[at:])
    assert contents(recording.frames()) == contents(FRAMES)


@pytest.mark.parametrize("number", [0, 5, 11])
def test_any_changed_byte_in_a_frames_heads_costs_that_frame_at_most(original, number):
    others = original.untouched(original.starts[number], original.ends[number])
    for at in range(original.starts[number], original.starts[number] + HEADS_BYTES):
        for flip in (0x01, 0x10, 0x80, 0xFF):
            damaged = bytearray(original.bytes)
            damaged[at] ^= flip
            with original.open(damaged) as recording:
                found = contents(recording.frames())
                assert found in (others, contents(FRAMES)), (at - original.starts[number], flip)
                assert recording.duration_s < 0.42
                assert (np.diff(recording.times_s) > 0).all()


def test_a_damaged_header_gives_the_true_lens_and_times_or_a_message(original):
    rng = np.random.default_rng(1)
    refused = 0
    for at in range(original.starts[0]):
        damaged = bytearray(original.bytes[: original.ends[1]])
        damaged[at] ^= rng.integers(1, 256)
        try:
            with original.open(damaged) as recording:
                assert contents(recording.frames()) == contents(FRAMES[:2]), at
                assert (recording.calibration, recording.fps) == (FRAMES[0].calibration, 30), at
        except SourceError:
            refused += 1
    assert 0 < refused < original.starts[0]


def test_a_frame_with_damaged_pixels_is_dropped_not_invented(original):
    at = original.starts[4] + 3000
    recording = original.open(original.bytes[:at] + b"oops" + original.bytes[at + 4 :])
    assert contents(recording.frames()) == original.untouched(at, at + 4)
    assert "damaged" in recording.warning
    with pytest.raises(SourceError, match=r"Frame 4 .* damaged"):
        recording[4]


def test_frames_keep_their_times_when_the_first_ones_are_lost(original):
    recording = original.open(original.bytes[: original.starts[0]] + original.bytes[original.starts[3] :])
    assert recording.times_s.tolist() == [frame.timestamp_us / 1e6 for frame in FRAMES[3:]]
    assert contents(recording.frames()) == contents([EMPTY, *FRAMES[3:]])
    assert recording.duration_s == pytest.approx(0.4, abs=1e-5)


def test_endless_damage_is_refused(original):
    with pytest.raises(SourceError, match="10,000 places"):
        original.open(original.bytes[: original.ends[0]] + b"\x1f\x43\xb6\x75\x85\xe7\x81\0\0" * 20_000)


@pytest.mark.parametrize(
    ("times", "kept"), [([1, 99, 3, 4], [0, 2, 3]), ([5, 6, 0, 8], [0, 1, 3]), ([1, 2, 2, 3], [0, 1, 3])]
)
def test_a_false_time_costs_its_own_frame(times, kept):
    assert _longest_rising(np.array(times)) == kept
