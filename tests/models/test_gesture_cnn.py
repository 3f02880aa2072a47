import numpy as np
import pytest
import torch

from models.clouds import Clouds
from models.gesture_cnn import GestureDesign


def random_steps(rng, steps):
    """For each step, a body's cloud and a hand's."""
    return [[rng.normal(0, size, (80, 3)).astype(np.float32) for size in (0.3, 0.05)] for _ in range(steps)]


def decide(design, network, sequences, memory=None):
    parts = [Clouds.of([[step[part] for step in steps] for steps in sequences]) for part in (0, 1)]
    memory = network.empty_memory(len(sequences)) if memory is None else memory
    with torch.no_grad():
        return network(design.encode(parts[: 1 + design.hand]), memory)


DESIGNS = {
    "hand": GestureDesign(),
    "no hand": GestureDesign(hand=False),
    "probes": GestureDesign(probes=True),
    "exemplars": GestureDesign(hand=False, probes=True, exemplars=7),
}


@pytest.fixture(params=DESIGNS)
def design(request):
    return DESIGNS[request.param]


def test_step_by_step_equals_the_whole_sequence_in_a_batch(design):
    rng, network = np.random.default_rng(0), design.build(3).eval()
    steps = random_steps(rng, 71)
    whole = decide(design, network, [random_steps(rng, 71), steps]).logits[1]
    memory = None
    for index in range(70):
        logits, _, memory = decide(design, network, [steps[index : index + 2]], memory)
        torch.testing.assert_close(logits[0, 0], whole[index], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("design", ["hand", "no hand", "probes"], indirect=True)
def test_it_looks_back_four_seconds_and_no_further(design):
    rng, network = np.random.default_rng(1), design.build(3).eval()
    steps = random_steps(rng, 80)
    changed = [*steps[:5], *random_steps(rng, 1), *steps[6:]]
    one, other = (decide(design, network, [sequence]).logits[0] for sequence in (steps, changed))
    differing = (one != other).any(dim=1).nonzero()
    assert differing.min() == 4
    assert 60 <= differing.max() - 4 <= 63


def test_a_step_with_no_point_in_the_roi_gives_scores(design):
    far_away = [[np.full((5, 3), 9, np.float32)] * 2] * 2
    assert decide(design, design.build(3).eval(), [far_away]).logits.isfinite().all()


def test_each_stream_learns_by_itself_and_they_decide_together():
    design, rng = GestureDesign(probes=True, exemplars=7, dropout=0), np.random.default_rng(2)
    network, sequences = design.build(3).eval(), [random_steps(rng, 9)]
    together = decide(design, network, sequences).logits
    network.training = True  # this module alone, so that the normalisations stay as they are
    apart = decide(design, network, sequences).logits
    assert len(apart.unique(dim=0)) == 3
    torch.testing.assert_close(apart.mean(0), together)
