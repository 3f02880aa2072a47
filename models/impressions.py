"""What a trained network makes of each step, short of naming it: activations that suit new gestures too."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.gesture_cnn import GestureCnn
from models.interaction import InteractionTransformer
from models.network import Network
from models.probes import Singles
from models.reach import energies

EARLY_LAYERS = 3
"""Of the gesture network's temporal ones. They look back a second, and care little for its labels."""
HOLD_S = 2.0
"""A step's weight fades this slowly after a movement, so that a pose which is then held counts too."""

_ONE_AT_A_TIME = threading.Lock()
"""Two pipelines may share a network, and a hook would hear the other's step too."""


class Listener:
    """Runs a network, and overhears its inner layers."""

    def __init__(self, network: Network) -> None:
        self._network = network
        core = next(one for one in network.modules() if isinstance(one, GestureCnn | InteractionTransformer))
        self._hand = core.hand if isinstance(core, GestureCnn) else None
        self._inner: list[nn.Module] = (
            [core.layers[:EARLY_LAYERS][-1], core.layers[-1]] if isinstance(core, GestureCnn) else [core.read]
        )
        width = core.head.in_features
        self.widths = [width * len(self._inner), *([width] if self._hand else [])]
        """Of an impression's parts: the body's, then the fingers' if the network sees them."""

    def features(self, encoded: Sequence[Tensor]) -> Tensor:
        """The network's own, then the fingers' part of the impression."""
        if not self._hand:
            return self._network.features(*encoded)
        with _overheard([self._hand]) as heard:
            features = self._network.features(*encoded)
        return torch.cat([features, functional.gelu(heard[0])], dim=1)

    def decide(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The network's outputs and memory, and between them (sequences, steps, width) impressions."""
        own = features.shape[2] - sum(self.widths[1:])
        with _overheard(self._inner) as heard:
            outputs, memory = self._network.decide(features[..., :own], memory, 1)
        body = [functional.layer_norm(one, one.shape[-1:]).view(*features.shape[:2], -1) for one in heard]
        return outputs, torch.cat([*body, features[..., own:]], dim=2), memory


def as_rows(
    impressions: Singles, usual: Singles, movement: Singles, held: Singles, step_hz: float
) -> Singles:
    """For warping: the way in which each impression departs from the usual, at the step's weight.

    `usual` is (2, width), a mean and a spread. `held` is (1,), the last weight, and is moved on in place.
    """
    departures = (impressions - usual[0]) / usual[1]
    weights = _fading(energies(movement), held, math.exp(-1 / (HOLD_S * step_hz)))
    return np.asarray(departures * np.sqrt(weights / (energies(departures) + np.float32(1e-9)))[..., None])


@contextmanager
def _overheard(modules: Sequence[nn.Module]) -> Iterator[list[Tensor]]:
    heard: list[Tensor] = []

    def hear(_module: nn.Module, _inputs: object, outputs: Tensor | tuple[Tensor, ...]) -> None:
        heard.append(outputs[0] if isinstance(outputs, tuple) else outputs)

    with _ONE_AT_A_TIME, ExitStack() as hooks:
        for module in modules:
            hooks.enter_context(module.register_forward_hook(hear))
        yield heard


@numba.njit(cache=True, nogil=True)
def _fading(weights: Singles, held: Singles, kept_share: float) -> Singles:
    faded = np.empty_like(weights)
    for step in range(len(weights)):
        faded[step] = held[0] = max(weights[step], held[0] * kept_share)
    return faded
