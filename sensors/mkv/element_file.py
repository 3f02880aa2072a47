"""Random access to the elements of a Matroska file that may be cut off or damaged."""

import io
import re

from zlib_ng.zlib_ng import crc32

from sensors.mkv import ebml

WINDOW_BYTES = 128
"""Enough for the heads of a cluster, an accelerometer sample and a depth block in one read."""
CHUNK_BYTES = 1 << 18

# A cluster's id and size, perhaps a checksum, then its timestamp: too long a pattern for pixels to imitate.
CLUSTER_START = re.compile(rb"\x1f\x43\xb6\x75.{1,8}?(?:\xbf\x84.{4})?\xe7[\x01\x80-\x88]", re.DOTALL)
CLUSTER_START_BYTES = 20


class ElementFile:
    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self.size = file.seek(0, io.SEEK_END)
        self._window = b""
        self._window_at = 0

    def read(self, at: int, count: int) -> bytes:
        """Up to `count` bytes. Small reads that lie close together cost one system call."""
        start = at - self._window_at
        if start < 0 or start + count > len(self._window):
            self._file.seek(at)
            self._window, self._window_at, start = self._file.read(max(count, WINDOW_BYTES)), at, 0
        return self._window[start : start + count]

    def head(self, at: int) -> tuple[int, int, int]:
        """The id of the element at `at`, and where its body starts and claims to end."""
        element_id, size, head_bytes = ebml.read_head(self.read(at, ebml.MAX_HEAD_BYTES), 0)
        return element_id, at + head_bytes, at + head_bytes + size

    def find_cluster(self, start: int) -> int:
        """Where the first cluster from `start` on begins, or the file's size if there is none."""
        for at in range(start, self.size, CHUNK_BYTES):
            if found := CLUSTER_START.search(self.read(at, CHUNK_BYTES + CLUSTER_START_BYTES)):
                return at + found.start()
        return self.size

    def fails_checksum(self, cluster_at: int, ending: bytes | memoryview = b"") -> bool:
        """Whether a cluster is known to be damaged. One that is cut off or has no checksum is not.

        `ending` is the cluster's last bytes, if they have been read already.
        """
        try:
            _, start, end = self.head(cluster_at)
            child_id, checksum_at, start = self.head(start)
        except ebml.DamageError:
            return True
        if child_id != ebml.CRC32 or end > self.size:
            return False
        expected, checksum, end = int.from_bytes(self.read(checksum_at, 4), "little"), 0, end - len(ending)
        for at in range(start, end, CHUNK_BYTES):
            checksum = crc32(self.read(at, min(CHUNK_BYTES, end - at)), checksum)
        return crc32(ending, checksum) != expected
