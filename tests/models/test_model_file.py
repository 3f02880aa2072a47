import numpy as np
import pytest
import safetensors.torch
import torch

from models import model_file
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


def test_damage_anywhere_is_refused_or_harmless(saved):
    model, path = saved
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for trial in range(300):
        damaged, at = bytearray(whole), rng.integers(len(whole))
        damaged[at] ^= 1 << rng.integers(8)
        copy = path.with_name(f"{trial}.kinesic")
        copy.write_bytes(damaged[:at] if trial % 5 == 0 else damaged)
        try:
            loaded = load_model(copy)
        except ModelError:
            refused += 1
        else:
            assert described(loaded) == described(model)
            torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())
    assert refused > 290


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
