"""The gesture network's second stream, and how the two decide together."""

import torch
from torch import Tensor, nn

from models.causal import CausalNetwork
from models.network import Network
from models.probes import PROBE_COUNT


class ProbeStream(CausalNetwork):
    def __init__(self, width: int, layers: int, dropout: float, labels: int) -> None:
        super().__init__(width, layers, dropout, labels)
        inputs = 2 * PROBE_COUNT
        self.read = nn.Sequential(
            nn.BatchNorm1d(inputs, affine=False), nn.Dropout(dropout), nn.Linear(inputs, width)
        )

    def features(self, *encoded: Tensor) -> Tensor:
        features: Tensor = self.read(*encoded).float()
        return features


class TwoStreams(Network):
    """The mean of two networks' outputs. Features and memory hold theirs side by side.

    In training the outputs stay apart, along a new first axis, so that each must be right by itself. Joined
    sooner, the voxels learn the few training people by heart and the probes are never needed.
    """

    def __init__(self, voxels: CausalNetwork, probes: ProbeStream) -> None:
        super().__init__()
        self.voxels, self.probes = voxels, probes

    def empty_memory(self, sequences: int) -> Tensor:
        return torch.cat([self.voxels.empty_memory(sequences), self.probes.empty_memory(sequences)], dim=2)

    def features(self, *encoded: Tensor) -> Tensor:
        return torch.cat([self.voxels.features(*encoded[:-1]), self.probes.features(encoded[-1])], dim=1)

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        width = self.voxels.head.in_features
        first, first_memory = self.voxels.decide(features[..., :width], memory[..., :width], every)
        second, second_memory = self.probes.decide(features[..., width:], memory[..., width:], every)
        outputs = torch.stack([first, second]) if self.training else (first + second) / 2
        return outputs, torch.cat([first_memory, second_memory], dim=2)
