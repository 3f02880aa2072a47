"""The tuned gesture network: a sparse 3D CNN on each step, then causal convolutions over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.causal import CausalNetwork
from models.clouds import Clouds, Subject
from models.encodings import Encoding
from models.exemplar_stream import ExemplarStream
from models.network import Network
from models.probe_stream import ProbeStream
from models.rows import max_of_runs, spread_rows, sum_of_runs
from models.streams import Streams
from models.voxels import FULL, KERNEL, PATCH_VALUES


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
    probes: bool = False
    """Whether a second stream decides too, from the body's distance to fixed probes."""
    exemplars: int = 0
    """How many training examples a third stream keeps, and compares each movement with."""

    @property
    def subject(self) -> Subject:
        return Subject.PERSON_AND_HAND if self.hand else Subject.PERSON

    @property
    def encoding(self) -> Encoding:
        return Encoding("patches", [self.probes or self.exemplars > 0])

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [torch.from_numpy(array) for array in self.encoding(parts)]

    def build(self, labels: int) -> Network:
        voxels = GestureCnn(self, labels)
        sizes = self.time_width, self.time_layers, self.dropout, labels
        others: dict[str, CausalNetwork] = {"probes": ProbeStream(*sizes)} if self.probes else {}
        others |= {"exemplars": ExemplarStream(self.exemplars, *sizes)} if self.exemplars else {}
        return Streams(voxels, **others) if others else voxels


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

    def forward(self, values: Tensor, shapes: Tensor, slots: Tensor, slot_offsets: Tensor) -> Tensor:
        """(steps, time_width) from each patch's values, features and slot, and where each step's begin."""
        by_shape = self.by_shape(shapes).float()
        motion = values[:, KERNEL**3 : -3].abs().sum(1, keepdim=True).float()
        with torch.autocast(values.device.type, enabled=False):
            places = values[:, -3:].float() - self.chest
            cues = torch.cat([self.SHARPNESS * places, motion.add_(0.5).log_()], dim=1)
            weights = torch.addmm(by_shape, cues, self.ways).clamp(-30, 30).exp()
            weighted = (weights[:, :, None] * functional.pad(places, (0, 1), value=1)[:, None]).flatten(1)
            sums = sum_of_runs(weighted, slots, slot_offsets).view(-1, len(self.WAYS_AND_MOTION), 4)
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
        windows = spread_rows(patches, slots, 8 * rows.shape[0])
        blocks = self.widen(self.block(windows.view(-1, 8 * patches.shape[1])))
        features: Tensor = self.project(max_of_runs(blocks, rows, block_offsets))
        if self.landmarks:
            features = self.landmarks(values, patches, slots, 8 * block_offsets).add(features, alpha=0.5)
        return features


class GestureCnn(CausalNetwork):
    def __init__(self, design: GestureDesign, labels: int) -> None:
        super().__init__(design.time_width, design.time_layers, design.dropout, labels)
        self.body = FrameEncoder(design, landmarks=True)
        self.hand = FrameEncoder(design) if design.hand else None

    def features(self, *encoded: Tensor) -> Tensor:
        features: Tensor = self.body(*encoded[:4]).float()
        return features + self.hand(*encoded[4:]) if self.hand else features
