import hashlib
import io
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sensors.errors import SourceError
from sensors.mkv import ebml, layout, opening
from sensors.mkv.ebml import element, number
from sensors.mkv.element_file import ElementFile
from sensors.mkv.index import build_index
from sensors.mkv.reader import Recording
from tests.sensors.samples import SMALL, azure_lens, contents, make_frame, make_frames, write


def hashes(recording):
    return [hashlib.sha256(frame.depth_mm).hexdigest() for frame in recording.frames()]


def edited(path, old, new):
    """As another program would have written it. In Kinesic's own files, an edit would be damage."""
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new).replace(b"\x87kinesic", b"\x87another"))
    return path


def by_hand(path, *clusters, fourcc=b"b16g"):
    """A file with no Info, tags or Cues, and clusters of unknown size."""
    header = opening.tracks(SMALL, 30, None, imu=False).replace(b"b16g", fourcc) + opening.attachments(SMALL)
    body = b"".join(ebml.head(ebml.CLUSTER, ebml.UNKNOWN_SIZE, 8) + cluster for cluster in clusters)
    path.write_bytes(opening.DOCUMENT + opening.segment_head(0) + header + body)
    return path


def block(track, offset, pixels, kind=ebml.SIMPLE_BLOCK):
    return element(kind, bytes([0x80 | track]), offset.to_bytes(2, signed=True), b"\x80", pixels)


def test_a_real_recording(data, golden):
    with Recording(data / "k4a" / "recording.mkv") as recording:
        assert hashes(recording) == golden["depth_sha256"].tolist()
        assert recording[0].timestamp_us == golden["depth_timestamp_usec"][0]
        assert (recording.fps, recording.complete, recording.camera_id) == (5, True, "azure:001514394512")
        assert recording.calibration.azure_json == (data / "k4a" / "calibration.json").read_bytes()


def test_real_gravity_lies_along_two_real_walls(data):
    frame = Recording(data / "k4a" / "recording.mkv")[0]
    points = np.dstack([*frame.calibration.rays, frame.calibration.valid]) * frame.depth_mm[..., None]
    for wall in (points[120:280, 120:220], points[385:450, 420:540]):
        normal = np.linalg.eigh(np.cov(wall[wall[..., 2] > 0].T))[1][:, 0]
        assert abs(normal @ frame.gravity) < math.sin(math.radians(2))
    assert math.degrees(math.atan2(frame.gravity[2], frame.gravity[1])) == pytest.approx(-11, abs=1)


def test_an_sdk_file_with_a_dropped_frame(data, golden):
    recording = Recording(data / "k4a" / "sdk_written_binned.mkv")
    assert hashes(recording) == golden["sdk_written_sha256"].tolist()
    assert [frame.timestamp_us for frame in recording.frames()] == golden[
        "sdk_written_timestamp_usec"
    ].tolist()
    assert recording.complete


def test_a_file_from_a_killed_k4arecorder(data, golden):
    recording = Recording(data / "k4a" / "sdk_killed_binned.mkv")
    assert recording.times_s.tolist() == [0, 0.2, 0.4, 0.6]
    assert hashes(recording)[:3] == golden["sdk_written_sha256"][:3].tolist()
    assert not recording.complete


def test_a_real_recording_cut_in_its_infrared_keeps_its_depth(data, golden, tmp_path):
    (tmp_path / "cut.mkv").write_bytes((data / "k4a" / "recording.mkv").read_bytes()[:-100_000])
    assert hashes(Recording(tmp_path / "cut.mkv")) == golden["depth_sha256"].tolist()


@pytest.mark.parametrize("compact", [False, True])
def test_seeking_by_frame_and_by_time(tmp_path, compact):
    frames = [make_frame(number, start_us=7) for number in (0, 1, 2, 5, 6)]
    recording = Recording(write(tmp_path / "a.mkv", frames, compact=compact))
    assert contents(recording[i] for i in (4, 0, -2)) == contents(frames[i] for i in (4, 0, -2))
    assert [recording.index_at(time_s) for time_s in recording.times_s] == [0, 1, 2, 3, 4]
    assert [recording.index_at(time_s) for time_s in (-1, 0.03, 0.15, 99)] == [0, 0, 2, 4]
    assert recording.duration_s == pytest.approx(7 / 30, abs=1e-5)
    with pytest.raises(IndexError):
        recording[5]


@pytest.mark.parametrize("compact", [False, True])
def test_threads_may_share_a_recording(tmp_path, compact):
    frames = make_frames(20)
    recording = Recording(write(tmp_path / "a.mkv", frames, compact=compact))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: contents(recording.frames()), range(16))) == [contents(frames)] * 16


