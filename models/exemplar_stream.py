"""A stream of the gesture network that keeps some training examples, and compares each movement with them.

Learnt features fit the few people that they were learnt from. A stranger who is slower, or reaches less far,
still moves in the same directions in the same order, and time warping sees that without learning anything.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.causal import CausalNetwork
from models.probes import PROBE_COUNT

FRAMES = 16
"""Of an exemplar, spread evenly over its movement. A path passes none, one or two in a step."""
DIRECTIONS = 24
WHITENING = 0.2
"""Between 0, where the largest directions of movement drown the rest, and 0.5, where all count alike."""
CALMER = 1.5
"""A movement is brisk here only at so many times the speed that the readings call brisk."""
KEPT_SHARE = 0.93
"""Of a path's gain, from one step to the next, so that an earlier gesture soon fades."""
SLOPE = 3.0
FAINT_GAIN = 0.3
SUMMARIES = 3


class ExemplarStream(CausalNetwork):
    """Its memory is flat: the temporal layers', then the best gain of a path to each exemplar's frame."""

    basis: Tensor
    frames: Tensor

    def __init__(self, exemplars: int, width: int, layers: int, dropout: float, labels: int) -> None:
        super().__init__(width, layers, dropout, labels)
        self.feature_width = DIRECTIONS
        self.register_buffer("basis", torch.randn(PROBE_COUNT, DIRECTIONS))
        self.register_buffer("frames", torch.randn(DIRECTIONS, FRAMES, exemplars) / DIRECTIONS**0.5)
        self.read = nn.Sequential(nn.Dropout(dropout), nn.Linear(exemplars + SUMMARIES, width))

    def adopt(self, examples: Sequence[Tensor]) -> None:
        """Keep these: for each exemplar, the (steps, 2 * probes) readings of one gesture."""
        changes = torch.cat(list(examples))[:, :PROBE_COUNT].double()
        spreads, directions = torch.linalg.eigh(changes.T @ changes)
        self.basis.copy_(directions[:, -DIRECTIONS:] * spreads[-DIRECTIONS:].clamp(min=1e-6) ** -WHITENING)
        for index, readings in enumerate(examples):
            rows = self.features(readings.to(self.basis.device)).cpu()
            rows = rows + functional.pad(rows, (0, 0, 1, 0))[:-1]
            moved = rows.square().sum(1).cumsum(0)
            steps = torch.searchsorted(moved, (torch.arange(FRAMES) + 0.5) / FRAMES * moved[-1])
            self.frames[..., index] = functional.normalize(rows[steps], dim=1).T

    def empty_memory(self, sequences: int) -> Tensor:
        return functional.pad(super().empty_memory(sequences).flatten(1), (0, self.frames[0].numel()))

    def features(self, *encoded: Tensor) -> Tensor:
        """The direction of each step's movement, with a length from 0 when still to nearly 1 when brisk."""
        changes = encoded[0][:, :PROBE_COUNT]
        with torch.autocast(changes.device.type, enabled=False):
            squares = changes.square().mean(1, keepdim=True)
            briskness = (squares / (squares + CALMER**2 * (1 - squares))).sqrt()
            return functional.normalize(changes @ self.basis, dim=1) * briskness

    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        sequences, size = features.shape[0], self.frames[0].numel()
        pasts = memory[:, :-size].reshape(sequences, -1, self.head.in_features)
        with torch.no_grad(), torch.autocast(features.device.type, enabled=False):
            likenesses, paths = self._compare(features, memory[:, -size:].reshape(sequences, FRAMES, -1))
        outputs, pasts = super().decide(self.read(likenesses).float(), pasts, every)
        return outputs, torch.cat([pasts.flatten(1), paths.flatten(1)], dim=1)

    def _compare(self, rows: Tensor, paths: Tensor) -> tuple[Tensor, Tensor]:
        """(sequences, steps, exemplars + SUMMARIES): how well each fits beside the best; the new paths."""
        briskness = rows.norm(dim=2, keepdim=True)
        best = []
        for products in ((rows * briskness) @ self.frames.flatten(1)).unbind(1):
            line = functional.pad(paths, (0, 0, 2, 0))  # a path may begin at any step
            paths = torch.maximum(torch.maximum(paths, line[:, 1:-1]), line[:, :-2])
            paths = torch.add(products.reshape(paths.shape), paths, alpha=KEPT_SHARE)
            best.append(paths.amax(1))
        gains = torch.stack(best, dim=1).relu()
        top = gains.amax(2, keepdim=True)
        alike = (SLOPE * (gains / (top + FAINT_GAIN) - 1)).exp()
        usual = alike.mean(2, keepdim=True)
        return 2 * torch.cat([alike - usual, top / 4, briskness, 3 * usual], dim=2), paths
