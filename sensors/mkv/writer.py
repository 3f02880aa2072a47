"""Writes a .mkv recording that is valid after every frame.

The whole header goes out with the first frame, the Segment's size is left unknown, and each frame is
a cluster of its own. Closing only adds what players like to have: Cues, the duration and the true size.
"""

import os
import shutil
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Self

from sensors.accelerometer import Accelerometer
from sensors.calibration import Calibration
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.mkv import ebml, layout, opening
from sensors.mkv.ebml import element, number

SEGMENT_AT = len(opening.DOCUMENT)
SEGMENT_BODY_AT = SEGMENT_AT + len(opening.segment_head(0))
CUE_EVERY_US = 1_000_000
MIN_FREE_BYTES = 200_000_000
"""Recording stops here, so that the file can be closed and the labels saved."""
FRAMES_BETWEEN_SPACE_CHECKS = 30


def spare_bytes(folder: Path) -> int:
    """What recordings in this folder may still take."""
    return max(shutil.disk_usage(folder).free - MIN_FREE_BYTES, 0)


class RecordingWriter:
    """The file is made, or replaced, by the first frame: with no frames, nothing on disk changes."""

    def __init__(
        self,
        path: str | Path,
        calibration: Calibration,
        fps: float,
        *,
        compact: bool = False,
        overwrite: bool = False,
        camera_id: str | None = None,
        draft_for: Path | None = None,
    ) -> None:
        """`draft_for` is the file that messages name, when `path` is thrown away after a failure."""
        self.path, self._draft_for = Path(path), draft_for
        self.frame_count = 0
        if not layout.MIN_FPS <= fps <= layout.MAX_FPS:
            raise SourceError(f"Cannot record at {fps} frames/s. Use {layout.MIN_FPS} to {layout.MAX_FPS}.")
        self._calibration, self._fps, self._camera_id = calibration, fps, camera_id
        self._accelerometer = Accelerometer(calibration)
        self._encoder = None
        if compact:
            from sensors.mkv.ffv1 import Encoder

            self._encoder = Encoder(calibration.width, calibration.height)
        self._first_us = self._last_us = self._next_cue_us = 0
        self._has_imu = False
        self.size_bytes = 0
        """Up to the end of the last whole frame."""
        self.spare_bytes = 0
        """On the disk, when last looked at."""
        self._positions: dict[int, int] = {}
        self._cues: list[bytes] = []
        self._overwrite = overwrite
        self._file: FileIO | None = None
        if self.path.exists() and not overwrite:
            raise SourceError(f"{self.path} already exists. Choose another name.")

    def write(self, frame: Frame) -> None:
        """Raises SourceError if the frame cannot be added. The frames before it stay readable."""
        timestamp_us = int(frame.timestamp_us)
        if not self.frame_count:
            self._first_us, self._has_imu = timestamp_us, frame.gravity is not None
        self._check_fits(frame)
        time_us = timestamp_us - self._first_us
        header = b"" if self.frame_count else self._header()
        cluster_at = self.size_bytes + len(header)
        try:
            if self.frame_count % FRAMES_BETWEEN_SPACE_CHECKS == 0:
                self._check_space()
            self._file = self._file or self._create()
            self._append(self._file, header, *self._cluster(frame, time_us))
        except OSError as error:
            raise self._unwritable(error) from error
        self.frame_count, self._last_us = self.frame_count + 1, timestamp_us
        if time_us >= self._next_cue_us:
            self._cues.append(_cue(time_us, cluster_at - SEGMENT_BODY_AT))
            self._next_cue_us = time_us + CUE_EVERY_US

    def close(self) -> None:
        if self._file is None or self._file.closed:
            return
        try:
            with self._file:
                if self.frame_count:
                    self._finish(self._file)
            if not self.frame_count:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self.close()
        else:
            with suppress(SourceError):  # the first failure is the one to report
                self.close()

    def _check_fits(self, frame: Frame) -> None:
        if frame.calibration != self._calibration:
            raise self._stopped("the camera or its mode changed", "Start a new recording.")
        if self.frame_count and frame.timestamp_us <= self._last_us:
            raise self._stopped("a frame's time is not after the one before", "Start a new recording.")
        if self.frame_count >= layout.MAX_FRAMES or frame.timestamp_us - self._first_us > layout.MAX_SPAN_US:
            limit = f"a recording holds {layout.MAX_FRAMES:,} frames or {layout.MAX_SPAN_DAYS} days at most"
            raise self._stopped(limit, "Start a new recording.")

    def _check_space(self) -> None:
        self.spare_bytes = spare_bytes(self.path.absolute().parent)
        if not self.spare_bytes:
            raise self._stopped("the disk is almost full", "Free some space, or use another disk.")

    def _create(self) -> FileIO:
        if self._overwrite and self.path.is_file():
            self.path.unlink()  # rather than emptied, so that whoever is reading it keeps all of it
        return self.path.open("xb", buffering=0)

    def _header(self) -> bytes:
        lens, ffv1_settings = self._calibration, self._encoder.settings if self._encoder else None
        parts = {
            ebml.INFO: opening.info(None),
            ebml.TRACKS: opening.tracks(lens, self._fps, ffv1_settings, imu=self._has_imu),
            ebml.ATTACHMENTS: opening.attachments(lens),
            ebml.TAGS: opening.tags(lens, self._fps, self._camera_id, self._first_us, imu=self._has_imu),
        }
        position = opening.SEEK_HEAD_BYTES
        for element_id, part in parts.items():
            self._positions[element_id] = position
            position += len(part)
        segment = opening.segment_head(ebml.UNKNOWN_SIZE) + opening.seek_head(self._positions)
        return opening.DOCUMENT + segment + b"".join(parts.values())

    def _cluster(self, frame: Frame, time_us: int) -> tuple[bytes, memoryview]:
        """Everything before the pixels, and the pixels, which are too large to copy once more."""
        if self._encoder:
            pixels = memoryview(self._encoder.encode(frame.depth_mm))
        else:
            pixels = frame.depth_mm.astype(">u2", order="C").view("u1").ravel().data
        before = number(ebml.CLUSTER_TIMESTAMP, time_us)
        if self._has_imu and frame.gravity is not None:
            device_ns = (opening.sdk_start_us(self._first_us) + time_us) * 1000
            acceleration = self._accelerometer.acceleration(frame.gravity)
            sample = layout.IMU_SAMPLE.pack(device_ns, *acceleration, device_ns, 0, 0, 0)
            block = element(ebml.BLOCK, _block_head(opening.IMU_TRACK, 0), sample)
            before += element(ebml.BLOCK_GROUP, block, number(ebml.BLOCK_DURATION, 1))
        block_head = _block_head(opening.DEPTH_TRACK, ebml.KEYFRAME_FLAG)
        before += ebml.head(ebml.SIMPLE_BLOCK, len(block_head) + len(pixels)) + block_head
        before = ebml.checksum(before, pixels) + before
        return ebml.head(ebml.CLUSTER, len(before) + len(pixels)) + before, pixels

    def _append(self, file: FileIO, *parts: bytes | memoryview) -> None:
        """Writes after the last whole cluster, over whatever a failed write left there."""
        file.seek(self.size_bytes)
        for part in parts:
            rest = memoryview(part)
            while rest:
                rest = rest[file.write(rest) :]
        self.size_bytes = file.tell()

    def _finish(self, file: FileIO) -> None:
        file.truncate(self.size_bytes)
        positions = self._positions | {ebml.CUES: self.size_bytes - SEGMENT_BODY_AT}
        with_cues = True
        try:
            self._append(file, element(ebml.CUES, *self._cues))
        except OSError:  # a full disk: Cues are optional, and the rest needs no new space
            with_cues = False
            file.truncate(self.size_bytes)
        # The SDK refuses a header that points at missing Cues, so they reach the disk first.
        os.fsync(file.fileno())
        file.seek(SEGMENT_AT)
        file.write(
            opening.segment_head(self.size_bytes - SEGMENT_BODY_AT)
            + opening.seek_head(positions if with_cues else self._positions)
            + opening.info(self._last_us - self._first_us + 1e6 / self._fps)
        )

    def _unwritable(self, error: OSError) -> SourceError:
        return self._stopped(str(error.strerror), "Check the path, its permissions and the free disk space.")

    def _stopped(self, cause: str, next_step: str) -> SourceError:
        if self._draft_for:
            return SourceError(f"Cannot write {self._draft_for}: {cause}. {next_step}")
        kept = f" The {self.frame_count} frames so far are kept." if self.frame_count else ""
        return SourceError(f"Cannot record to {self.path}: {cause}.{kept} {next_step}")


def _block_head(track: int, flags: int) -> bytes:
    """A block at its cluster's own time."""
    return bytes((0x80 | track, 0, 0, flags))


def _cue(time_us: int, cluster_position: int) -> bytes:
    place = number(ebml.CUE_TRACK, opening.DEPTH_TRACK) + number(ebml.CUE_CLUSTER_POSITION, cluster_position)
    return element(ebml.CUE_POINT, number(ebml.CUE_TIME, time_us), element(ebml.CUE_TRACK_POSITIONS, place))
