"""Where every depth frame of a file lies, found by hopping from header to header.

Cues, Duration and the Segment's size are wrong in any interrupted file, so none is relied on.
Pixels are read only around damage, to find the next cluster and to check the one before it.
"""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sensors.errors import SourceError
from sensors.mkv import ebml, layout
from sensors.mkv.element_file import ElementFile
from sensors.mkv.header import Header
from sensors.mkv.time_order import in_time_order

BLOCK = np.dtype([("time_us", "i8"), ("at", "i8"), ("size", "i8"), ("cluster_at", "i8")])
BLOCK_FIELDS = 4

DESCRIPTIONS = {ebml.INFO, ebml.TRACKS, ebml.TAGS, ebml.ATTACHMENTS}
SKIPPED = {ebml.SEEK_HEAD, ebml.CUES, ebml.CHAPTERS, ebml.VOID, ebml.CRC32}
SKIPPED_IN_CLUSTER = {ebml.CRC32, ebml.VOID, ebml.CLUSTER_POSITION, ebml.PREVIOUS_SIZE}
ENDS_A_CLUSTER = {ebml.CLUSTER, ebml.SEEK_HEAD, ebml.CUES, ebml.CHAPTERS, *DESCRIPTIONS}

BLOCK_HEAD_BYTES = 4
FFV1_SPARE_BYTES = 1 << 16
SUSPICIOUS_JUMP_US = 10_000_000
MAX_DAMAGED_STRETCHES = 10_000
TOO_LONG = (
    f"It is longer than Kinesic's limit of {layout.MAX_FRAMES:,} frames or {layout.MAX_SPAN_DAYS} days. "
    "Split it, for example with mkvmerge --split."
)


@dataclass(frozen=True)
class Index:
    header: Header
    blocks: NDArray[np.void]
    """One BLOCK for each depth frame, in strictly rising time."""
    accelerations: NDArray[np.float64]
    """(samples, 4), in time order: microseconds, then the accelerometer's x, y and z."""
    complete: bool


def build_index(file: ElementFile) -> Index:
    start, claimed_end = _find_segment(file)
    walk = _Walk(file)
    walk.run(start)
    walk.header.depth_track()
    found = np.frombuffer(walk.blocks, dtype=BLOCK)
    blocks = in_time_order(found, file)
    if not len(blocks):
        raise SourceError(
            "It holds no whole depth frame: it was stopped or cut off too early. Record it again."
        )
    if blocks["time_us"][-1] - blocks["time_us"][0] > layout.MAX_SPAN_US:
        raise SourceError(TOO_LONG)
    accelerations = np.frombuffer(walk.accelerations).reshape(-1, 4)
    damaged = walk.damaged_stretches or walk.header.damaged or len(blocks) < len(found)
    complete = claimed_end == file.size and not damaged
    return Index(walk.header, blocks, accelerations[accelerations[:, 0].argsort(kind="stable")], complete)


def _find_segment(file: ElementFile) -> tuple[int, int]:
    opening = file.read(0, 64)
    if not opening:
        raise SourceError("The file is empty. Copy or record it again.")
    if b"git-lfs" in opening:
        raise SourceError(
            "It is a Git LFS pointer, not the recording itself. Fetch that with `git lfs pull`."
        )
    if not opening.startswith(ebml.shortest(ebml.EBML)):
        is_video = opening[4:8] == b"ftyp" or opening[8:12] == b"AVI "
        raise SourceError(
            f"It is {'an ordinary video, ' if is_video else ''}not a Matroska (.mkv) file. "
            "Use a depth recording from `kinesic record` or k4arecorder."
        )
    try:
        element_id, start, end = file.head(0)
        while element_id in (ebml.EBML, ebml.VOID) and end < file.size:
            element_id, start, end = file.head(end)
    except ebml.DamageError:
        element_id = 0
    if element_id != ebml.SEGMENT:
        raise SourceError("Its header is cut off or damaged. Use another copy.")
    return start, end


