import os
import pickle
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

from models import graph_cache
from models.clouds import Clouds
from models.errors import ModelError
from models.export import Eager, Streaming, exported
from models.gesture_cnn import GestureDesign
from models.graph import Graph
from models.live import faster_of, live_model, open_live_model, sample_inputs
from models.model_file import Model, load_model, save_model, shipped_models

SMALL = GestureDesign(False, 8, 8, 8, 8, 2)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(graph_cache, "folder", lambda: tmp_path / "graphs")
    return tmp_path / "graphs"


def small_model(seed, design=SMALL):
    torch.manual_seed(seed)
    return Model(design, design.build(2).eval(), ("a", "b"), 15, 0.5)


def model_named(name):
    all_streams = replace(SMALL, hand=True, probes=True, exemplars=5)
    return small_model(0, all_streams) if name == "all streams" else load_model(name)


def random_parts(model, counts, rng):
    """One step of bodies with these numbers of points."""
    return [
        Clouds.of([list(rng.normal(0, size_m, (2, count, 3)).astype(np.float32)) for count in counts])
        for size_m in (0.3, 0.04)[: 1 + getattr(model.design, "hand", False)]
    ]


def scores(live):
    return live.step(*sample_inputs(live))[0]


@pytest.mark.parametrize("name", [*shipped_models(), "all streams"])
def test_a_graph_gives_torchs_scores_for_any_crowd_and_any_cloud(name):
    model = model_named(name)
    live, rng = live_model(model, "cpu"), np.random.default_rng(0)
    assert isinstance(live.step, Graph)
    for counts in ([400], [0], [300, 0, 1], [100] * 11):
        memory, expected_memory = (
            live.empty_memory.repeat(len(counts), 0),
            model.network.empty_memory(len(counts)),
        )
        for _ in range(3):
            parts = random_parts(model, counts, rng)
            found, elapsed_s, memory = live.step(memory, *live.encode(parts))
            with torch.no_grad():
                logits, expected_s, expected_memory = model.network(
                    model.design.encode(parts), expected_memory
                )
            assert found == pytest.approx(logits[:, 0].softmax(-1)[:, 1:].numpy(), abs=1e-3)
            assert elapsed_s == pytest.approx(expected_s[:, 0].numpy(), abs=1e-3)


def test_a_second_start_needs_no_torch_says_nothing_and_leaves_no_identifier(tmp_path):
    program = (
        "import sys, models.live, recognizer.stream.pipeline as p;"
        "p.Pipeline(models.live.open_live_model('gestures')); print('torch' in sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    environment |= {"HOME": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    for _ in range(2):
        done = subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True
        )
        assert done.stderr == ""
    assert done.stdout == "False\n"
    assert {path.name for path in tmp_path.iterdir()} <= {"numba"}


def test_a_cached_model_says_of_itself_what_its_file_does(tmp_path, own_cache):
    model = replace(small_model(4), card={"people": ["Zoë"]}, extra_steps=(0, 2))
    save_model(model, tmp_path / "own.kinesic")
    for live in [open_live_model(tmp_path / "own.kinesic") for _ in range(2)]:
        for name in ("labels", "step_hz", "threshold", "extra_steps", "card", "architecture"):
            assert getattr(live, name) == getattr(model, name)
        assert live.subject is model.design.subject


def test_a_replaced_or_damaged_model_file_is_never_served_from_the_cache(tmp_path, own_cache):
    path = tmp_path / "own.kinesic"
    for seed in (0, 1, 1):
        save_model(small_model(seed), path)
        assert np.array_equal(scores(open_live_model(path)), scores(live_model(small_model(seed))))
    assert not np.allclose(scores(open_live_model(path)), scores(live_model(small_model(0))))
    path.write_bytes(path.read_bytes()[:-4] + b"oops")
    with pytest.raises(ModelError, match="damaged"):
        open_live_model(path)


def test_a_damaged_or_unwritable_cache_changes_nothing(own_cache):
    expected = scores(live_model(small_model(2)))
    (entry,) = own_cache.iterdir()
    whole = entry.read_bytes()
    for damaged in (whole[:-40], whole[:900] + bytes(99) + whole[999:]):
        entry.write_bytes(damaged)
        assert graph_cache.recall(entry.name) is None
    entry.unlink()
    own_cache.rmdir()
    own_cache.touch()
    assert np.array_equal(scores(live_model(small_model(2))), expected)


def test_the_cache_drops_what_was_used_longest_ago(own_cache, monkeypatch):
    graph = live_model(small_model(3)).step
    (first,) = own_cache.iterdir()
    os.utime(first, (0, 0))
    monkeypatch.setattr(graph_cache, "MAX_BYTES", 2.5 * first.stat().st_size)
    for key in "ab":
        graph_cache.remember(key, graph)
    assert sorted(path.name for path in own_cache.iterdir()) == ["a", "b"]


def test_a_live_model_travels_to_another_process():
    live = open_live_model("interactions")
    assert np.array_equal(scores(pickle.loads(pickle.dumps(live))), scores(live))


def test_a_network_whose_trace_would_be_wrong_stays_in_torch():
    class Counting(torch.nn.Module):
        def forward(self, rows):
            return (rows * len(rows),)

    runner = exported(Counting(), [np.ones(2, np.float32)], [np.ones(3, np.float32)])
    assert isinstance(runner, Eager)
    assert runner(np.ones(4, np.float32))[0].tolist() == [4] * 4


def test_a_rival_device_is_taken_only_if_it_works_agrees_and_is_faster():
    def fail(*_):
        raise RuntimeError("no kernel image is available")

    quick = open_live_model("gestures")
    slow = replace(quick, step=lambda *inputs: time.sleep(0.03) or quick.step(*inputs))
    first_answer = quick.step(*sample_inputs(quick))
    assert faster_of(slow, lambda: quick) is faster_of(quick, lambda: slow) is quick
    assert faster_of(slow, fail) is faster_of(slow, lambda: replace(quick, step=fail)) is slow
    assert faster_of(slow, lambda: replace(quick, step=lambda *_: first_answer)) is slow


@pytest.mark.parametrize("name", [*shipped_models(), "all streams"])
def test_padding_for_a_gpus_graphs_changes_no_answer_and_leaves_few_sizes(name):
    model, rng, sizes = model_named(name), np.random.default_rng(0), set()
    encoding, step = model.design.encoding, Eager(Streaming(model.network))
    memory = model.network.empty_memory(2).numpy()
    for counts in ([0, 0], [60, 0], [1, 90], [900, 800]):
        parts = random_parts(model, counts, rng)
        padded = encoding.padded(encoding(parts))
        for found, expected in zip(step(memory, *padded), step(memory, *encoding(parts)), strict=True):
            assert found == pytest.approx(expected, abs=1e-4)
        sizes.add(tuple(array.shape for array in padded))
    assert len(sizes) <= 2
