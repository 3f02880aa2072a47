import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier

from models.clouds import Clouds
from models.gesture_forest import SHARPNESS, ForestDesign
from models.gesture_lstm import LstmDesign
from models.gesture_paper import PaperDesign
from models.lookback import Lookback, Unpack, packed_grids
from models.voxels import BODY_ROI, dense_grids
from recognizer.training.forest import copy_trees


def random_clouds(sequences, steps):
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (sequences, steps + 1, 300, 3))
    return Clouds.of(points.astype(np.float32))


def test_packing_loses_nothing():
    clouds = random_clouds(2, 3)
    unpacked = Unpack(48)(packed_grids(clouds, 48)).unflatten(0, (2, 3))
    np.testing.assert_array_equal(unpacked, dense_grids(clouds, BODY_ROI))


def test_a_window_ends_at_its_step_and_reaches_back_into_memory():
    memory, steps = torch.arange(-4, 6).view(1, 10, 1).split([4, 6], dim=1)
    windows, memory = Lookback(3, 2).windows(memory, steps, every=3)
    assert windows[..., 0].tolist() == [[-2, 0, 2], [1, 3, 5]]
    assert memory.flatten().tolist() == [2, 3, 4, 5]


def test_the_published_layers():
    layers = list(PaperDesign().build(9).modules())
    convolutions = [layer for layer in layers if isinstance(layer, torch.nn.Conv3d)]
    assert [(one.kernel_size[0], one.stride[0]) for one in convolutions] == [(5, 2), (5, 2), (3, 2), (2, 2)]
    assert [layer.p for layer in layers if isinstance(layer, torch.nn.Dropout)] == [0.3, 0.3]


@pytest.mark.parametrize("design", [PaperDesign(3, 2, 2), LstmDesign(3, 2, 2, 8)])
@torch.no_grad()
def test_step_by_step_equals_the_whole_sequence(design):
    torch.manual_seed(0)
    network = design.build(2).eval()
    (grids,) = design.encode([random_clouds(2, 6)])
    whole, memory = network([grids], network.empty_memory(2)).logits, network.empty_memory(2)
    assert whole.std(dim=1).min() > 1e-5
    for step in range(6):
        logits, _, memory = network([grids[step::6]], memory)
        torch.testing.assert_close(logits[:, 0], whole[:, step])
    torch.testing.assert_close(network([grids], network.empty_memory(2), 3).logits, whole[:, 2::3])


def test_the_forest_of_tensors_votes_as_scikit_learn_does():
    design, clouds = ForestDesign(grids=1, trees=5, leaves=16, depth=9), random_clouds(120, 1)
    samples = dense_grids(clouds, BODY_ROI._replace(voxels=24)).reshape(120, -1)
    classes = np.random.default_rng(0).choice([0, 1, 3], 80)  # class 2 has no example
    forest = RandomForestClassifier(5, max_leaf_nodes=16, max_depth=9, random_state=0).fit(
        samples[:80], classes
    )
    network = design.build(3)
    copy_trees(forest, network)
    votes = (network(design.encode([clouds]), network.empty_memory(120)).logits[:, 0] / SHARPNESS).exp()
    np.testing.assert_allclose(votes[:, [0, 1, 3]], forest.predict_proba(samples), atol=0.001)
    assert votes[:, 2].max() < 0.001