class _Walk:
    """One pass over the Segment's children."""

    def __init__(self, file: ElementFile) -> None:
        self.header = Header()
        self.blocks = array("q")
        self.accelerations = array("d")
        self.damaged_stretches = 0
        self._file = file
        self._header_bytes = 0
        self._depth_number: int | None = None
        self._imu_number: int | None = None
        self._raw, self._raw_bytes = False, 0
        self._cluster_at = 0
        self._cluster_us: int | None = None
        self._counts_before_cluster = 0, 0

    def run(self, at: int) -> None:
        search_from = at
        while at < self._file.size:
            try:
                element_id, start, end = self._file.head(at)
                if element_id == ebml.CLUSTER:
                    search_from = at + 1
                    at = self._cluster(at, start, end)
                else:
                    self._other(element_id, start, end)
                    at = end
            except ebml.DamageError:
                self._note_damage()
                # A false size or lost bytes may have carried us past good clusters, so look back.
                at = self._file.find_cluster(search_from)
                search_from = at + 1

    def _note_damage(self) -> None:
        """Damage shows at a header, but may have begun in the pixels before it."""
        self.damaged_stretches += 1
        if self.damaged_stretches > MAX_DAMAGED_STRETCHES:
            raise SourceError(
                f"It is damaged in more than {MAX_DAMAGED_STRETCHES:,} places. Use another copy."
            )
        blocks, accelerations = self._counts_before_cluster
        if len(self.blocks) == blocks or self._file.fails_checksum(self._cluster_at):
            del self.blocks[blocks:], self.accelerations[accelerations:]

    def _other(self, element_id: int, start: int, end: int) -> None:
        if end > self._file.size:
            raise ebml.DamageError
        if element_id in DESCRIPTIONS:
            self._header_bytes += end - start
            if self._header_bytes > layout.MAX_HEADER_BYTES:
                raise SourceError(
                    f"Its tags and attachments pass Kinesic's limit of {layout.MAX_HEADER_BYTES >> 20} MB. "
                    "Remove the large ones, for example with mkvpropedit."
                )
            self.header.absorb(element_id, self._file.read(start, end - start))
        elif element_id not in SKIPPED:
            raise ebml.DamageError

    def _choose_tracks(self) -> None:
        track = self.header.depth_track()
        self._depth_number, self._imu_number = track.number, self.header.imu_track_number()
        self._raw, self._raw_bytes = track.raw_dtype is not None, track.width * track.height * 2

    def _cluster(self, cluster_at: int, at: int, cluster_end: int) -> int:
        """Note the cluster's blocks and return where it really ends."""
        if self._depth_number is None:
            self._choose_tracks()
        self._cluster_at = cluster_at
        self._counts_before_cluster = len(self.blocks), len(self.accelerations)
        ticks = None
        limit = min(cluster_end, self._file.size)
        while at < limit:
            element_id, start, end = self._file.head(at)
            if element_id in ENDS_A_CLUSTER:  # its size was unknown, or false
                break
            if end > limit:
                raise ebml.DamageError
            if element_id == ebml.CLUSTER_TIMESTAMP:
                ticks = self._timestamp(start, end)
            elif element_id == ebml.SIMPLE_BLOCK and ticks is not None:
                self._block(ticks, start, end, simple=True)
            elif element_id == ebml.BLOCK_GROUP and ticks is not None:
                self._block_group(ticks, start, end)
            elif element_id not in SKIPPED_IN_CLUSTER:
                raise ebml.DamageError
            at = end
        if self.header.own and len(self.blocks) == self._counts_before_cluster[0]:
            raise ebml.DamageError  # each of ours holds a frame
        return at

    def _timestamp(self, start: int, end: int) -> int:
        ticks = ebml.as_number(self._file.read(start, min(end - start, 9)))
        time_us = ticks * self.header.tick_ns // 1000
        jumps = self._cluster_us is not None and abs(time_us - self._cluster_us) > SUSPICIOUS_JUMP_US
        if time_us >= 1 << 62 or (jumps and self._file.fails_checksum(self._cluster_at)):
            raise ebml.DamageError
        self._cluster_us = time_us
        return ticks

    def _block_group(self, ticks: int, at: int, group_end: int) -> None:
        while at < group_end:
            element_id, start, at = self._file.head(at)
            if at > group_end:
                raise ebml.DamageError
            if element_id == ebml.BLOCK:
                self._block(ticks, start, at, simple=False)
                return

    def _block(self, ticks: int, start: int, end: int, *, simple: bool) -> None:
        size = end - start - BLOCK_HEAD_BYTES
        if size < 0:
            raise ebml.DamageError
        head = self._file.read(start, BLOCK_HEAD_BYTES)
        number = head[0] - 0x80
        time_us = (ticks + int.from_bytes(head[1:3], signed=True)) * self.header.tick_ns // 1000
        if number == self._depth_number:
            fits = size == self._raw_bytes if self._raw else size <= 2 * self._raw_bytes + FFV1_SPARE_BYTES
            if not fits or (self.header.own and time_us < 0):
                raise ebml.DamageError
            if not self._raw and simple and not head[3] & ebml.KEYFRAME_FLAG:
                self._refuse_dependent_frame()
            self.blocks.extend((time_us, end - size, size, self._cluster_at))
            if len(self.blocks) > layout.MAX_FRAMES * BLOCK_FIELDS:
                raise SourceError(TOO_LONG)
        elif number == self._imu_number and size >= layout.IMU_SAMPLE.size:
            # However the block's samples are laced, the newest one ends it.
            newest = self._file.read(end - layout.IMU_SAMPLE.size, layout.IMU_SAMPLE.size)
            self.accelerations.extend((time_us, *layout.IMU_SAMPLE.unpack(newest)[1:4]))

    def _refuse_dependent_frame(self) -> None:
        if self._file.fails_checksum(self._cluster_at):
            raise ebml.DamageError
        raise SourceError("Its FFV1 frames depend on each other. Compress the original with ffmpeg's `-g 1`.")
