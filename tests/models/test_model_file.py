import json

import pytest
import safetensors.torch
import torch

from models import limits, model_file
from models.architectures import ARCHITECTURES
from models.errors import ModelError
from models.gesture_cnn import GestureDesign
from models.model_file import SHIPPED, Model, load_model, save_model, shipped_models

TINY = GestureDesign(hand=False, patch_width=2, block_width=2, frame_width=2, time_width=4, time_layers=1)


@pytest.fixture
def saved(tmp_path):
    model = Model(TINY, TINY.build(2), ("お辞儀", "<b>x"), 15.0, 0.8, {"people": ["1"]})
    save_model(model, tmp_path / "手 振り.kinesic")
    return model, tmp_path / "手 振り.kinesic"


def described(model):
    return model.design, model.labels, model.step_hz, model.threshold, model.card


def test_a_model_comes_back_whole(saved):
    model, path = saved
    loaded = load_model(path)
    assert described(loaded) == described(model)
    torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())
    assert list(path.parent.iterdir()) == [path]


def redescribe(path, **changes):
    """Not damage, which the checksum would show, but a whole file that asks for something else."""
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata()
    weights = safetensors.torch.load(path.read_bytes())
    description = json.dumps(json.loads(metadata["description"]) | changes)
    metadata |= {"description": description, "crc32": model_file._checksum(description, weights)}
    safetensors.torch.save_file(weights, path, metadata)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": list(map(str, range(1001)))}, "limits: a model may have 1000 gestures"),
        ({"step_hz": 1e6}, "limits: step_hz may be 1 to 60"),
        ({"design": vars(TINY) | {"time_layers": 10**9}}, "limits: time_layers may be 1 to 10"),
        ({"design": vars(TINY) | {"novel": 1}}, "another version"),
        ({"architecture": "novel"}, "needs the network 'novel'"),
        *((bad, "does not fit") for bad in ({"threshold": 1}, {"labels": ["a", "a"]}, {"extra_steps": [1]})),
    ],
)
def test_a_description_that_cannot_be_used_is_refused(saved, changes, message):
    redescribe(saved[1], **changes)
    with pytest.raises(ModelError, match=message):
        load_model(saved[1])


def test_a_design_far_larger_than_its_weights_is_not_built(saved):
    redescribe(saved[1], design=vars(TINY) | {"time_width": 5000})  # 300 MB
    with pytest.raises(ModelError) as refusal:
        load_model(saved[1])
    assert "larger than its weights" in str(refusal.value.__cause__)


def test_a_weights_type_is_not_converted_though_the_checksum_cannot_see_it(saved):
    saved[1].write_bytes(saved[1].read_bytes().replace(b'"F32"', b'"I32"', 1))
    with pytest.raises(ModelError, match="damaged"):
        load_model(saved[1])


@pytest.mark.parametrize("kind", [kind for name, kind in ARCHITECTURES.items() if name != "taught"])
def test_each_architecture_is_within_the_limits(kind):
    assert not list(limits.excesses(120, 15, json.loads(json.dumps(vars(kind())))))


def test_too_large_a_file_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(ModelError, match="too large"):
        load_model(saved[1])


@pytest.mark.parametrize("content", [b"", b"hello\n", safetensors.torch.save({"weight": torch.zeros(1)})])
def test_another_kind_of_file_is_named_as_such(tmp_path, content):
    (tmp_path / "x.kinesic").write_bytes(content)
    with pytest.raises(ModelError, match="is not a Kinesic model"):
        load_model(tmp_path / "x.kinesic")


def test_a_newer_format_asks_for_an_upgrade(saved, monkeypatch):
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(ModelError, match="newer Kinesic"):
        load_model(saved[1])


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(ModelError, match=r"no model gesture\b.*gestures"):
        load_model("gesture")


def test_shipped_models_load_have_cards_and_total_under_20_mb():
    assert "gestures" in shipped_models()
    for name in shipped_models():
        card = (SHIPPED / f"{name}.md").read_text("utf-8")
        assert all(label in card for label in load_model(name).labels)
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 20e6
