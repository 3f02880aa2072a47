import pytest
import torch
from safetensors.torch import save_file

from models.errors import ModelError
from models.people_net import PeopleNet, load_people_net, save_people_net
from models.relief import BODY


def test_the_loaded_network_answers_like_the_saved_one(tmp_path):
    torch.manual_seed(0)
    net = PeopleNet()
    inputs = torch.rand(3, BODY.rows, BODY.columns) - 0.5, torch.tensor([[0, -0.3, 2.0]] * 3)
    for _ in range(20):  # gives the normalisation something to fold
        net.examiner(*inputs)
    save_people_net(net, tmp_path / "net.safetensors", {})
    loaded = load_people_net(tmp_path / "net.safetensors")
    for found, expected in zip(loaded.examiner(*inputs), net.eval().examiner(*inputs), strict=True):
        torch.testing.assert_close(found, expected, atol=0.005, rtol=0.01)


def test_a_missing_cut_or_newer_file_is_explained(tmp_path):
    save_people_net(PeopleNet(), tmp_path / "cut", {})
    (tmp_path / "cut").write_bytes((tmp_path / "cut").read_bytes()[:-100])
    save_file({}, tmp_path / "newer", {"format": "kinesic-people/2"})
    for name, message in (("missing", "missing or damaged"), ("cut", "damaged"), ("newer", "this version")):
        with pytest.raises(ModelError, match=message):
            load_people_net(tmp_path / name)
