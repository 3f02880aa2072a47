"""Our files in the real libk4arecord and in PyAV, and PyAV's files in our reader."""

import hashlib
from dataclasses import replace

import av
import numpy as np
import pytest

from sensors.azure_calibration import DEPTH_MODES
from sensors.errors import SourceError
from sensors.mkv import layout
from sensors.mkv.reader import Recording
from sensors.mkv.writer import RecordingWriter
from tests.sensors.samples import SMALL, azure_lens, make_frame, make_frames, write


def hashes(frames):
    return [hashlib.sha256(frame.depth_mm).hexdigest() for frame in frames]


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_the_sdk_reads_every_mode(tmp_path, read_with_sdk, mode):
    lens, fps = azure_lens(mode), DEPTH_MODES[mode].max_fps
    frames = [make_frame(number, lens, start_us=500_000) for number in (0, 2, 4, 40, 42)]
    frames[0] = replace(frames[0], depth_mm=frames[0].depth_mm % 4000)
    (found,) = read_with_sdk(write(tmp_path / "é 録画.mkv", frames, fps))
    assert (found["mode"], found["fps"]) == (mode, f"FPS_{fps}")
    assert found["calibration"].encode() == lens.azure_json
    assert found["hashes"] == hashes(frames)
    assert found["times_us"] == [frame.timestamp_us for frame in frames]
    assert found["after_seek_us"] == frames[-1].timestamp_us
    assert found["length_us"] == frames[-1].timestamp_us - 500_000
    ours_mm = np.dstack([*lens.rays, lens.valid]) * frames[0].depth_mm[..., None]
    assert np.abs(ours_mm[::16, ::16] - found["points_mm"]).max() <= 0.51


def test_the_sdk_reads_a_file_at_every_moment(tmp_path, read_with_sdk):
    frames = make_frames(4, lens=azure_lens(), gravity=(0, 1, 0))
    with RecordingWriter(tmp_path / "live.mkv", azure_lens(), 30) as writer:
        for frame in frames:
            writer.write(frame)
            (tmp_path / f"{writer.frame_count}.mkv").write_bytes(writer.path.read_bytes())
    (tmp_path / "cut.mkv").write_bytes((tmp_path / "4.mkv").read_bytes()[:-5000])
    found = read_with_sdk(*(tmp_path / f"{name}.mkv" for name in (1, 2, 3, 4, "cut")))
    assert [each["hashes"] for each in found] == [hashes(frames[:count]) for count in (1, 2, 3, 4, 3)]


def test_the_sdk_reads_gravity_an_odd_rate_and_an_epoch_clock(tmp_path, read_with_sdk):
    frames = make_frames(3, lens=azure_lens(), start_us=1_800_000_000_000_000, gravity=(1, 0, 0))
    (found,) = read_with_sdk(write(tmp_path / "femto.mkv", frames, fps=25))
    assert found["times_us"] == [0, 33_333, 66_666]
    assert np.allclose(found["accelerations"], [[0, 9.80665, 0]] * 3)
    assert Recording(tmp_path / "femto.mkv").fps == 25


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("lens", [SMALL, azure_lens()], ids=["other", "azure"])
def test_pyav_reads_our_files(tmp_path, lens, compact):
    frames = make_frames(4, lens=lens, gravity=(0, 1, 0))
    with av.open(write(tmp_path / "ours.mkv", frames, compact=compact)) as container:
        assert container.duration == pytest.approx(133_333, abs=1)
        assert container.metadata["KINESIC_FORMAT"] == "1"
        images = list(container.decode(video=0))
    assert [image.pts for image in images] == [frame.timestamp_us for frame in frames]
    assert np.array_equal([image.to_ndarray() for image in images], [frame.depth_mm for frame in frames])


def test_pyav_sees_the_same_depth_in_a_real_recording(data):
    path = data / "k4a" / "recording.mkv"
    with av.open(path) as container:
        stream = next(stream for stream in container.streams if stream.metadata.get("title") == "DEPTH")
        (image,) = container.decode(stream)
    assert np.array_equal(Recording(path)[0].depth_mm, image.to_ndarray())


def convert(path, frames, codec, pixel_format, options):
    """What a user's ffmpeg makes of a recording."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 30, options, width=64, height=48, pix_fmt=pixel_format)
        stream.metadata["title"] = "DEPTH"
        container.add_attachment(layout.LENS_FILE, "application/json", layout.lens_to_json(SMALL))
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.depth_mm, format="gray16le")))
        container.mux(stream.encode())
    return path


def test_we_read_what_ffmpeg_compressed(tmp_path):
    frames = make_frames(5)
    recording = Recording(convert(tmp_path / "theirs.mkv", frames, "ffv1", "gray16le", {"g": "1"}))
    assert hashes(recording.frames()) == hashes(frames)
    assert recording.times_s.tolist() == [0, 0.033, 0.067, 0.1, 0.133]
    assert recording.complete


@pytest.mark.parametrize(
    ("codec", "pixel_format", "options", "message"),
    [
        ("ffv1", "gray16le", {"g": "12"}, "-g 1"),
        ("ffv1", "yuv420p", {"g": "1"}, "can be decoded"),
        ("mpeg4", "yuv420p", {}, "Use the original"),
    ],
)
def test_a_conversion_that_spoils_depth_is_refused(tmp_path, codec, pixel_format, options, message):
    path = convert(tmp_path / "theirs.mkv", make_frames(3), codec, pixel_format, options)
    with pytest.raises(SourceError, match=message):
        list(Recording(path).frames())


@pytest.mark.parametrize("container_format", ["matroska", "mp4", "avi"])
def test_an_ordinary_video_is_called_one(tmp_path, container_format):
    with av.open(tmp_path / "holiday.mkv", "w", format=container_format) as container:
        stream = container.add_stream("mpeg4", 30, width=64, height=48)
        container.mux(stream.encode(av.VideoFrame(64, 48, "yuv420p")))
        container.mux(stream.encode())
    with pytest.raises(SourceError, match=r"holiday\.mkv.*ordinary video.*kinesic record"):
        Recording(tmp_path / "holiday.mkv")


def test_the_sdk_reads_our_copy_of_a_file_that_it_refuses(data, tmp_path, read_with_sdk):
    frames = list(Recording(data / "k4a" / "sdk_killed_binned.mkv").frames())
    (found,) = read_with_sdk(write(tmp_path / "repaired.mkv", frames, fps=5))
    assert (found["hashes"], found["times_us"]) == (hashes(frames), [0, 200_000, 400_000, 600_000])
