"""The fixtures' folder, and what a model says about one stored performance."""

from pathlib import Path

import numpy as np
import torch

from models.clouds import Clouds, Subject

FILES = Path(__file__).with_name("files")
PERFORMANCE = FILES / "wave.npy"
"""(steps, points, 3) millimetres in the body frame, at 15 steps a second."""


def answers(model):
    """(steps, 1 + labels) scores. They depend on the input encoding and the network, and on no finder."""
    parts = [Clouds.of([part]) for part in _parts(model.design.subject)]
    with torch.inference_mode():
        decision = model.network(model.design.encode(parts), model.network.empty_memory(1))
    return decision.logits[0].softmax(-1).numpy()


def live_answers(model):
    """(steps, labels) scores of a LiveModel, step by step."""
    parts, memory, scores = _parts(model.subject), model.empty_memory, []
    for step in range(len(parts[0]) - 1):
        now, _, memory = model.step(memory, *model.encode([Clouds.of([p[step : step + 2]]) for p in parts]))
        scores.append(now[0])
    return np.array(scores)


def _parts(subject):
    bodies = list(np.load(PERFORMANCE).astype(np.float32) / 1000)
    hands = [body - body[body[:, 2].argmin()] for body in bodies]
    return [bodies, hands] if subject is Subject.PERSON_AND_HAND else [bodies]
