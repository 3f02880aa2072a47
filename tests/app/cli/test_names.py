"""Awkward names and paths, through one command after another."""

import itertools
import json

from models.gesture_cnn import GestureDesign
from models.model_file import Model, save_model
from recognizer.sessions.labels import labels_path, read_labels
from recognizer.stream.events import Trigger

NAMES = ("../x", "<b>x", "=1+1")


def test_names_stay_text_and_never_reach_a_path(kinesic, session, tmp_path, monkeypatch):
    def each_in_turn(trigger, _scores, _threshold):
        trigger.turns = getattr(trigger, "turns", None) or itertools.count(1)
        index, rest = divmod(next(trigger.turns), 10)
        return None if rest else index % len(NAMES)

    monkeypatch.setattr(Trigger, "update", each_in_turn)
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    before, folder = set(tmp_path.iterdir()), tmp_path / "録画 [1]"
    folder.mkdir()
    take, model, page = (folder / name for name in ("テイク 1.mkv", "私の model.kinesic", "報告 1.html"))
    design = GestureDesign(False, 8, 8, 8, 8, time_layers=1)
    save_model(Model(design, design.build(len(NAMES)), NAMES, 15, 0.5), model)

    assert kinesic("record", session, take).code == 0
    events = kinesic("recognize", take, "--model", model, "--json").out.splitlines()
    assert {json.loads(event)["label"] for event in events} == set(NAMES)

    assert kinesic("label", take, "--model", model, "--person", "@<i>私").code == 0
    spans = read_labels(labels_path(take))
    assert {(span.label, span.person) for span in spans} == {(name, "@<i>私") for name in NAMES}
    assert ",'=1+1,'@<i>私\n" in labels_path(take).read_text("utf-8-sig")

    assert kinesic("evaluate", folder, "--model", model, "--people", "@<i>私", "--report", page).code == 0
    assert "&lt;b&gt;x" in page.read_text("utf-8")
    assert "<b>x" not in page.read_text("utf-8")
    assert set(tmp_path.iterdir()) == {*before, folder}
    assert set(folder.iterdir()) == {take, labels_path(take), model, page}
