"""Lossless compression of depth images. Importing this loads PyAV, so it is imported late."""

from fractions import Fraction

import av
import numpy as np
from numpy.typing import NDArray

PIXEL_FORMAT = "gray16le"
MIN_SLICED_SIDE = 32


class Encoder:
    def __init__(self, width: int, height: int) -> None:
        self._codec = av.CodecContext.create("ffv1", "w")
        assert isinstance(self._codec, av.VideoCodecContext)
        self._codec.width, self._codec.height, self._codec.pix_fmt = width, height, PIXEL_FORMAT
        self._codec.time_base = Fraction(1, 1_000_000)
        self._codec.gop_size = 1  # every frame stands alone, for seeking and after damage
        self._codec.thread_type = "SLICE"
        self._codec.options = {"level": "3" if min(width, height) >= MIN_SLICED_SIDE else "1"}
        self._codec.open()
        self.settings = self._codec.extradata or b""

    def encode(self, depth_mm: NDArray[np.uint16]) -> bytes:
        image = av.VideoFrame.from_ndarray(depth_mm, format=PIXEL_FORMAT)
        return b"".join(map(bytes, self._codec.encode(image)))


class Decoder:
    def __init__(self, width: int, height: int, settings: bytes) -> None:
        self._codec = av.CodecContext.create("ffv1", "r")
        assert isinstance(self._codec, av.VideoCodecContext)
        self._codec.width, self._codec.height, self._codec.extradata = width, height, settings
        self._codec.thread_type = "SLICE"

    def decode(self, packet: bytes) -> NDArray[np.uint16] | None:
        """(height, width), or None if the packet holds no depth image."""
        try:
            images = self._codec.decode(av.Packet(packet)) if packet else []
        except av.FFmpegError:
            return None
        if len(images) != 1 or images[0].format.name != PIXEL_FORMAT:
            return None
        # A copy, since the decoder reuses its buffers and pads their rows.
        return np.array(images[0].to_ndarray(), dtype=np.uint16, order="C")
