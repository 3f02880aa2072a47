"""Deciding from a line of per-step features, by convolutions that look only back in time."""

import torch
from torch import Tensor, nn

from models.network import Network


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


class CausalNetwork(Network):
    """A subclass supplies `features`, of `feature_width`."""

    def __init__(self, width: int, layers: int, dropout: float, labels: int) -> None:
        super().__init__()
        self.feature_width = width
        dilations = [2**layer for layer in range(layers)]
        self.layers = nn.ModuleList(CausalLayer(width, gap, dropout) for gap in dilations)
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, labels + 2)
        self._past_lengths = [2 * gap for gap in dilations]

    def empty_memory(self, sequences: int) -> Tensor:
        return self.head.weight.new_zeros(sequences, sum(self._past_lengths), self.head.in_features)

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        pasts = []
        for layer, past in zip(self.layers, memory.split(self._past_lengths, dim=1), strict=True):
            features, past = layer(features, past)
            pasts.append(past)
        return self.head(self.norm(features[:, every - 1 :: every])), torch.cat(pasts, dim=1)
