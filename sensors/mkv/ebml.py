"""EBML, the tree of (id, size, body) elements that Matroska files are made of."""

from collections.abc import Iterator

from zlib_ng.zlib_ng import crc32

EBML = 0x1A45DFA3
DOC_TYPE = 0x4282
DOC_TYPE_VERSION = 0x4287
DOC_TYPE_READ_VERSION = 0x4285
VOID = 0xEC
CRC32 = 0xBF
SEGMENT = 0x18538067
CHAPTERS = 0x1043A770

SEEK_HEAD = 0x114D9B74
SEEK = 0x4DBB
SEEK_ID = 0x53AB
SEEK_POSITION = 0x53AC

INFO = 0x1549A966
TIMESTAMP_SCALE = 0x2AD7B1
MUXING_APP = 0x4D80
WRITING_APP = 0x5741
DURATION = 0x4489

TRACKS = 0x1654AE6B
TRACK_ENTRY = 0xAE
TRACK_NUMBER = 0xD7
TRACK_UID = 0x73C5
TRACK_TYPE = 0x83
TRACK_NAME = 0x536E
CODEC_ID = 0x86
CODEC_PRIVATE = 0x63A2
DEFAULT_DURATION = 0x23E383
VIDEO = 0xE0
PIXEL_WIDTH = 0xB0
PIXEL_HEIGHT = 0xBA

ATTACHMENTS = 0x1941A469
ATTACHED_FILE = 0x61A7
FILE_NAME = 0x466E
FILE_MEDIA_TYPE = 0x4660
FILE_DATA = 0x465C
FILE_UID = 0x46AE

TAGS = 0x1254C367
TAG = 0x7373
TARGETS = 0x63C0
TARGET_TYPE = 0x63CA
TARGET_TRACK_UID = 0x63C5
TARGET_ATTACHMENT_UID = 0x63C6
SIMPLE_TAG = 0x67C8
TAG_NAME = 0x45A3
TAG_STRING = 0x4487

CLUSTER = 0x1F43B675
CLUSTER_TIMESTAMP = 0xE7
CLUSTER_POSITION = 0xA7
PREVIOUS_SIZE = 0xAB
SIMPLE_BLOCK = 0xA3
BLOCK_GROUP = 0xA0
BLOCK = 0xA1
BLOCK_DURATION = 0x9B
KEYFRAME_FLAG = 0x80

CUES = 0x1C53BB6B
CUE_POINT = 0xBB
CUE_TIME = 0xB3
CUE_TRACK_POSITIONS = 0xB7
CUE_TRACK = 0xF7
CUE_CLUSTER_POSITION = 0xF1

UNKNOWN_SIZE = (1 << 56) - 1
MAX_HEAD_BYTES = 12


class DamageError(Exception):
    """The bytes are not what Matroska allows at this place."""


def read_head(data: bytes, at: int) -> tuple[int, int, int]:
    """The id and body size of the element that starts at `at`, and where its body starts."""
    try:
        id_bytes = 9 - data[at].bit_length()
        size_at = at + id_bytes
        size_bytes = 9 - data[size_at].bit_length()
    except IndexError:
        raise DamageError from None
    body_at = size_at + size_bytes
    if id_bytes > 4 or size_bytes > 8 or body_at > len(data):
        raise DamageError
    all_ones = (1 << 7 * size_bytes) - 1
    size = int.from_bytes(data[size_at:body_at]) & all_ones
    return int.from_bytes(data[at:size_at]), UNKNOWN_SIZE if size == all_ones else size, body_at


def children(body: bytes) -> Iterator[tuple[int, bytes]]:
    """The id and body of each element in `body`."""
    at = 0
    while at < len(body):
        element_id, size, body_at = read_head(body, at)
        at = body_at + size
        if at > len(body):
            raise DamageError
        yield element_id, body[body_at:at]


def children_with_id(body: bytes, wanted_id: int) -> list[bytes]:
    return [child for element_id, child in children(body) if element_id == wanted_id]


def as_text(body: bytes) -> str:
    return body.rstrip(b"\0").decode(errors="replace")


def as_number(body: bytes) -> int:
    if len(body) > 8:
        raise DamageError
    return int.from_bytes(body)


def shortest(value: int) -> bytes:
    return value.to_bytes((value.bit_length() + 7) // 8 or 1)


def head(element_id: int, size: int, size_bytes: int | None = None) -> bytes:
    """What stands before a body of `size` bytes. A fixed `size_bytes` lets it be rewritten in place."""
    size_bytes = size_bytes or ((size + 1).bit_length() + 6) // 7
    return shortest(element_id) + (1 << 7 * size_bytes | size).to_bytes(size_bytes)


def element(element_id: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return head(element_id, len(body)) + body


def checksum(*parts: bytes | memoryview) -> bytes:
    """The CRC-32 element that stands first in a body and covers these parts, the rest of it."""
    value = 0
    for part in parts:
        value = crc32(part, value)
    return element(CRC32, value.to_bytes(4, "little"))


def checked_element(element_id: int, *parts: bytes) -> bytes:
    return element(element_id, checksum(*parts), *parts)


def fails_checksum(body: bytes) -> bool:
    """A body that has no checksum does not."""
    size = len(checksum())
    return body.startswith(head(CRC32, 4)) and not body.startswith(checksum(body[size:]))


def number(element_id: int, value: int) -> bytes:
    return element(element_id, shortest(value))


def text(element_id: int, value: str) -> bytes:
    return element(element_id, value.encode(errors="replace"))


def padded(elements: bytes, total_bytes: int) -> bytes:
    """`elements`, then a Void that fills the rest of `total_bytes`."""
    size = total_bytes - len(elements) - len(head(VOID, 0, size_bytes=2))
    return elements + head(VOID, size, size_bytes=2) + bytes(size)
