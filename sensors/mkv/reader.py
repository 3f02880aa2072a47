"""Replays a .mkv recording, with no SDK."""

import hashlib
import stat
import threading
import weakref
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from sensors.accelerometer import Accelerometer
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.mkv import layout
from sensors.mkv.ahead import read_ahead
from sensors.mkv.element_file import ElementFile
from sensors.mkv.index import build_index
from sensors.wanted import Wanted, every_frame

if TYPE_CHECKING:
    from sensors.mkv.ffv1 import Decoder

FALLBACK_FPS = 30.0


class Recording:
    """The depth frames of a file, by number or in order. Any thread may read them."""

    live = False

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.name = self.path.name
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise SourceError(f"Cannot open {self.path}: it is not a file. Name a .mkv recording.")
            self._file = self.path.open("rb", buffering=0)
        except OSError as error:
            raise self._unreadable(error) from error
        # A recording is also used as a plain Source, which nobody closes.
        self._close_file = weakref.finalize(self, self._file.close)
        try:
            self._elements = ElementFile(self._file)
            index = build_index(self._elements)
            self.calibration = index.header.calibration()
        except OSError as error:
            self._close_file()
            raise self._unreadable(error) from error
        except SourceError as error:
            self._close_file()
            raise SourceError(f"Cannot open {self.path}. {error}") from error

        times_us = index.blocks["time_us"]
        self._own = index.header.own
        self._first_us = 0 if self._own else int(times_us[0])
        self.times_s: NDArray[np.float64] = (times_us - self._first_us) / 1e6
        """Each frame's time, counted from the first that was recorded, which damage may have taken."""
        self.times_s.flags.writeable = False
        self.complete = index.complete
        """False if the file was never closed, is cut off, or lost frames to damage."""
        self.fps = index.header.nominal_fps() or _measured_fps(self.times_s)
        self.duration_s = round(float(self.times_s[-1]) + 1 / self.fps, 6)
        """Up to the end of the last frame."""
        self.camera_id = index.header.camera_id() or _id_of_place(self.path)

        self._blocks = index.blocks
        self._start_us = index.header.start_us()
        self._track = index.header.depth_track()
        self._accelerometer = Accelerometer(self.calibration)
        self._accelerations = index.accelerations
        self._sample_of_frame = np.searchsorted(index.accelerations[:, 0], times_us, "right").clip(min=1) - 1
        self._lock = threading.Lock()

    @property
    def compact(self) -> bool:
        return self._track.raw_dtype is None

    @property
    def has_gravity(self) -> bool:
        return len(self._accelerations) > 0

    @property
    def warning(self) -> str | None:
        """For the user, once the frames have been read: only then does damage to pixels show."""
        if self.complete:
            return None
        return f"{self.name} is cut off, damaged or was never closed. Only its whole frames are used."

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, number: int) -> Frame:
        """Raises IndexError like a list, and SourceError if this frame is damaged."""
        frame = self._read(number)
        if frame is None:
            raise SourceError(f"Frame {number} of {self.path} is damaged. Choose another frame.")
        return frame

    def index_at(self, time_s: float) -> int:
        """The frame on show at `time_s`: the last one not after it, or the first."""
        return max(0, int(np.searchsorted(self.times_s, time_s + 0.5e-6, side="right")) - 1)

    def frames(self, wanted: Wanted = every_frame) -> Generator[Frame]:
        """The frames in order. Those not `wanted` are not even read; a damaged one counts as dropped.

        Labels and events count from the first frame. So if that is lost, an empty one takes its place.
        """
        any_whole, first_lost = False, self.times_s[0] > 0
        times_us = self._blocks["time_us"]
        numbers = (number for number, time_us in enumerate(times_us) if wanted(self._start_us + int(time_us)))
        reads = (
            read_ahead(self._read, numbers, len(self))
            if self.compact
            else ((n, self._read(n)) for n in numbers)
        )
        for number, frame in reads:
            if frame is None:
                first_lost |= number == 0
                continue
            if first_lost and not any_whole:
                nothing = np.zeros_like(frame.depth_mm)
                yield Frame(nothing, self._start_us + self._first_us, self.calibration, frame.gravity)
            any_whole = True
            yield frame
        if not any_whole:
            raise SourceError(f"No frame of {self.path} can be decoded: it is damaged. Use another copy.")

    def close(self) -> None:
        with self._lock:
            self._close_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, number: int) -> Frame | None:
        time_us, at, size, cluster_at = self._blocks[number].item()
        with self._lock:
            if self._file.closed:
                raise SourceError(f"{self.path} has been closed. Open it again.")
            try:
                depth_mm = (
                    self._decode(at, size, cluster_at) if self.compact else self._read_raw(at, cluster_at)
                )
            except OSError as error:
                raise self._unreadable(error) from error
        if depth_mm is None:
            self.complete = False
            return None
        gravity = None
        if self.has_gravity:
            gravity = self._accelerometer.gravity(self._accelerations[self._sample_of_frame[number], 1:])
        return Frame(depth_mm, self._start_us + time_us, self.calibration, gravity)

    def _read_raw(self, at: int, cluster_at: int) -> NDArray[np.uint16] | None:
        self._file.seek(at)
        if self._file.readinto(self._stored_pixels.data) != self._stored_pixels.nbytes:
            raise SourceError(f"{self.path} became shorter while it was open. Open it again.")
        # k4arecorder's checksums also cover colour and infrared, which can be fifty times as much to read.
        if self._own and self._elements.fails_checksum(
            cluster_at, self._stored_pixels.view("u1").ravel().data
        ):
            return None
        return self._stored_pixels.astype(np.uint16)

    def _decode(self, at: int, size: int, cluster_at: int) -> NDArray[np.uint16] | None:
        # The decoder would paint over damage with parts of whichever frame it saw last.
        if self._elements.fails_checksum(cluster_at):
            return None
        return self._decoder.decode(self._elements.read(at, size))

    @cached_property
    def _stored_pixels(self) -> NDArray[np.uint16]:
        return np.empty((self._track.height, self._track.width), self._track.raw_dtype)

    @cached_property
    def _decoder(self) -> Decoder:
        from sensors.mkv.ffv1 import Decoder

        return Decoder(self._track.width, self._track.height, self._track.ffv1_settings or b"")

    def _unreadable(self, error: OSError) -> SourceError:
        return SourceError(f"Cannot read {self.path}: {error.strerror}. Check the path and its permissions.")


def _id_of_place(path: Path) -> str:
    """For a file that names no camera. A hash, since copies will carry it to other people."""
    return f"file:{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}"


def _measured_fps(times_s: NDArray[np.float64]) -> float:
    if len(times_s) < 2:
        return FALLBACK_FPS
    return round(float(np.clip(1 / np.median(np.diff(times_s)), layout.MIN_FPS, layout.MAX_FPS)), 2)
