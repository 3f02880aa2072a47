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
    bodies = np.load(PERFORMANCE).astype(np.float32) / 1000
    parts = [Clouds.of([list(bodies)])]
    if model.design.subject is Subject.PERSON_AND_HAND:
        parts.append(Clouds.of([[body - body[body[:, 2].argmin()] for body in bodies]]))
    with torch.inference_mode():
        decision = model.network(model.design.encode(parts), model.network.empty_memory(1))
    return decision.logits[0].softmax(-1).numpy()
