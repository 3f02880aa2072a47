from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from models.model_file import load_model
from recognizer.evaluation.scoring import match_events, score_events
from recognizer.recipes import fingers, japanese, japanese_exam
from recognizer.sessions.labels import Span
from recognizer.stream.pipeline import Pipeline, run
from sensors.virtual.acting.scripts import JAPANESE
from sensors.virtual.scenes import open_scene


def test_a_still_is_centred_on_the_knuckles_with_the_forearm_behind_the_hands_way():
    stills = [still for seed in range(3) for still in fingers.stills_of_body(seed)]
    assert len(stills) > 100
    assert np.median([np.linalg.norm(points, axis=1).min() for points, _, _ in stills]) < 0.02
    wrists_m = [np.linalg.norm(points + 0.09 * ways[1], axis=1).min() for points, _, ways in stills]
    assert np.median(wrists_m) < 0.035


def test_the_recipe_starts_from_the_finger_weights_and_writes_a_model(tmp_path, monkeypatch):
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    for name, value in {"FINGER_BODIES": 1, "FINGER_UPDATES": 30, "TAKES": 1, "UPDATES": 1}.items():
        monkeypatch.setattr(japanese, name, value)
    monkeypatch.setattr(japanese, "JAPANESE", ("peace",))
    monkeypatch.setattr(japanese, "DRILL_SHARE", 1.0)
    japanese.japanese(tmp_path / "tiny.kinesic", tmp_path / "work")
    model = load_model(tmp_path / "tiny.kinesic")
    assert model.card["notice"] == japanese.NOTICE
    started = load_file(next((tmp_path / "work").glob("fingers*")))["hand.widen.weight"]
    assert torch.allclose(model.network.hand.widen.weight, started, atol=0.005)


def test_the_exam_prints_its_tables(monkeypatch, capsys):
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    monkeypatch.setattr(japanese_exam, "TAKE_S", 4)
    monkeypatch.setattr(japanese_exam, "DISTANCES_M", {japanese_exam.NARROW: (1.5,)})
    japanese_exam.japanese_exam(size=0.01)
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("NFOV_UNBINNED, 1.5 m", "no_thank_you", "everyday behaviour"))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_shipped_model_follows_its_scene(seed):
    model, scene = load_model("japanese"), open_scene("japanese", seed=seed, fps=15)
    assert model.labels == JAPANESE
    assert model.card["notice"] == japanese.NOTICE
    steps = run(Pipeline(model), islice(scene.frames(), 15 * 40))
    events = [event for step in steps for event in step.events]
    acts = [act for act in scene.acts if act.start_s < 40]
    spans = [Span(start_s, end_s, label if end_s < 39.5 else "ignore", "") for start_s, end_s, label in acts]
    assert len(spans) >= len(JAPANESE)
    assert score_events([match_events(events, spans, model.labels, 40)]).f1 >= 0.88
