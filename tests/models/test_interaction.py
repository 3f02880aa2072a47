from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from models.clouds import Clouds, Subject
from models.interaction import (
    FLOW_UNIT_MM,
    PLACE_UNIT_MM,
    InteractionDesign,
    PaperInteractionDesign,
    sinusoids,
)
from models.model_file import Model, load_model, save_model
from models.point_layers import Cbam, PointNet, max_over_members

TUNED = InteractionDesign()
# The published structure, at widths that a test can afford.
PUBLISHED = replace(
    PaperInteractionDesign(),
    neighbours=(6, 4),
    first_widths=(8, 8, 12),
    second_widths=(8, 8, 12),
    spatial_widths=(8, 8, 12),
    temporal_width=12,
    feed_forward_width=8,
)
both_designs = pytest.mark.parametrize("design", [TUNED, PUBLISHED], ids=["tuned", "published"])


def drifting(seed, steps, way=(0.02, 0, 0)):
    rng = np.random.default_rng(seed)
    body = rng.random((600, 3)) * [0.5, 1.7, 0.2]
    return [
        (rng.permutation(body) + np.multiply(way, step - steps / 2)).astype(np.float32)
        for step in range(steps + 1)
    ]


def ready(module):
    """In use, with statistics that are not the identity."""
    for layer in module.modules():
        if isinstance(layer, torch.nn.BatchNorm1d):
            layer.running_mean.normal_(0, 0.1)
            layer.running_var.uniform_(0.05, 0.5)
    return module.eval().requires_grad_(False)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def plain_point_net(net, members):
    """The textbook order: the whole MLP on each member, then the maximum."""
    return torch.cat([net.after(net.each(member[None])) for member in members]).amax(0)


def plain_cbam(cbam, members):
    members = members * torch.sigmoid(cbam.features(members.mean(0)) + cbam.features(members.amax(0)))
    return torch.stack(
        [one * torch.sigmoid(cbam.members(torch.stack([one.mean(), one.max()]))) for one in members]
    )


def plain_block(block, tokens):
    attention = block.self_attn
    queries, keys, values = functional.linear(
        block.norm1(tokens), attention.in_proj_weight, attention.in_proj_bias
    ).chunk(3, dim=1)
    heads = [
        (query @ key.T / query.shape[1] ** 0.5).softmax(1) @ value
        for query, key, value in zip(
            *(one.chunk(attention.num_heads, dim=1) for one in (queries, keys, values)), strict=True
        )
    ]
    tokens = tokens + attention.out_proj(torch.cat(heads, dim=1))
    return tokens + block.linear2(block.linear1(block.norm2(tokens)).relu())


def plain_window(network, local, spatial):
    """From the (24, width) features of a window's frames, with nothing cached."""
    temporal = network.temporal(spatial + sinusoids(*spatial.shape)).relu()
    levels = torch.cat([local, spatial, temporal], dim=1)
    tokens = streams = torch.stack([levels.amax(0), *(segment.amax(0) for segment in levels.split(4))])
    assert len(tokens) == 7
    if network.narrow:
        tokens = network.narrow(tokens) + network.token_codes
    for block in network.blocks:
        tokens = plain_block(block, tokens)
    return network.head(network.read(torch.cat([network.compress(tokens[None])[0], streams[0]])))


def test_the_maximum_and_its_gradient_equal_torchs():
    sets, weights = torch.randn(5, 7, 6, requires_grad=True), torch.randn(5, 6)
    assert torch.equal(max_over_members(sets), sets.amax(1))
    own, plain = (
        torch.autograd.grad((one * weights).sum(), sets)[0] for one in (max_over_members(sets), sets.amax(1))
    )
    assert torch.equal(own, plain)


def test_point_net_and_cbam_equal_plain_ones():
    net, cbam, sets = ready(PointNet(8, (16, 12))), ready(Cbam(8)), torch.randn(4, 6, 8)
    torch.testing.assert_close(net(sets), torch.stack([plain_point_net(net, one) for one in sets]))
    torch.testing.assert_close(cbam(sets), torch.stack([plain_cbam(cbam, one) for one in sets]))


