"""Layers over unordered sets of points. A set is (groups, members, width)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

ATTENTION_REDUCTION = 4


def max_over_members(sets: Tensor) -> Tensor:
    """(groups, width)"""
    if not sets.requires_grad:
        return sets.amax(1)
    # Pooling remembers its winners, which makes the backward pass several times cheaper than amax's.
    image = sets[None].permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, sets.shape[1])).permute(0, 2, 3, 1).reshape(sets.shape[0], -1)


class PointNet(nn.Module):
    """One MLP for every member, then the maximum over each group."""

    def __init__(self, inputs: int, widths: Sequence[int]) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in pairwise([inputs, *widths]):
            layers += [nn.Linear(before, after, bias=False), nn.BatchNorm1d(after), nn.ReLU(True)]
        # The last normalisation and ReLU follow the maximum, where there are far fewer rows.
        self.each, self.after = nn.Sequential(*layers[:-2]), nn.Sequential(*layers[-2:])

    def forward(self, sets: Tensor) -> Tensor:
        rows = self.each(sets.flatten(0, 1))
        pooled: Tensor = self.after(max_over_members(rows.view(sets.shape[0], sets.shape[1], -1)))
        return pooled


class Cbam(nn.Module):
    """Convolutional block attention (Woo et al., 2018) within each set: over features, then members.

    Members have no order, so the second gate's convolution has a kernel of one.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = width // ATTENTION_REDUCTION
        self.features = nn.Sequential(nn.Linear(width, narrow), nn.ReLU(True), nn.Linear(narrow, width))
        self.members = nn.Linear(2, 1)

    def forward(self, sets: Tensor) -> Tensor:
        summaries = torch.stack([sets.mean(1), max_over_members(sets)])
        sets = sets * self.features(summaries).sum(0).sigmoid()[:, None]
        summaries = torch.stack([sets.mean(2), sets.max(2).values], dim=2)
        gated: Tensor = sets * self.members(summaries).sigmoid()
        return gated
