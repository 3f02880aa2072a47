"""A model in the form that decides fastest, one step at a time. torch is imported only when it is needed."""

import copy
import logging
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from models.clouds import Clouds, Subject
from models.encodings import Encoding, Exportable
from models.graph import Arrays, Graph, Runner
from models.graph_cache import cache_key, recall, remember
from models.model_file import Model, load_model, locate_model

if TYPE_CHECKING:
    from models.network import Design

RULES = ("labels", "step_hz", "threshold", "extra_steps", "card", "architecture")
RACE_STEPS = 15
RACE_TOLERANCE = 0.01
SAMPLE_POINTS = 1500
SAMPLE_SPREADS_M = ((0.15, 0.4, 0.05), (0.03, 0.03, 0.03))

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LiveModel:
    """It can be pickled. The fields in `RULES` are those of `Model`."""

    subject: Subject
    encode: Callable[[Sequence[Clouds]], Arrays]
    empty_memory: NDArray[Any]
    """(1, ...)"""
    step: Runner
    """(memory, *encoded) -> scores (sequences, labels), seconds since the gesture began, memory."""
    labels: tuple[str, ...]
    step_hz: float
    threshold: float
    extra_steps: tuple[int, ...]
    card: dict[str, Any]
    architecture: str
    device_name: str = "CPU"


def open_live_model(name_or_path: str | Path, device: str | None = None) -> LiveModel:
    """As `live_model(load_model(...))`. A file that has run here as a graph opens without torch."""
    key = cache_key(locate_model(name_or_path).read_bytes(), str(device).encode())
    if cached := recall(key):
        rules, subject, encoding, memory_shape = cached.facts
        rules |= {name: tuple(rules[name]) for name in ("labels", "extra_steps")}
        memory = np.zeros(memory_shape, np.float32)
        return LiveModel(Subject(subject), Encoding(**encoding), memory, cached.graph, **rules)
    live = live_model(load_model(name_or_path), device)
    if isinstance(live.step, Graph):
        facts = _rules(live), live.subject.value, vars(live.encode), live.empty_memory.shape
        remember(key, live.step, facts)
    return live


def live_model(model: Model, device: str | None = None) -> LiveModel:
    """On "cpu" or "cuda". With no device named, a GPU is used only if it proves faster."""
    import torch

    from models.cuda_graphs import CudaGraphs
    from models.export import Eager, Streaming

    design, network = model.design, Streaming(copy.deepcopy(model.network))
    memory = model.network.empty_memory(1).numpy(force=True)
    on_cpu = LiveModel(design.subject, partial(_as_arrays, design), memory, Eager(network), **_rules(model))
    if isinstance(design, Exportable):
        on_cpu = _as_graph(model, replace(on_cpu, encode=design.encoding))

    def on_gpu() -> LiveModel:
        own = copy.deepcopy(network)
        step = (
            CudaGraphs(own, design.encoding.padded) if isinstance(design, Exportable) else Eager(own, "cuda")
        )
        return replace(on_cpu, step=step, device_name="GPU")

    if device is None and torch.cuda.is_available():
        return faster_of(on_cpu, on_gpu)
    return on_gpu() if device == "cuda" else on_cpu


def faster_of(usual: LiveModel, make_rival: Callable[[], LiveModel]) -> LiveModel:
    """By a short race at one person's step. A rival that fails or answers otherwise loses."""
    try:
        rival = make_rival()
        return rival if _step_s(rival) < _step_s(usual) and _agree(rival, usual) else usual
    except RuntimeError:
        _log.info("The GPU could not run the model", exc_info=True)
        return usual


def sample_inputs(model: LiveModel, sequences: int = 1) -> Arrays:
    """What `step` takes, from random clouds of about a body's and a hand's size."""
    rng = np.random.default_rng(sequences)
    spreads_m = SAMPLE_SPREADS_M[: 2 if model.subject is Subject.PERSON_AND_HAND else 1]
    shape = sequences, 2, SAMPLE_POINTS, 3
    parts = [rng.normal(0, spread_m, shape).astype(np.float32) for spread_m in spreads_m]
    encoded = model.encode([Clouds.of([list(sequence) for sequence in part]) for part in parts])
    return [model.empty_memory.repeat(sequences, axis=0), *encoded]


def _rules(model: Model | LiveModel) -> dict[str, Any]:
    return {name: getattr(model, name) for name in RULES}


def _agree(one: LiveModel, other: LiveModel) -> bool:
    """At a second step, so that a graph which replays its first input is found out."""
    memory, *encoded = sample_inputs(one)
    inputs = other.step(memory, *encoded)[-1], *encoded
    pairs = zip(one.step(*inputs), other.step(*inputs), strict=True)
    return all(np.allclose(found, expected, RACE_TOLERANCE, RACE_TOLERANCE) for found, expected in pairs)


def _as_arrays(design: Design, parts: Sequence[Clouds]) -> Arrays:
    return [tensor.numpy() for tensor in design.encode(parts)]


def _as_graph(model: Model, live: LiveModel) -> LiveModel:
    from models.export import Streaming, exported

    weights = (tensor.numpy(force=True).tobytes() for tensor in model.network.state_dict().values())
    key = cache_key(repr(model.design).encode(), *weights)
    if cached := recall(key):
        return replace(live, step=cached.graph)
    network = Streaming(copy.deepcopy(model.network).cpu())
    step = exported(network, sample_inputs(live, 2), sample_inputs(live, 3))
    if isinstance(step, Graph):
        remember(key, step)
    return replace(live, step=step)


def _step_s(model: LiveModel) -> float:
    """The median, since the first steps load libraries."""
    inputs, times_s = sample_inputs(model), []
    for _ in range(RACE_STEPS):
        began_s = time.perf_counter()
        model.step(*inputs)
        times_s.append(time.perf_counter() - began_s)
    return statistics.median(times_s)