def test_sinusoids_follow_the_formula():
    codes = sinusoids(24, 16)
    assert codes[5, 6] == pytest.approx(np.sin(5 / 10_000 ** (6 / 16)), abs=1e-6)
    assert codes[23, 3] == pytest.approx(np.cos(23 / 10_000 ** (2 / 16)), abs=1e-6)


@both_designs
def test_the_frame_encoder_equals_a_plain_one(design):
    encoder = ready(design.build(3)).frame
    first, second, members, places = encoded = design.encode([Clouds.of([drifting(0, 2)])])
    units_mm = torch.tensor([1000 * design.radii_m[0]] * 4 + [FLOW_UNIT_MM] * 4)[: first.shape[-1]]
    small = torch.stack([plain_point_net(encoder.first, group / units_mm) for group in first[1]])
    small = plain_cbam(encoder.attention, small)
    groups = torch.cat([second[1] / (1000 * design.radii_m[1]), small[members[1] - len(small)]], dim=2)
    large = torch.stack([plain_point_net(encoder.second, one) for one in groups])
    spatial = plain_point_net(encoder.spatial, torch.cat([places[1] / PLACE_UNIT_MM, large], dim=1))
    torch.testing.assert_close(
        [one[1] for one in encoder(*encoded)], [large.amax(0), spatial], atol=1e-4, rtol=1e-4
    )


@both_designs
def test_streaming_equals_a_plain_pass_over_the_whole_window(design):
    network, clouds = ready(design.build(3)), drifting(1, design.ages[0] + 6)
    memory, streamed = network.empty_memory(1), []
    for step in range(len(clouds) - 1):
        logits, _, memory = network(design.encode([Clouds.of([clouds[step : step + 2]])]), memory)
        streamed.append(logits[0, 0])

    window = Clouds.of([clouds[len(clouds) - 2 - age : len(clouds) - age] for age in design.ages])
    whole = plain_window(network, *network.frame(*design.encode([window])))
    torch.testing.assert_close(streamed[-1], whole[:-1], atol=1e-4, rtol=1e-4)

    batch = design.encode([Clouds.of([drifting(2, len(clouds) - 1), clouds])])
    at_once = network(batch, network.empty_memory(2), every=3).logits[1]
    torch.testing.assert_close(at_once, torch.stack(streamed)[2::3], atol=1e-4, rtol=1e-4)
    assert not torch.allclose(streamed[-1], streamed[-10], atol=1e-3)


def test_the_published_design_has_the_published_size():
    design = PaperInteractionDesign()
    with torch.device("meta"):
        network = design.build(26)
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(155e6, rel=0.01)
    assert network.empty_memory(1).shape[2] == 18 * 128
    assert len(design.ages) == 24


@both_designs
def test_it_learns_which_way_a_body_moves(design):
    design = replace(
        design, drawn_points=128, kept_points=32, centroids=(16, 8), spacings=(1, 1), segment_frames=2
    )

    def examples(seeds):
        clouds = Clouds.of([drifting(seed, 4, (0.1 * (-1) ** seed, 0, 0)) for seed in seeds])
        return design.encode([clouds]), torch.tensor(seeds) % 2

    network = design.build(1)
    optimiser = torch.optim.Adam(network.parameters(), 0.002)
    cooling = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 90)  # lets the batch norms settle
    for update in range(90):
        encoded, classes = examples(range(8 * update, 8 * update + 8))
        optimiser.zero_grad()
        functional.cross_entropy(
            network(encoded, network.empty_memory(8), 4).logits[:, 0], classes
        ).backward()
        optimiser.step()
        cooling.step()
    encoded, classes = examples(range(1000, 1020))
    assert torch.equal(network.eval()(encoded, network.empty_memory(20), 4).logits[:, 0].argmax(1), classes)


def test_the_design_and_its_subject_survive_the_model_file(tmp_path):
    design = replace(TUNED, watches="person", spacings=(2, 1))
    save_model(Model(design, design.build(2), ("a", "b"), 15, 0.7), tmp_path / "model.kinesic")
    loaded = load_model(tmp_path / "model.kinesic")
    assert (loaded.design, loaded.design.subject, loaded.architecture) == (
        design,
        Subject.PERSON,
        "interaction",
    )
