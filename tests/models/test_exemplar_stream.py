import numpy as np
import pytest
import torch

from models.clouds import Clouds
from models.exemplar_stream import FRAMES, ExemplarStream
from models.probes import probe_readings

STROKES = {
    "circle": lambda share: (np.sin(6.3 * share), np.cos(6.3 * share), 0 * share),
    "circle backwards": lambda share: (-np.sin(6.3 * share), np.cos(6.3 * share), 0 * share),
    "out and back": lambda share: (0 * share, 0 * share, -1.5 * np.sin(3.1 * share)),
    "across and back": lambda share: (2 * np.sin(3.1 * share), 0 * share, 0 * share),
}


def readings(name, steps=20, size_m=0.25, place=(0, 0.2, -0.4)):
    """Of a ball that rests, makes a stroke and rests."""
    path = size_m * np.stack(STROKES[name](np.pad(np.linspace(0, 1, steps), 4, "edge")), axis=1) + place
    ball = np.random.default_rng(0).uniform(-0.03, 0.03, (60, 3))
    return torch.from_numpy(probe_readings(Clouds.of([list((path[:, None] + ball).astype(np.float32))])))


@pytest.fixture
def stream():
    stream = ExemplarStream(len(STROKES), 8, 2, 0, 3).eval()
    stream.adopt([readings(name) for name in STROKES])
    return stream


def best_fit(stream, steps):
    likenesses, _ = stream._compare(stream.features(steps)[None], torch.zeros(1, FRAMES, len(STROKES)))
    return list(STROKES)[likenesses[0, -4, : len(STROKES)].argmax()]


@pytest.mark.parametrize("name", STROKES)
@pytest.mark.parametrize("other", [{"steps": 11}, {"steps": 40}, {"size_m": 0.15, "place": (0.1, 0.1, -0.5)}])
def test_a_quicker_slower_or_smaller_stroke_fits_its_own_exemplar_best(stream, name, other):
    assert best_fit(stream, readings(name, **other)) == name


def test_the_stroke_before_is_forgotten(stream):
    assert best_fit(stream, torch.cat([readings("circle"), readings("out and back")])) == "out and back"


def test_examples_that_never_move_give_scores(stream):
    still = readings("circle", size_m=0)
    stream.adopt([still, still[:1], still, still])
    assert stream([readings("circle")], stream.empty_memory(1)).logits.isfinite().all()
