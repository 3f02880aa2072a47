"""The gesture 3D CNN as Owoyemi and Hashimoto published it (arXiv 1804.08859).

The paper states the layers, kernels, strides and dropout. Grid size and widths are inferred.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject
from models.network import Network
from models.voxels import BODY_ROI, dense_grids


@dataclass(frozen=True)
class PaperDesign:
    grids: int = 16
    spacing: int = 3
    """Steps between the lookback window's grids."""

    subject = Subject.PERSON

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [torch.from_numpy(dense_grids(parts[0], BODY_ROI)).flatten(0, 1)]

    def build(self, labels: int) -> Network:
        return PaperCnn(self, labels)


class PaperCnn(Network):
    """Fuses time early: the lookback window's grids are the first convolution's channels."""

    def __init__(self, design: PaperDesign, labels: int) -> None:
        super().__init__()
        self._spacing = design.spacing
        self._lookback = (design.grids - 1) * design.spacing
        self.body = nn.Sequential(
            *(nn.Conv3d(design.grids, 32, 5, stride=2, padding=2), nn.ReLU()),
            *(nn.Conv3d(32, 64, 5, stride=2, padding=2), nn.ReLU(), nn.MaxPool3d(2)),
            *(nn.Conv3d(64, 128, 3, stride=2, padding=1), nn.ReLU()),
            *(nn.Conv3d(128, 256, 2, stride=2, padding=1), nn.ReLU(), nn.MaxPool3d(2), nn.Flatten()),
            *(nn.Linear(256, 512), nn.ReLU(), nn.Dropout(0.3)),
            *(nn.Linear(512, 256), nn.ReLU(), nn.Dropout(0.3)),
        )
        self.head = nn.Linear(256, labels + 2)
        # With no normalisation, torch's default start lets a nearly empty grid's signal die out.
        for layer in self.body:
            if isinstance(layer, nn.Conv3d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def empty_memory(self, sequences: int) -> Tensor:
        return self.head.weight.new_zeros(
            sequences, self._lookback, *[BODY_ROI.voxels] * 3, dtype=torch.uint8
        )

    def features(self, *encoded: Tensor) -> Tensor:
        return encoded[0]

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        line = torch.cat([memory, features], dim=1)
        firsts = range(every - 1, features.shape[1], every)
        windows = [line[:, first : first + self._lookback + 1 : self._spacing] for first in firsts]
        outputs = self.head(self.body(torch.stack(windows, dim=1).flatten(0, 1).float()))
        return outputs.unflatten(0, (len(features), -1)), line[:, features.shape[1] :]
