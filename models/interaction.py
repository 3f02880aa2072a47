"""The interaction transformer, TMDPT (Liu et al., arXiv 2307.11973), as published and tuned for streams.

The paper states the structure, the numbers of points, centroids, segments, blocks and heads, and the radii.
The widths and the numbers of neighbours are inferred.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject
from models.encodings import Encoding
from models.network import Network
from models.point_layers import Cbam, PointNet, max_over_members

FLOW_UNIT_MM = 70.0
PLACE_UNIT_MM = 400.0


@dataclass(frozen=True)
class InteractionDesign:
    """Pairs of numbers are for the first and the second set abstraction level."""

    watches: str = Subject.PAIR.value
    """A Subject's value: "pair" or "person"."""
    drawn_points: int = 512
    kept_points: int = 160
    previous_points: int = 1280
    """Each kept point has a neighbour among this many of the step before, which shows motion. Or 0."""
    centroids: tuple[int, int] = (48, 16)
    neighbours: tuple[int, int] = (6, 6)
    radii_m: tuple[float, float] = (0.16, 0.36)
    first_widths: tuple[int, ...] = (32, 44)
    second_widths: tuple[int, ...] = (64, 64)
    spatial_widths: tuple[int, ...] = (128, 128)
    temporal_width: int = 64
    segment_frames: int = 4
    spacings: tuple[int, ...] = (2, 2, 2, 1, 1, 1)
    """The steps between a segment's frames, for each segment from the oldest to the newest."""
    token_width: int = 64
    """Tokens are narrowed to this and get a learnt code each. With 0 they stay as they are."""
    blocks: int = 2
    heads: int = 2
    feed_forward_width: int = 128
    head_width: int = 128
    dropout: float = 0.1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, list):  # as a model file's JSON gives them
                object.__setattr__(self, name, tuple(value))

    @property
    def subject(self) -> Subject:
        return Subject(self.watches)

    @property
    def ages(self) -> list[int]:
        """How many steps ago each frame of the window was seen, oldest first."""
        gaps = [spacing for spacing in self.spacings for _ in range(self.segment_frames)]
        return [sum(gaps[frame + 1 :]) for frame in range(len(gaps))]

    @property
    def encoding(self) -> Encoding:
        balls = list(zip(self.centroids, self.neighbours, self.radii_m, strict=True))
        return Encoding("groups", ((self.drawn_points, self.kept_points, self.previous_points), balls))

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [torch.from_numpy(array) for array in self.encoding(parts)]

    def build(self, labels: int) -> Network:
        return InteractionTransformer(self, labels)


@dataclass(frozen=True)
class PaperInteractionDesign(InteractionDesign):
    drawn_points: int = 2048
    kept_points: int = 512
    previous_points: int = 0
    centroids: tuple[int, int] = (128, 32)
    neighbours: tuple[int, int] = (48, 16)
    radii_m: tuple[float, float] = (0.43, 0.55)
    """The published 0.06 and 0.1, read as squares of shares of a body's height of 1.75 m."""
    first_widths: tuple[int, ...] = (64, 64, 128)
    second_widths: tuple[int, ...] = (128, 128, 256)
    spatial_widths: tuple[int, ...] = (256, 512, 1024)
    temporal_width: int = 1024
    spacings: tuple[int, ...] = (1, 1, 1, 1, 1, 1)
    token_width: int = 0
    blocks: int = 5
    heads: int = 18
    feed_forward_width: int = 384
    head_width: int = 256
    dropout: float = 0.0


def sinusoids(positions: int, width: int) -> Tensor:
    """(positions, width): sines in the even columns and cosines in the odd ones."""
    angles = torch.arange(positions)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)


