"""The gesture paper's random forest, as tensors: it is stored and run like any network."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from models.clouds import Clouds, Subject
from models.lookback import Lookback, packed_grids
from models.network import Network

SHARPNESS = 3
"""Trees disagree even when most are right. Raising the votes to this power lets events' thresholds apply."""


@dataclass(frozen=True)
class ForestDesign:
    grids: int = 16
    spacing: int = 3
    trees: int = 100
    leaves: int = 2048
    """The most that a tree may have."""
    depth: int = 96
    voxels: int = 24
    """A tree asks about one voxel at a time, and a hand seldom passes through the same small one twice."""

    subject = Subject.PERSON

    @property
    def lookback(self) -> Lookback:
        return Lookback(self.grids, self.spacing)

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        return [packed_grids(parts[0], self.voxels)]

    def build(self, labels: int) -> Network:
        return Forest(self, labels)


class Forest(Network):
    voxel: Tensor
    """(trees, nodes): which voxel of the window a node asks about."""
    children_of: Tensor
    """(trees, nodes, 2): where to go if it is empty, and if not. A leaf leads to itself."""
    leaf: Tensor
    """(trees, nodes): a leaf's row in `votes` and `elapsed_s`."""
    votes: Tensor
    """(trees, leaves, 1 + labels)"""
    elapsed_s: Tensor

    def __init__(self, design: ForestDesign, labels: int) -> None:
        super().__init__()
        self._design = design
        nodes, leaves = (design.trees, 2 * design.leaves - 1), (design.trees, design.leaves)
        self.register_buffer("voxel", torch.zeros(nodes, dtype=torch.int32))
        self.register_buffer("children_of", torch.zeros(*nodes, 2, dtype=torch.int32))
        self.register_buffer("leaf", torch.zeros(nodes, dtype=torch.int32))
        self.register_buffer("votes", torch.zeros(*leaves, 1 + labels, dtype=torch.float16))
        self.register_buffer("elapsed_s", torch.zeros(leaves, dtype=torch.float16))

    def empty_memory(self, sequences: int) -> Tensor:
        shape = sequences, self._design.lookback.past_steps, self._design.voxels**3 // 8
        return self.voxel.new_zeros(shape, dtype=torch.uint8)

    def features(self, *encoded: Tensor) -> Tensor:
        return encoded[0]

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        windows, memory = self._design.lookback.windows(memory, features, every)
        trees = torch.arange(len(self.voxel), device=windows.device)
        leaves = self.leaf[trees, self._descend(windows.flatten(1), trees)]
        votes = self.votes[trees, leaves].float()
        for_a_gesture = votes[..., 1:].sum(-1)
        elapsed_s = (self.elapsed_s[trees, leaves] * for_a_gesture).sum(1) / for_a_gesture.sum(1).clamp(
            min=1e-6
        )
        outputs = torch.cat([SHARPNESS * (votes.mean(1) + 1e-4).log(), elapsed_s[:, None]], dim=1)
        return outputs.unflatten(0, (len(features), -1)), memory

    def _descend(self, windows: Tensor, trees: Tensor) -> Tensor:
        """(windows, trees): the node that each ends at."""
        nodes = self.voxel.new_zeros(len(windows), len(trees))
        for _ in range(self._design.depth):
            voxels = self.voxel[trees, nodes].long()
            nodes = self.children_of[trees, nodes, windows.gather(1, voxels >> 3) >> (voxels & 7) & 1]
        return nodes
