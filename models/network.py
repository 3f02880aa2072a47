"""What the pipeline and the trainer need from a network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from models.clouds import Clouds, Subject


class Decision(NamedTuple):
    logits: Tensor
    """(sequences, steps, 1 + labels): "no gesture" first."""
    elapsed_s: Tensor
    """(sequences, steps): how long ago the gesture began."""
    memory: Tensor
    """(sequences, ...): the lookback window, to be passed in with the steps that follow."""


class Network(nn.Module, ABC):
    """Encodes each step once, then decides from a lookback window of such features.

    A sequence gives the same scores whether it is passed whole, as in training, or step by step.
    """

    @abstractmethod
    def empty_memory(self, sequences: int) -> Tensor:
        """The lookback window of people who have just appeared."""

    @abstractmethod
    def features(self, *encoded: Tensor) -> Tensor:
        """(sequences * steps, ...) from what `Design.encode` gave."""

    @abstractmethod
    def decide(self, features: Tensor, memory: Tensor, every: int) -> tuple[Tensor, Tensor]:
        """Outputs (sequences, steps / every, 2 + labels) for the last of `every` steps, and new memory."""

    def forward(self, encoded: list[Tensor], memory: Tensor, every: int = 1) -> Decision:
        features = self.features(*encoded).unflatten(0, (len(memory), -1))
        outputs, memory = self.decide(features, memory, every)
        outputs = outputs.float()
        return Decision(outputs[..., :-1], outputs[..., -1], memory)


class Design(Protocol):
    """An architecture's sizes and input encoding: a frozen dataclass, stored in the model file."""

    @property
    def subject(self) -> Subject: ...

    def encode(self, parts: Sequence[Clouds]) -> list[Tensor]:
        """The network's input, from the subject's clouds."""

    def build(self, labels: int) -> Network: ...


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
