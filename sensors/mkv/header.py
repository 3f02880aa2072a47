"""What a Matroska file says about itself: its tracks, tags and attachments."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from sensors.azure_calibration import DEPTH_MODES, azure_calibration, azure_camera_id
from sensors.calibration import MAX_SIDE_PX, Calibration
from sensors.errors import SourceError
from sensors.mkv import ebml, layout


@dataclass(frozen=True)
class Track:
    number: int
    uid: int
    name: str
    codec: str
    codec_private: bytes
    period_ns: int
    width: int
    height: int

    @classmethod
    def parse(cls, entry: bytes) -> Track:
        fields = dict(ebml.children(entry))
        fields |= ebml.children(fields.get(ebml.VIDEO, b""))
        return cls(
            number=ebml.as_number(fields.get(ebml.TRACK_NUMBER, b"")),
            uid=ebml.as_number(fields.get(ebml.TRACK_UID, b"")),
            name=ebml.as_text(fields.get(ebml.TRACK_NAME, b"")),
            codec=ebml.as_text(fields.get(ebml.CODEC_ID, b"")),
            codec_private=fields.get(ebml.CODEC_PRIVATE, b""),
            period_ns=ebml.as_number(fields.get(ebml.DEFAULT_DURATION, b"")),
            width=ebml.as_number(fields.get(ebml.PIXEL_WIDTH, b"")),
            height=ebml.as_number(fields.get(ebml.PIXEL_HEIGHT, b"")),
        )

    @property
    def raw_dtype(self) -> str | None:
        """How uncompressed pixels are stored. Early SDKs marked little-endian depth as YUY2."""
        fourcc = self.codec_private[16:20] if self.codec == layout.RAW_CODEC else b""
        return {b"b16g": ">u2", b"YUY2": "<u2"}.get(fourcc)

    @property
    def ffv1_settings(self) -> bytes | None:
        """What an FFV1 decoder needs, from either of the two ways that Matroska stores it."""
        if self.codec == layout.RAW_CODEC and self.codec_private[16:20] == b"FFV1":
            return self.codec_private[layout.BITMAP_HEADER.size :]
        return self.codec_private if self.codec == layout.FFV1_CODEC else None


@dataclass
class Header:
    tick_ns: int = layout.TICK_NS
    """The default is for a killed k4arecorder, which leaves no Info element."""
    tracks: list[Track] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    attachments: dict[str, bytes] = field(default_factory=dict)
    own: bool = False
    """Kinesic wrote it: its clock starts at its first frame, and each frame has a checksum to itself."""
    damaged: set[int] = field(default_factory=set)
    """The ids of the elements that could not be taken in."""

    def absorb(self, element_id: int, body: bytes) -> None:
        """Take in an Info, Tracks, Tags or Attachments element, unless it is damaged."""
        if element_id == ebml.INFO:
            self.own = any(ebml.text(app, layout.APP) in body for app in (ebml.MUXING_APP, ebml.WRITING_APP))
        try:
            if element_id == ebml.TAGS:
                _refuse_newer(dict(_tags(body)))
            if self.own and ebml.fails_checksum(body):
                raise ebml.DamageError
            self._parse(element_id, body)
        except ebml.DamageError:
            self.damaged.add(element_id)

    def _parse(self, element_id: int, body: bytes) -> None:
        if element_id == ebml.INFO:
            scale = dict(ebml.children(body)).get(ebml.TIMESTAMP_SCALE)
            tick_ns = 1_000_000 if scale is None else ebml.as_number(scale)
            if not 0 < tick_ns <= 1_000_000_000:
                raise ebml.DamageError
            self.tick_ns = tick_ns
        elif element_id == ebml.TRACKS:
            self.tracks += map(Track.parse, ebml.children_with_id(body, ebml.TRACK_ENTRY))
        elif element_id == ebml.TAGS:
            self.tags |= _tags(body)
        else:
            for attached in ebml.children_with_id(body, ebml.ATTACHED_FILE):
                fields = dict(ebml.children(attached))
                name = ebml.as_text(fields.get(ebml.FILE_NAME, b""))
                self.attachments[name] = fields.get(ebml.FILE_DATA, b"")

    def whole_number_tag(self, name: str) -> int | None:
        with suppress(KeyError, ValueError):
            return int(self.tags[name])
        return None

    def depth_track(self) -> Track:
        """Raises SourceError unless the file has depth in a form that this version can read."""
        uid = self.whole_number_tag(layout.DEPTH_TRACK_TAG)
        tagged = [track for track in self.tracks if track.uid == uid]
        named = [track for track in self.tracks if track.name == layout.DEPTH_TRACK_NAME]
        if not tagged + named:
            raise SourceError(self._why_no_depth())
        track = (tagged + named)[0]
        if track.raw_dtype is None and track.ffv1_settings is None:
            raise SourceError(
                "Its depth track is neither uncompressed 16-bit depth nor FFV1, as happens when a video "
                "tool converts a recording. Use the original."
            )
        if max(track.width, track.height) > MAX_SIDE_PX:
            raise SourceError(
                f"Its frames are {track.width}x{track.height}, past Kinesic's limit of {MAX_SIDE_PX} pixels "
                "a side. Use a depth camera's own recording."
            )
        return track

    def _why_no_depth(self) -> str:
        if not self.tracks:
            return "Its header is cut off or damaged, so no depth track can be found. Use another copy."
        if any(name.startswith("K4A_") for name in self.tags):
            return (
                "It is an Azure Kinect recording with no depth track: depth was off, or in PASSIVE_IR mode. "
                "Record it again in a depth mode such as NFOV_UNBINNED."
            )
        return (
            "It is an ordinary video, with no depth track. "
            "Use a depth recording from `kinesic record` or k4arecorder."
        )

    def imu_track_number(self) -> int | None:
        return next((track.number for track in self.tracks if track.codec == layout.IMU_CODEC), None)

    def calibration(self) -> Calibration:
        track = self.depth_track()
        size = track.width, track.height
        # The size names the mode, however the SDK of the day spelt it in its tag.
        mode = next((name for name, mode in DEPTH_MODES.items() if (mode.width, mode.height) == size), None)
        factory_json = self.attachments.get(self.tags.get(layout.LENS_FILE_TAG, layout.AZURE_LENS_FILE))
        try:
            if layout.LENS_FILE in self.attachments:
                return layout.lens_from_json(self.attachments[layout.LENS_FILE], *size)
            if factory_json is None and (self.own or ebml.ATTACHMENTS in self.damaged):
                raise SourceError("Its calibration is damaged, so its depth cannot be made into points.")
            if factory_json is None:
                raise SourceError("It has no calibration attached, so its depth cannot be made into points.")
            if mode is None:
                raise SourceError(
                    f"Its calibration is an Azure Kinect's, which has no {size[0]}x{size[1]} mode."
                )
            return azure_calibration(factory_json, mode)
        except SourceError as error:
            raise SourceError(
                f"{error} Use the original file if this one was converted, or record again."
            ) from error

    def camera_id(self) -> str | None:
        if layout.CAMERA_TAG not in self.tags and self.tags.get(layout.SERIAL_TAG):
            return azure_camera_id(self.tags[layout.SERIAL_TAG])
        return self.tags.get(layout.CAMERA_TAG)

    def start_us(self) -> int:
        """The device time at which the file's own clock reads zero."""
        exact_us = self.whole_number_tag(layout.FIRST_TIMESTAMP_TAG)
        start_us = (
            (self.whole_number_tag(layout.START_OFFSET_TAG) or 0) // 1000 if exact_us is None else exact_us
        )
        return start_us if abs(start_us) < 1 << 62 else 0

    def nominal_fps(self) -> float | None:
        period_ns = self.depth_track().period_ns
        fps = round(1e9 / period_ns, 3) if period_ns else 0.0
        with suppress(KeyError, ValueError):
            fps = float(self.tags[layout.FPS_TAG])
        return fps if layout.MIN_FPS <= fps <= layout.MAX_FPS else None


def _tags(body: bytes) -> Iterator[tuple[str, str]]:
    for tag in ebml.children_with_id(body, ebml.TAG):
        for simple in ebml.children_with_id(tag, ebml.SIMPLE_TAG):
            fields = dict(ebml.children(simple))
            yield ebml.as_text(fields.get(ebml.TAG_NAME, b"")), ebml.as_text(fields.get(ebml.TAG_STRING, b""))


def _refuse_newer(tags: dict[str, str]) -> None:
    """Before anything else is believed, since a newer form may differ in anything."""
    with suppress(KeyError, ValueError):
        if int(tags[layout.VERSION_TAG]) > layout.FORMAT_VERSION:
            raise SourceError("It was recorded by a newer Kinesic. Upgrade Kinesic to open it.")
