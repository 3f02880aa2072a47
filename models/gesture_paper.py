"""The gesture 3D CNN as Owoyemi and Hashimoto published it (arXiv 1804.08859).

The paper states the layers, kernels, strides and dropout. Grid size and widths are inferred.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject
from models.lookback import Lookback, Unpack, packed_grids, start_for_sparse_grids
from models.network import Network

DROPOUT = 0.3


@dataclass(frozen=True)
class PaperDesign:
    grids: int = 16
    spacing: int = 3
    """Steps between the lookback window's grids."""
    filters: int = 32
    """Of the first convolution. Each later one has twice as many."""
    voxels: int = 48
    """Along a side of the ROI. 24 is the fewest that the layers allow."""

    subject = Subject.PERSON

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [packed_grids(parts[0], self.voxels)]

    def build(self, labels: int) -> Network:
        return PaperCnn(self, labels)


def convolutions(channels: int, filters: int, voxels: int) -> nn.Sequential:
    """Packed grids (batch, channels, bytes) to (batch, 8 * filters)."""
    return nn.Sequential(
        Unpack(voxels),
        *(nn.Conv3d(channels, filters, 5, stride=2, padding=2), nn.ReLU(True)),
        *(nn.Conv3d(filters, 2 * filters, 5, stride=2, padding=2), nn.ReLU(True), nn.MaxPool3d(2)),
        *(nn.Conv3d(2 * filters, 4 * filters, 3, stride=2, padding=1), nn.ReLU(True)),
        *(nn.Conv3d(4 * filters, 8 * filters, 2, stride=2, padding=1), nn.ReLU(True), nn.MaxPool3d(2)),
        nn.Flatten(),
    )


class PaperCnn(Network):
    """Fuses time early: the lookback window's grids are the first convolution's channels."""

    def __init__(self, design: PaperDesign, labels: int) -> None:
        super().__init__()
        self._lookback = Lookback(design.grids, design.spacing)
        self._grid_bytes = design.voxels**3 // 8
        self.body = nn.Sequential(
            convolutions(design.grids, design.filters, design.voxels),
            *(nn.Linear(8 * design.filters, 512), nn.ReLU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(512, 256), nn.ReLU(), nn.Dropout(DROPOUT)),
        )
        self.head = nn.Linear(256, labels + 2)
        start_for_sparse_grids(self.body)

    def empty_memory(self, sequences: int) -> Tensor:
        shape = sequences, self._lookback.past_steps, self._grid_bytes
        return self.head.weight.new_zeros(shape, dtype=torch.uint8)

    def features(self, *encoded: Tensor) -> Tensor:
        return encoded[0]

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        windows, memory = self._lookback.windows(memory, features, every)
        return self.head(self.body(windows)).unflatten(0, (len(features), -1)), memory