class FrameEncoder(nn.Module):
    """Two set abstraction levels, then a frame's local-region feature and its spatial feature.

    CBAM weighs the second level's input, across the whole frame.
    """

    first_scales: Tensor

    def __init__(self, design: InteractionDesign) -> None:
        super().__init__()
        units_mm = [1000 * design.radii_m[0]] * 4 + [FLOW_UNIT_MM] * (4 if design.previous_points else 0)
        self.register_buffer("first_scales", 1 / torch.tensor(units_mm), persistent=False)
        self._second_unit_mm = 1000 * design.radii_m[1]
        self.first = PointNet(len(units_mm), design.first_widths)
        self.attention = Cbam(design.first_widths[-1])
        self.second = PointNet(4 + design.first_widths[-1], design.second_widths)
        self.spatial = PointNet(3 + design.second_widths[-1], design.spatial_widths)

    def forward(
        self, first: Tensor, second: Tensor, members: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor]:
        """From the arrays of `Groups`."""
        small = self.first(first.flatten(0, 1).float().mul_(self.first_scales))
        small = self.attention(small.view(first.shape[0], first.shape[1], -1)).flatten(0, 1)
        gathered = small.index_select(0, members.flatten()).view(-1, members.shape[2], small.shape[1])
        offsets = second.flatten(0, 1).to(small.dtype).div_(self._second_unit_mm)
        large = self.second(torch.cat([offsets, gathered], dim=2))
        large = large.view(places.shape[0], places.shape[1], -1)
        regions = torch.cat([places.to(large.dtype).div_(PLACE_UNIT_MM), large], dim=2)
        return max_over_members(large), self.spatial(regions)


class InteractionTransformer(Network):
    """A step's features are its local-region, spatial and temporal ones, joined.

    The temporal feature is ReLU(Linear(spatial + code of the frame's place in the window)). That place
    changes with every step, so the memory holds the spatial part of the sum, and the window adds the rest.
    """

    codes: Tensor
    places: Tensor

    def __init__(self, design: InteractionDesign, labels: int) -> None:
        super().__init__()
        ages, tokens = design.ages, 1 + len(design.spacings)
        self._lookback, self._segment_frames = ages[0], design.segment_frames
        self._width = design.second_widths[-1] + design.spatial_widths[-1] + design.temporal_width
        self.register_buffer("codes", sinusoids(len(ages), design.spatial_widths[-1]), persistent=False)
        self.register_buffer("places", ages[0] - torch.tensor(ages), persistent=False)

        self.frame = FrameEncoder(design)
        self.temporal = nn.Linear(design.spatial_widths[-1], design.temporal_width)
        width = design.token_width or self._width
        self.narrow = nn.Linear(self._width, width) if design.token_width else None
        self.token_codes = nn.Parameter(0.5 * torch.randn(tokens, width)) if design.token_width else None
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, design.heads, design.feed_forward_width, 0.0, batch_first=True, norm_first=True
            )
            for _ in range(design.blocks)
        )
        self.compress = nn.Sequential(
            nn.LayerNorm(width),
            nn.Flatten(),
            nn.Linear(tokens * width, width),
            nn.LayerNorm(width),
            nn.ReLU(),
        )
        self.read = nn.Sequential(
            nn.Dropout(design.dropout),
            nn.Linear(width + self._width, design.head_width),
            nn.LayerNorm(design.head_width),
            nn.ReLU(),
        )
        self.head = nn.Linear(design.head_width, labels + 2)

    def empty_memory(self, sequences: int) -> Tensor:
        return self.head.weight.new_zeros(sequences, self._lookback, self._width)

    def features(self, *encoded: Tensor) -> Tensor:
        local, spatial = self.frame(*encoded)
        return torch.cat([local, spatial, self.temporal(spatial)], dim=1).float()

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        sequences, steps, _ = features.shape
        line = torch.cat([memory, features], dim=1)
        oldest = torch.arange(every - 1, steps, every, device=line.device)
        windows = line.index_select(1, (oldest[:, None] + self.places).flatten())
        outputs = self.classify(windows.view(-1, len(self.places), self._width))
        return outputs.view(sequences, oldest.shape[0], -1), line[:, steps:]

    def streams(self, windows: Tensor) -> Tensor:
        """(windows, 1 + segments, width): the global feature, then each segment's partial one."""
        timing = nn.functional.linear(self.codes, self.temporal.weight)
        timed = windows + nn.functional.pad(timing, (self._width - timing.shape[1], 0))
        partial = max_over_members(timed.view(-1, self._segment_frames, self._width)).relu()
        partial = partial.view(windows.shape[0], -1, self._width)
        return torch.cat([max_over_members(partial)[:, None], partial], dim=1)

    def classify(self, windows: Tensor) -> Tensor:
        """(windows, 2 + labels) from the (windows, frames, width) features of whole windows."""
        tokens = streams = self.streams(windows)
        if self.narrow is not None:
            tokens = self.narrow(streams) + self.token_codes
        for block in self.blocks:
            tokens = block(tokens)
        outputs: Tensor = self.head(self.read(torch.cat([self.compress(tokens), streams[:, 0]], dim=1)))
        return outputs
