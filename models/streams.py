"""Several streams that decide together, as one network."""

import torch
from torch import Tensor

from models.causal import CausalNetwork
from models.network import Network


class Streams(Network):
    """The mean of their outputs. Features and memory hold theirs side by side.

    In training the outputs stay apart, along a new first axis, so that each must be right by itself. Joined
    sooner, the voxels learn the few training people by heart and the others are never needed.
    """

    def __init__(self, voxels: CausalNetwork, **others: CausalNetwork) -> None:
        """The others read the last of the encoded arrays, and the voxels all before it."""
        super().__init__()
        self.voxels = voxels
        for name, stream in others.items():
            self.add_module(name, stream)
        self._streams = [voxels, *others.values()]
        self._memory_shapes = [stream.empty_memory(1).shape[1:] for stream in self._streams]

    def empty_memory(self, sequences: int) -> Tensor:
        return torch.cat([stream.empty_memory(sequences).flatten(1) for stream in self._streams], dim=1)

    def features(self, *encoded: Tensor) -> Tensor:
        others = (stream.features(encoded[-1]) for stream in self._streams[1:])
        return torch.cat([self.voxels.features(*encoded[:-1]), *others], dim=1)

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        inputs = features.split([stream.feature_width for stream in self._streams], dim=2)
        pasts = memory.split([shape.numel() for shape in self._memory_shapes], dim=1)
        outputs, memories = [], []
        for stream, own, past, shape in zip(self._streams, inputs, pasts, self._memory_shapes, strict=True):
            output, past = stream.decide(own, past.reshape(-1, *shape), every)
            outputs.append(output)
            memories.append(past.flatten(1))
        apart = torch.stack(outputs)
        return apart if self.training else apart.mean(0), torch.cat(memories, dim=1)
