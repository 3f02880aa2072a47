"""Fits the random forest with scikit-learn, on the windows that the 3D CNN would learn from."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from models.gesture_forest import Forest, ForestDesign
from models.model_file import Model
from recognizer.errors import DataError
from recognizer.parallel import worker_count
from recognizer.training import cluster
from recognizer.training.batches import Batches
from recognizer.training.feeding import feed
from recognizer.training.fitting import Fitted
from recognizer.training.progress import Progress
from recognizer.training.recipe import Recipe
from recognizer.training.tracks import Track
from recognizer.training.validation import DEFAULT_THRESHOLD, validate

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

ROUNDS = 10


def fit_forest(
    training: Sequence[Track],
    held_out: Sequence[Track],
    labels: Sequence[str],
    recipe: Recipe,
    on_progress: Callable[[Progress], None],
    seed: int,
) -> Fitted:
    """The recipe's `updates` are the batches that it is shown, all at once."""
    from sklearn.ensemble import RandomForestClassifier

    design = recipe.design
    assert isinstance(design, ForestDesign)
    if cluster.size() > 1:
        raise DataError("A forest is fitted by one process, on all its cores. Run it without torchrun.")
    network = Forest(design, len(labels))
    batches = Batches(training, labels, recipe, seed)
    count = min(recipe.updates, batches.in_an_epoch * recipe.epochs if recipe.epochs else recipe.updates)
    rows, columns = [], []
    for done, (encoded, targets) in enumerate(feed(batches, range(count), torch.device("cpu")), start=1):
        grids = encoded[0].unflatten(0, (recipe.reels, -1))
        windows, _ = design.lookback.windows(network.empty_memory(recipe.reels), grids, recipe.every)
        certain = ((targets.weights > 0) & ~targets.optional).flatten()
        rows.append(_occupied(windows.flatten(1)[certain].numpy()))
        columns.append([one.flatten()[certain] for one in (targets.classes, targets.elapsed_s)])
        on_progress(Progress("Sampling", done, count))
    samples = sparse.vstack(rows).tocsc().astype(np.float32)
    classes, elapsed_s = (torch.cat(column).numpy() for column in zip(*columns, strict=True))
    weights = np.bincount(classes)[classes] ** -0.5  # or "no gesture" wins nearly every vote

    forest = RandomForestClassifier(
        max_depth=design.depth,
        max_leaf_nodes=design.leaves,
        n_jobs=worker_count(),
        random_state=seed,
        warm_start=True,
    )
    for done in range(1, min(ROUNDS, design.trees) + 1):
        forest.n_estimators = math.ceil(design.trees * done / min(ROUNDS, design.trees))
        forest.fit(samples, classes, weights)
        on_progress(Progress("Growing trees", forest.n_estimators, design.trees))
    copy_trees(forest, network)
    for tree, leaves in enumerate(_leaf_numbers(forest, samples)):
        total_s, gestures = (np.bincount(leaves, one, design.leaves) for one in (elapsed_s, classes > 0))
        network.elapsed_s[tree] = torch.from_numpy(total_s / gestures.clip(1))

    model = Model(design, network.eval(), tuple(labels), recipe.step_hz, DEFAULT_THRESHOLD)
    return Fitted(model, validate(model, held_out) if held_out else None, count)


def copy_trees(forest: RandomForestClassifier, network: Forest) -> None:
    for index, tree in enumerate(estimator.tree_ for estimator in forest.estimators_):
        is_leaf, nodes = tree.children_left < 0, np.arange(tree.node_count)
        children = np.where(is_leaf, nodes, [tree.children_left, tree.children_right]).T
        network.voxel[index, nodes] = torch.tensor(np.where(is_leaf, 0, tree.feature), dtype=torch.int32)
        network.children_of[index, nodes] = torch.tensor(children, dtype=torch.int32)
        network.leaf[index, nodes] = torch.tensor((is_leaf.cumsum() - 1) * is_leaf, dtype=torch.int32)
        network.votes[index, : tree.n_leaves, forest.classes_] = torch.tensor(tree.value[is_leaf, 0]).half()


def _occupied(packed: NDArray[np.uint8]) -> sparse.csr_array[np.bool_]:
    return sparse.csr_array(np.unpackbits(packed, axis=1, bitorder="little").view(np.bool_))


def _leaf_numbers(forest: RandomForestClassifier, samples: object) -> list[NDArray[np.int64]]:
    """For each tree, the leaf that each sample ends in."""
    return [
        ((estimator.tree_.children_left < 0).cumsum() - 1)[nodes]
        for estimator, nodes in zip(forest.estimators_, forest.apply(samples).T, strict=True)
    ]