def test_other_tracks_groups_and_offsets(tmp_path):
    pixels = make_frame(0).depth_mm.astype(">u2").tobytes()
    path = by_hand(
        tmp_path / "a.mkv",
        number(ebml.CLUSTER_TIMESTAMP, 0) + block(5, 0, b"a capture with colour only"),
        number(ebml.CLUSTER_TIMESTAMP, 1000) + block(1, -200, pixels) + block(1, 30_000, pixels),
        number(ebml.CLUSTER_TIMESTAMP, 5_000_000_000)
        + element(ebml.BLOCK_GROUP, block(1, 1, pixels, ebml.BLOCK)),
    )
    assert [frame.timestamp_us for frame in Recording(path).frames()] == [800, 31_000, 5_000_000_001]


def test_an_early_sdks_little_endian_depth(tmp_path):
    frame = make_frame(0)
    cluster = number(ebml.CLUSTER_TIMESTAMP, 0) + block(1, 0, frame.depth_mm.astype("<u2").tobytes())
    assert contents(Recording(by_hand(tmp_path / "a.mkv", cluster, fourcc=b"YUY2")).frames()) == contents(
        [frame]
    )


def test_an_early_sdks_names(tmp_path):
    path = write(tmp_path / "a.mkv", make_frames(1, lens=azure_lens()))
    edited(edited(path, b"2X2BINNED", b"2x2BINNED"), b"\x85DEPTH", b"\x85OTHER")
    assert Recording(path).calibration == azure_lens()


def test_the_index_reads_no_pixels(tmp_path):
    class Counting(io.FileIO):
        total = 0

        def read(self, count):
            self.total += count
            return super().read(count)

    with Counting(write(tmp_path / "a.mkv", make_frames(50, lens=azure_lens(), gravity=(0, 1, 0)))) as file:
        assert len(build_index(ElementFile(file)).blocks) == 50
    assert file.total < 50 * 300


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"start,end,label\n", "not a Matroska"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:12\nsize 99\n", "git lfs pull"),
        (opening.DOCUMENT, "cut off"),
        (opening.DOCUMENT + opening.segment_head(0), "cut off"),
    ],
)
def test_what_is_no_recording_is_named(tmp_path, content, message):
    (tmp_path / "bad.mkv").write_bytes(content)
    with pytest.raises(SourceError, match=rf"bad\.mkv.*{message}"):
        Recording(tmp_path / "bad.mkv")


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({b"\x85DEPTH": b"\x85COLOR", b"K4A_DEPTH_TRACK": b"K4A_COLOR_TRACK"}, "no depth track.*PASSIVE_IR"),
        ({b"\x46\x6e\x90calibration": b"\x46\x6e\x90xxxxxxxxxxx"}, "no calibration"),
        ({b'"Cameras"': b'"Cam\0ras"'}, "calibration is damaged"),
        ({b"KINESIC_FORMAT\x44\x87\x811": b"KINESIC_FORMAT\x44\x87\x812"}, "newer Kinesic"),
    ],
)
def test_a_recording_that_lacks_something_says_what(tmp_path, edits, message):
    path = write(tmp_path / "a.mkv", make_frames(1, lens=azure_lens()))
    for old, new in edits.items():
        edited(path, old, new)
    with pytest.raises(SourceError, match=message):
        Recording(path)


def test_a_missing_file_a_folder_and_no_frames(tmp_path):
    with pytest.raises(SourceError, match=r"gone\.mkv"):
        Recording(tmp_path / "gone.mkv")
    with pytest.raises(SourceError, match="not a file"):
        Recording(tmp_path)
    with pytest.raises(SourceError, match="no whole depth frame"):
        Recording(by_hand(tmp_path / "a.mkv"))


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FRAMES", 4), ("MAX_SPAN_US", 100_000), ("MAX_HEADER_BYTES", 99)]
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    path = write(tmp_path / "a.mkv", make_frames(5))
    monkeypatch.setattr(layout, limit, value)
    with pytest.raises(SourceError, match="limit"):
        Recording(path)


def test_too_large_a_frame_is_refused_before_any_is_looked_for(tmp_path):
    path = write(tmp_path / "a.mkv", make_frames(1, lens=azure_lens()))
    edited(path, number(ebml.PIXEL_WIDTH, 320), number(ebml.PIXEL_WIDTH, 4097))
    with pytest.raises(SourceError, match=r"4097x288, past .* limit of 4096"):
        Recording(path)


def test_a_file_that_shrinks_or_is_closed_says_so(tmp_path):
    with Recording(write(tmp_path / "a.mkv", make_frames(5))) as recording:
        recording.path.write_bytes(recording.path.read_bytes()[:-5000])
        with pytest.raises(SourceError, match="shorter"):
            recording[4]
    with pytest.raises(SourceError, match="closed"):
        recording[0]
