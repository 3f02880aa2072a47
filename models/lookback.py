"""The gesture paper's input, shared by its three classifiers: the last m occupancy grids."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.clouds import Clouds
from models.voxels import BODY_ROI, dense_grids


class Lookback(NamedTuple):
    grids: int
    spacing: int
    """Steps from one grid of the window to the next."""

    @property
    def past_steps(self) -> int:
        return (self.grids - 1) * self.spacing

    def windows(self, memory: Tensor, steps: Tensor, every: int) -> tuple[Tensor, Tensor]:
        """From (sequences, past_steps, width) and (sequences, steps, width): the window that ends at
        the last of each `every` steps, (sequences * steps / every, grids, width), and the new memory."""
        line = torch.cat([memory, steps], dim=1)
        windows = line[:, every - 1 :].unfold(1, self.past_steps + 1, every)[..., :: self.spacing]
        return windows.transpose(2, 3).flatten(0, 1), line[:, steps.shape[1] :]


def packed_grids(clouds: Clouds, voxels: int) -> Tensor:
    """(sequences * steps, voxels^3 / 8) uint8: eight voxels a byte, the first in its lowest bit."""
    grids = dense_grids(clouds, BODY_ROI._replace(voxels=voxels)).reshape(clouds.sequences, clouds.steps, -1)
    return torch.from_numpy(np.packbits(grids, axis=-1, bitorder="little")).flatten(0, 1)


class Unpack(nn.Module):
    """(..., bytes) from `packed_grids` to (..., side, side, side) of 0 and 1."""

    bits: Tensor

    def __init__(self, voxels: int) -> None:
        super().__init__()
        self._side = voxels
        bits = torch.arange(256)[:, None] >> torch.arange(8) & 1
        self.register_buffer("bits", bits.float(), persistent=False)

    def forward(self, packed: Tensor) -> Tensor:
        kind = packed.device.type
        bits = self.bits.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else self.bits
        return functional.embedding(packed.int(), bits).view(*packed.shape[:-1], *[self._side] * 3)


def start_for_sparse_grids(network: nn.Module) -> None:
    """With no normalisation, torch's default weights let a nearly empty grid's signal die out."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv3d | nn.Linear) and layer.bias is not None:
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
