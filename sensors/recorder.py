"""Records a stream on a thread of its own, so that a slow disk never holds up the camera."""

import itertools
import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from sensors.errors import SourceError, explain
from sensors.frame import Frame
from sensors.mkv.writer import RecordingWriter
from sensors.source import Source

MAX_QUEUED_FRAMES = 120


class Recorder:
    """One recording. It starts with the first frame pushed, and always ends with a closed file.

    The callbacks run on the recorder's thread: `on_written()` after each frame, and `on_finished(problem)`
    once, after the file is closed.
    """

    def __init__(
        self,
        path: Path,
        source: Source,
        *,
        compact: bool = False,
        overwrite: bool = False,
        on_written: Callable[[], None] = lambda: None,
        on_finished: Callable[[str | None], None] = lambda problem: None,
    ) -> None:
        self.path = path
        self.written = 0
        self.dropped = 0
        """Frames that arrived while the queue was full."""
        self.duration_s = 0.0
        self.size_bytes = 0
        self.disk_left_s = math.inf
        """How much longer the disk can take frames of the size so far."""
        self.first_us: int | None = None
        """The timestamp that is time 0 in the file."""
        self.problem: str | None = None
        """Why the recording ended by itself."""
        self._source, self._compact, self._overwrite = source, compact, overwrite
        self._on_written, self._on_finished = on_written, on_finished
        self._queue: deque[Frame] = deque()
        self._accepting = True
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    @property
    def recording(self) -> bool:
        return self._accepting

    def push(self, frame: Frame, *, wait: bool = False) -> None:
        """With the queue full, drop the frame and count it, or else `wait` for room."""
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: len(self._queue) < MAX_QUEUED_FRAMES or not self._accepting)
            if not self._accepting:
                return
            if self.first_us is None:
                self.first_us = frame.timestamp_us
            if len(self._queue) < MAX_QUEUED_FRAMES:
                self._queue.append(frame)
                self._changed.notify_all()
            else:
                self.dropped += 1

    def finish(self, problem: str | None = None) -> None:
        """Take no more frames. Returns at once; those in the queue are still written."""
        with self._changed:
            if self._accepting:
                self._accepting, self.problem = False, problem
                self._changed.notify_all()

    def close(self) -> None:
        """Finish, and wait until the file is closed."""
        self.finish()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._write(self._queued())
        except Exception as error:
            self.finish()
            self.problem = explain(error, "Recording")
            self._queue.clear()
        self._on_finished(self.problem)

    def _write(self, frames: Iterator[Frame]) -> None:
        first = next(frames, None)
        if first is None:
            raise SourceError(self.problem or "Nothing was recorded: no frame arrived. Check the sensor.")
        with RecordingWriter(
            self.path,
            first.calibration,
            self._source.fps,
            compact=self._compact,
            overwrite=self._overwrite,
            camera_id=self._source.camera_id,
        ) as writer:
            for frame in itertools.chain([first], frames):
                writer.write(frame)
                self.written += 1
                self.duration_s = (frame.timestamp_us - first.timestamp_us) / 1e6 + 1 / self._source.fps
                self.size_bytes = writer.size_bytes
                self.disk_left_s = writer.spare_bytes * self.duration_s / self.size_bytes
                self._on_written()

    def _queued(self) -> Iterator[Frame]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or not self._accepting)
                if not self._queue:
                    return
                frame = self._queue.popleft()
                self._changed.notify_all()
            yield frame
