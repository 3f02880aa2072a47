"""The people finder's two networks, ready to run. After the first use, torch is not imported."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.errors import ModelError
from models.graph import Arrays, Graph, Runner
from models.graph_cache import cache_key, recall, remember
from models.relief import BODY, GLANCE, REACH_M


class PeopleGraphs(NamedTuple):
    """Each takes and gives what its namesake in `people_net` does."""

    scout: Runner
    examiner: Runner


def open_people_graphs(path: Path) -> PeopleGraphs:
    try:
        weights = path.read_bytes()
    except OSError as error:
        raise ModelError(f"The people finder {path} is missing. Install Kinesic again.") from error
    return PeopleGraphs(
        *(_runner(path, name, cache_key(weights, name.encode())) for name in PeopleGraphs._fields)
    )


def _runner(path: Path, name: str, key: str) -> Runner:
    if cached := recall(key):
        return cached.graph
    from models.export import exported
    from models.people_net import load_people_net

    runner = exported(getattr(load_people_net(path), name), _sample(name, 2), _sample(name, 3))
    if isinstance(runner, Graph):
        remember(key, runner)
    return runner


def _sample(name: str, count: int) -> Arrays:
    grid = GLANCE if name == "scout" else BODY
    relief = np.random.default_rng(0).uniform(-REACH_M, REACH_M, (count, grid.rows, grid.columns))
    inputs = [relief] if name == "scout" else [relief, np.tile([0, -0.3, 2], (count, 1))]
    return [array.astype(np.float32) for array in inputs]
