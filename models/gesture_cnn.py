"""The tuned gesture network: a sparse 3D CNN on each step, then causal convolutions over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.clouds import Clouds, Subject
from models.network import Network
from models.voxels import BODY_ROI, FULL, HAND_ROI, KERNEL, PATCH_VALUES, sparse_patches


@dataclass(frozen=True)
class GestureDesign:
    hand: bool = True
    """Whether a second, fine ROI follows the active hand. Body-sized voxels cannot show fingers."""
    patch_width: int = 48
    block_width: int = 96
    frame_width: int = 192
    time_width: int = 160
    time_layers: int = 5
    """Dilations double from 1, so five layers look back 62 steps."""
    dropout: float = 0.1

    @property
    def subject(self) -> Subject:
        return Subject.PERSON_AND_HAND if self.hand else Subject.PERSON

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [
            torch.from_numpy(array)
            for one in map(sparse_patches, parts, (BODY_ROI, HAND_ROI))
            for array in one
        ]

    def build(self, labels: int) -> Network:
        return GestureCnn(self, labels)


def _convolution(inputs: int, outputs: int) -> nn.Module:
    """A convolution over windows that are already gathered into rows."""
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(True))


class Landmarks(nn.Module):
    """Learnt soft maxima of a body's patches. Each starts as what moves and reaches furthest one way.

    They give the hands' places as plain numbers. A max over patches has them only entangled with the body's
    shape and pose, and takes several times longer to learn strokes from.
    """

    WAYS = ((0, 0, -1), (0, -0.6, -1), (0.7, -0.3, -1), (-0.7, -0.3, -1), (1, -0.4, -0.2), (-1, -0.4, -0.2))
    WAYS_AND_MOTION = (*((*way, 1) for way in WAYS), (0, -1, -0.6, 1), (0, 0, 0, 3))
    SHARPNESS = 3.2
    chest: Tensor

    def __init__(self, design: GestureDesign) -> None:
        super().__init__()
        count = len(self.WAYS_AND_MOTION)
        self.register_buffer("chest", torch.tensor([0, -0.5, 0.4]), persistent=False)
        self.ways = nn.Parameter(torch.tensor(self.WAYS_AND_MOTION).T.contiguous())
        self.by_shape = nn.Linear(design.patch_width, count, bias=False)
        nn.init.zeros_(self.by_shape.weight)
        self.project = nn.Sequential(nn.BatchNorm1d(3 * count), nn.Linear(3 * count, design.time_width))

    def forward(self, values: Tensor, shapes: Tensor, steps: Tensor, count: int) -> Tensor:
        """(count, time_width) from each patch's values, its features and the step that it belongs to."""
        by_shape = self.by_shape(shapes).float()
        motion = values[:, KERNEL**3 : -3].abs().sum(1, keepdim=True).float()
        with torch.autocast(values.device.type, enabled=False):
            places = values[:, -3:].float() - self.chest
            cues = torch.cat([self.SHARPNESS * places, motion.add_(0.5).log_()], dim=1)
            weights = torch.addmm(by_shape, cues, self.ways).clamp(-30, 30).exp()
            weighted = (weights[:, :, None] * functional.pad(places, (0, 1), value=1)[:, None]).flatten(1)
            sums = (
                weighted.new_zeros(count, weighted.shape[1]).index_add_(0, steps, weighted).view(count, -1, 4)
            )
        features: Tensor = self.project((sums[..., :3] / (sums[..., 3:] + 1e-9)).flatten(1))
        return features


class FrameEncoder(nn.Module):
    """3D convolutions with kernels 4, 2, 1 and strides 3, 2, 1 on occupied windows, then a global max."""

    def __init__(self, design: GestureDesign, landmarks: bool = False) -> None:
        super().__init__()
        self.landmarks = Landmarks(design) if landmarks else None
        self.patch = _convolution(PATCH_VALUES, design.patch_width)
        self.block = _convolution(8 * design.patch_width, design.block_width)
        self.widen = nn.Linear(design.block_width, design.frame_width)
        self.project = nn.Sequential(
            nn.BatchNorm1d(design.frame_width), nn.Linear(design.frame_width, design.time_width)
        )

    def forward(self, values: Tensor, slots: Tensor, block_offsets: Tensor, rows: Tensor) -> Tensor:
        kind = values.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        values = values.to(dtype).div_(FULL)
        patches = self.patch(values)
        count, width = len(rows), patches.shape[1]
        windows = patches.new_zeros(8 * count, width).index_copy_(0, slots, patches)
        blocks = self.widen(self.block(windows.view(count, 8 * width)))
        # A bag's max is torch's quickest maximum over runs of unequal length. CUDA's lacks bfloat16.
        pooled = functional.embedding_bag(rows, blocks.float(), block_offsets[:-1], mode="max")
        features: Tensor = self.project(pooled)
        if self.landmarks:
            steps = torch.bucketize(slots // 8, block_offsets[1:], right=True)
            features = self.landmarks(values, patches, steps, len(pooled)).add(features, alpha=0.5)
        return features


class CausalLayer(nn.Module):
    """A residual convolution over a step and two earlier ones."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Dropout(dropout))

    def forward(self, steps: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """(sequences, steps, width) and the 2 * dilation inputs before them; returns both, moved on."""
        length, gap = steps.shape[1], self.dilation
        line = torch.cat([past, self.norm(steps)], dim=1)
        taps = torch.cat([line[:, :length], line[:, gap : gap + length], line[:, 2 * gap :]], dim=2)
        return steps + self.mix(taps), line[:, length:]


class GestureCnn(Network):
    def __init__(self, design: GestureDesign, labels: int) -> None:
        super().__init__()
        dilations = [2**layer for layer in range(design.time_layers)]
        self.body = FrameEncoder(design, landmarks=True)
        self.hand = FrameEncoder(design) if design.hand else None
        self.layers = nn.ModuleList(CausalLayer(design.time_width, gap, design.dropout) for gap in dilations)
        self.norm = nn.LayerNorm(design.time_width)
        self.head = nn.Linear(design.time_width, labels + 2)
        self._past_lengths = [2 * gap for gap in dilations]

    def empty_memory(self, sequences: int) -> Tensor:
        return self.head.weight.new_zeros(sequences, sum(self._past_lengths), self.head.in_features)

    def features(self, *encoded: Tensor) -> Tensor:
        features: Tensor = self.body(*encoded[:4]).float()
        return features + self.hand(*encoded[4:]) if self.hand else features

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        pasts = []
        for layer, past in zip(self.layers, memory.split(self._past_lengths, dim=1), strict=True):
            features, past = layer(features, past)
            pasts.append(past)
        return self.head(self.norm(features[:, every - 1 :: every])), torch.cat(pasts, dim=1)
