"""`import`, `train` and `evaluate` one after another, as a user would run them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from app.cli.main import app
from models.model_file import load_model
from recognizer.errors import DataError
from recognizer.sessions.importers.ntu import CALIBRATION
from recognizer.sessions.session import find_sessions
from recognizer.training.recipe import RECIPES
from sensors.virtual.acting.routines import demo_piece
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.stage import Stage
from tests.recognizer.training.samples import SMALL


def kinesic(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(autouse=True)
def small_recipes(monkeypatch):
    for arch, recipe in SMALL.items():
        monkeypatch.setitem(RECIPES, arch, recipe)


def test_an_ntu_split_is_trained_on_one_side_and_scored_on_the_other(tmp_path):
    motion, rng = demo_piece(0, "push"), np.random.default_rng(0)
    actors = [Actor(random_figure(rng, motion.height_m), motion, Placement(x, 3)) for x in (-0.4, 0.4)]
    stage = Stage(CALIBRATION, performers=actors)
    for name in ("S001C001P001R001A052", "S001C001P003R001A052", "S018C001P045R001A112"):
        (tmp_path / name).mkdir()
        for number in range(16):
            image = Image.fromarray(stage.frame_at(1 + number / 30).depth_mm[:, ::-1])
            image.save(tmp_path / name / f"MDepth-{number + 1:08}.png", compress_level=0)
    data, model, split = tmp_path / "sessions", tmp_path / "m", ("--split", "ntu60-xsub")
    kinesic("import", "ntu", tmp_path, data)
    kinesic("train", data, "--out", model, "--arch", "interaction-paper", "--updates", 1, *split)
    assert (load_model(model).labels, load_model(model).card["people"]) == (("push",), ["1"])
    for options in ([], ["--whole-clips"]):
        report = json.loads(kinesic("evaluate", data, "--model", model, "--json", *split, *options).stdout)
        assert (report["sessions"], report["clip_accuracy"]) == (1, 1)


def test_exported_clouds_come_back_as_a_session(sessions, tmp_path):
    (tmp_path / "wave" / "one").mkdir(parents=True)
    for frame in (0, 1):
        kinesic("export", sessions[0].path, tmp_path / "wave" / "one" / f"{frame}.ply", "--frame", frame)
    kinesic("import", "clouds", tmp_path, tmp_path / "out", "--fps", 4)
    (session,) = find_sessions([tmp_path / "out"])
    assert (session.spans[0].label, session.spans[0].end_s) == ("wave", 0.5)
    before, after = (next(take.frames()).cloud() for take in (sessions[0], session))
    np.testing.assert_allclose(after.mean(0), before.mean(0), atol=0.02)


def test_folds_are_reported_and_only_the_model_is_left(sessions, tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "forest", replace(SMALL["forest"], updates=3))
    arguments = sessions[0].path.parent, "--out", tmp_path / "m", "--arch", "forest", "--people", "1,2"
    said = kinesic("train", *arguments, "--folds", 2, "--no-jitter").stderr
    assert "Fold 2, on person 2: clip accuracy" in said
    assert "Mean: clip accuracy" in said
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    with pytest.raises(DataError, match="already exists"):
        kinesic("train", *arguments)
    with pytest.raises(DataError, match="Leave out --whole-clips"):
        kinesic("evaluate", sessions[0].path, "--model", tmp_path / "m", "--whole-clips")


def test_an_unknown_architecture_lists_the_known_ones(sessions, tmp_path):
    with pytest.raises(DataError, match="Choose among: gesture, gesture-paper, gesture-lstm, forest"):
        kinesic("train", sessions[0].path, "--out", tmp_path / "m", "--arch", "lstm")
    assert not list(tmp_path.iterdir())
