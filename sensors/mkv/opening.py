"""The elements that stand before a recording's first frame, laid out as libk4arecord demands."""

import struct

from sensors.calibration import Calibration
from sensors.mkv import ebml, layout
from sensors.mkv.ebml import checked_element, element, number, text

DEPTH_TRACK, IMU_TRACK = 1, 2
"""Each is the track's number and its UID."""
LENS_UID = 1
VIDEO_TYPE, SUBTITLE_TYPE = 1, 17

SDK_RATES = (5, 15, 30)
SEEK_HEAD_BYTES = 160
INFO_BYTES = 64

DOCUMENT = element(
    ebml.EBML,
    text(ebml.DOC_TYPE, "matroska"),
    number(ebml.DOC_TYPE_VERSION, 2),
    number(ebml.DOC_TYPE_READ_VERSION, 2),
)


def segment_head(size: int) -> bytes:
    return ebml.head(ebml.SEGMENT, size, size_bytes=8)


def seek_head(positions: dict[int, int]) -> bytes:
    """Always SEEK_HEAD_BYTES long. `positions` maps element ids to offsets within the Segment."""
    entries = (
        element(ebml.SEEK, number(ebml.SEEK_ID, element_id), number(ebml.SEEK_POSITION, position))
        for element_id, position in positions.items()
    )
    return ebml.padded(element(ebml.SEEK_HEAD, *entries), SEEK_HEAD_BYTES)


def info(duration_us: float | None) -> bytes:
    """Always INFO_BYTES long, with or without a duration."""
    fields = [
        number(ebml.TIMESTAMP_SCALE, layout.TICK_NS),
        text(ebml.MUXING_APP, layout.APP),
        text(ebml.WRITING_APP, layout.APP),
    ]
    if duration_us is not None:
        fields.append(element(ebml.DURATION, struct.pack(">d", duration_us)))
    return ebml.padded(checked_element(ebml.INFO, *fields), INFO_BYTES)


def tracks(lens: Calibration, fps: float, ffv1_settings: bytes | None, *, imu: bool) -> bytes:
    if lens.azure_mode:  # the SDK opens no file at another rate; the true one goes into a tag
        fps = min(SDK_RATES, key=lambda rate: abs(rate - fps))
    bitmap = layout.BITMAP_HEADER.pack(
        layout.BITMAP_HEADER.size, lens.width, lens.height, 1, 16, b"b16g", lens.width * lens.height * 2
    )
    codec, private = (
        (layout.RAW_CODEC, bitmap) if ffv1_settings is None else (layout.FFV1_CODEC, ffv1_settings)
    )
    depth = _track(
        DEPTH_TRACK,
        VIDEO_TYPE,
        layout.DEPTH_TRACK_NAME,
        codec,
        element(ebml.CODEC_PRIVATE, private) if private else b"",
        number(ebml.DEFAULT_DURATION, int(1e9 / fps)),
        element(ebml.VIDEO, number(ebml.PIXEL_WIDTH, lens.width), number(ebml.PIXEL_HEIGHT, lens.height)),
    )
    return checked_element(
        ebml.TRACKS, depth, _track(IMU_TRACK, SUBTITLE_TYPE, "IMU", layout.IMU_CODEC) if imu else b""
    )


def attachments(lens: Calibration) -> bytes:
    if lens.azure_json is None:
        name, data = layout.LENS_FILE, layout.lens_to_json(lens)
    else:
        name, data = layout.AZURE_LENS_FILE, lens.azure_json.rstrip(b"\0")
    attached = element(
        ebml.ATTACHED_FILE,
        text(ebml.FILE_NAME, name),
        text(ebml.FILE_MEDIA_TYPE, "application/octet-stream"),
        element(ebml.FILE_DATA, data),
        number(ebml.FILE_UID, LENS_UID),
    )
    return checked_element(ebml.ATTACHMENTS, attached)


def tags(lens: Calibration, fps: float, camera_id: str | None, first_us: int, *, imu: bool) -> bytes:
    found = [
        _tag(layout.VERSION_TAG, layout.FORMAT_VERSION),
        _tag(layout.FPS_TAG, float(fps)),
        _tag(layout.FIRST_TIMESTAMP_TAG, first_us),
        _tag(layout.START_OFFSET_TAG, sdk_start_us(first_us) * 1000),
    ]
    if camera_id:
        found.append(_tag(layout.CAMERA_TAG, camera_id))
    if lens.azure_mode:
        attachment = text(ebml.TARGET_TYPE, "ATTACHMENT") + number(ebml.TARGET_ATTACHMENT_UID, LENS_UID)
        found += [
            _tag(layout.DEPTH_TRACK_TAG, DEPTH_TRACK, _track_target(DEPTH_TRACK)),
            _tag(layout.DEPTH_MODE_TAG, lens.azure_mode, _track_target(DEPTH_TRACK)),
            _tag(layout.LENS_FILE_TAG, layout.AZURE_LENS_FILE, attachment),
        ]
    if imu:
        found += [
            _tag("K4A_IMU_TRACK", IMU_TRACK, _track_target(IMU_TRACK)),
            _tag("K4A_IMU_MODE", "ON", _track_target(IMU_TRACK)),
        ]
    return checked_element(ebml.TAGS, *found)


def sdk_start_us(first_us: int) -> int:
    """The SDK cuts the start offset to 32 bits, so for it a later clock starts at zero."""
    return first_us if 0 <= first_us < 1 << 32 else 0


def _track(track: int, track_type: int, name: str, codec: str, *fields: bytes) -> bytes:
    return element(
        ebml.TRACK_ENTRY,
        number(ebml.TRACK_NUMBER, track),
        number(ebml.TRACK_UID, track),
        number(ebml.TRACK_TYPE, track_type),
        text(ebml.CODEC_ID, codec),
        text(ebml.TRACK_NAME, name),
        *fields,
    )


def _track_target(track: int) -> bytes:
    return text(ebml.TARGET_TYPE, "TRACK") + number(ebml.TARGET_TRACK_UID, track)


def _tag(name: str, value: object, target: bytes = b"") -> bytes:
    """One SimpleTag to a Tag, as the SDK looks only at the first."""
    simple = element(ebml.SIMPLE_TAG, text(ebml.TAG_NAME, name), text(ebml.TAG_STRING, str(value)))
    return element(ebml.TAG, element(ebml.TARGETS, target), simple)
