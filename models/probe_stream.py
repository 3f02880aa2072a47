"""A stream of the gesture network that reads the body's distance from the probes."""

from torch import Tensor, nn

from models.causal import CausalNetwork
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
