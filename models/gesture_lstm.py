"""The gesture paper's LSTM variant: a small 3D CNN on each grid, and an LSTM for the first dense layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject
from models.gesture_paper import DROPOUT, convolutions
from models.lookback import Lookback, packed_grids, start_for_sparse_grids
from models.network import Network


@dataclass(frozen=True)
class LstmDesign:
    grids: int = 16
    spacing: int = 3
    filters: int = 8
    units: int = 256
    voxels: int = 48

    subject = Subject.PERSON

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [packed_grids(parts[0], self.voxels)]

    def build(self, labels: int) -> Network:
        return GestureLstm(self, labels)


class GestureLstm(Network):
    """The LSTM starts afresh on each window, so it knows just what the 3D CNN would."""

    def __init__(self, design: LstmDesign, labels: int) -> None:
        super().__init__()
        self._lookback = Lookback(design.grids, design.spacing)
        self.frame = convolutions(1, design.filters, design.voxels)
        self.lstm = nn.LSTM(8 * design.filters, design.units, batch_first=True)
        self.dense = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(design.units, 256), nn.ReLU(), nn.Dropout(DROPOUT)
        )
        self.head = nn.Linear(256, labels + 2)
        start_for_sparse_grids(self.frame)

    def empty_memory(self, sequences: int) -> Tensor:
        return self.head.weight.new_zeros(sequences, self._lookback.past_steps, self.lstm.input_size)

    def features(self, *encoded: Tensor) -> Tensor:
        features: Tensor = self.frame(encoded[0][:, None]).float()
        return features

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        windows, memory = self._lookback.windows(memory, features, every)
        with torch.autocast(features.device.type, enabled=False):  # cuDNN would fall back on float16
            states, _ = self.lstm(windows)
        return self.head(self.dense(states[:, -1])).unflatten(0, (len(features), -1)), memory
