"""Trains the hand finder of `recognizer.stream.hand` on rendered bodies: python -m recognizer.recipes.hand"""

import argparse
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from torch import nn
from torch.nn import functional

from recognizer.parallel import map_on_all_cores
from recognizer.recipes.staging.settings import Setting, random_setting
from recognizer.stream.anchor import POINT_PITCH_M, Anchor
from recognizer.stream.hand import FEATURES, VOTE_M, WEIGHTS, Singles, describe_cells
from sensors.virtual.acting.rig import HANDS, LEFT, RIGHT, Body
from sensors.virtual.acting.routines import mixed_routine
from sensors.virtual.acting.timeline import Timeline
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Held, random_figure
from sensors.virtual.motion import Motion
from sensors.virtual.stage import Stage

STILLS_PER_BODY = 24
BODIES_PER_JOB = 50
ON_HAND_M = 0.1
OTHER_CELLS_KEPT = 0.25
WIDTHS = (40, 24)
BATCH = 1024
HELD: tuple[Held | None, ...] = ("phone", "cup", *[None] * 18)


def views(
    motion: Motion, setting: Setting, times_s: Singles, rng: np.random.Generator
) -> Iterator[tuple[Singles, Singles]]:
    """At each time, a random body's cloud and its true knuckles (2, 3), both in the body frame."""
    figure = random_figure(rng, motion.height_m, HELD[rng.integers(len(HELD))])
    actors = [Actor(figure, motion, setting.placement)]
    stage = Stage(setting.lens, setting.camera, None, actors, setting.noise, seed=figure.seed)
    levelling, placing = setting.camera.matrix()[:3, :3], setting.placement.matrix()
    pitch = POINT_PITCH_M * setting.lens.fx / setting.distance_m
    sizes = (setting.lens.height, setting.lens.width)
    rows, columns = np.ix_(*(np.arange(0, size - 0.5, pitch).astype(int) for size in sizes))
    rays = setting.lens.rays[:, rows, columns]
    anchor, before_s = Anchor(), -math.inf
    for time_s in times_s.tolist():
        depth_m = stage.frame_at(time_s).depth_mm[rows, columns] / 1000
        cloud = np.stack([*(rays * depth_m), depth_m], axis=-1)[depth_m > 0] @ levelling
        if len(cloud) > 100:
            body = anchor.follow([cloud.astype(np.float32)], time_s - before_s)
            hands = motion.pose_at(time_s).joints[HANDS] @ placing[:3, :3].T + placing[:3, 3]
            hands[:, 1] += setting.height_m
            before_s = time_s
            yield body, np.asarray((hands - anchor.position) @ anchor.turn, np.float32)


def any_arms(rng: np.random.Generator, seated: bool) -> Motion:
    """Hands anywhere in reach and in any shape, often near the head or each other."""
    line = Timeline(rng, seated=seated)
    for _ in range(STILLS_PER_BODY):
        line.choose_rest()
        line.arms[:] = line.rest
        for side in (LEFT, RIGHT) if line.chance(0.45) else (rng.integers(2),):
            near, far = ([-0.1, -0.2, 0.05], [0.25, 0.5, 0.35]), ([-0.3, -0.5, -0.05], [0.8, 0.7, 0.7])
            place = rng.uniform(*(near if line.chance(0.4) else far))
            angles = rng.uniform([-10, -90, -70, -25], [70, 90, 60, 25])
            line.arms[side] = [*place, *angles, *(rng.uniform(-0.6, 1.6) + rng.normal(0, 0.5, 5))]
        if line.chance(0.1):
            line.arms[1 - side] = line.arms[side]
        line.body[[Body.BEND, Body.LEAN, Body.TWIST, Body.NOD]] = rng.normal([3, 0, 0, 3], [8, 4, 10, 10])
        line.advance(1)
    return line.motion()


def _disturbed(body: Singles, hands: Singles, rng: np.random.Generator) -> tuple[Singles, Singles]:
    """As a real finder and a lagging anchor leave it: shifted, cut off below, with scraps of furniture."""
    if rng.random() < 0.25:
        body = body[body[:, 1] < rng.uniform(0.5, 1.1)]
    if rng.random() < 0.25:
        extent = rng.uniform([0.03, 0.0, 0.0], [0.4, 0.1, 0.2])
        corner = rng.uniform([-0.5, 0.55, -0.5], [0.5, 1.0, 0.3])
        body = np.concatenate([body, corner + extent * rng.uniform(-1, 1, (int(400 * extent[0]), 3))])
    if rng.random() < 0.35:  # structured light fattens every outline
        fat_m = rng.uniform(0.005, 0.022)
        body = np.concatenate([body + fat_m * np.array([x, y, 0]) for x, y in ((1, 0), (-1, 0), (0, -0.7))])
    mirror, size = np.array([rng.choice([-1, 1]), 1, 1]), np.exp(rng.normal(0, 0.05, 3))
    shift_m = rng.normal(0, 0.035, 3)
    body = body + rng.normal(0, rng.uniform(0, 0.007), body.shape).astype(np.float32)
    return (body * mirror * size + shift_m).astype(np.float32), hands * mirror * size + shift_m


def _examples(seed: int) -> Singles:
    """(cells, FEATURES + 3): the input, then the way to the nearest knuckles in units of VOTE_M."""
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(BODIES_PER_JOB):
        seated = rng.random() < 0.25
        motion = any_arms(rng, seated) if rng.random() < 0.45 else mixed_routine(rng, 50, seated=seated)
        setting = random_setting(rng)
        if rng.random() < 0.12:
            setting = replace(setting, turn_deg=rng.uniform(-100, 100))
        times_s = np.linspace(1, motion.duration_s, STILLS_PER_BODY, dtype=np.float32)
        for view in views(motion, setting, times_s, rng):
            body, hands = _disturbed(*view, rng)
            places, features = describe_cells(body)
            ways = hands[:, None] - places
            distances_m = np.linalg.norm(ways, axis=2)
            way = ways[distances_m.argmin(axis=0), np.arange(len(places))]
            kept = (distances_m.min(axis=0) < ON_HAND_M) | (rng.random(len(places)) < OTHER_CELLS_KEPT)
            rows.append(np.c_[features.T, way / VOTE_M][kept].astype(np.float16))
    return np.concatenate(rows)


def fit(examples: Singles, updates: int) -> dict[str, Singles]:
    """The layers by name, as the weights file holds them."""
    torch.manual_seed(0)
    layers = [nn.Linear(*sizes) for sizes in zip((FEATURES, *WIDTHS), (*WIDTHS, 4), strict=True)]
    network = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.012, updates, pct_start=0.1)
    rows = torch.from_numpy(examples)
    for _ in range(updates):
        features, way = rows[torch.randint(len(rows), (BATCH,))].float().split([FEATURES, 3], dim=1)
        on_hand = (way.norm(dim=1) < ON_HAND_M / VOTE_M).float()
        outputs = network(features)
        # The offset makes up for the cells that were left out, so that the output is a true chance.
        loss = functional.binary_cross_entropy_with_logits(
            outputs[:, 0] - math.log(OTHER_CELLS_KEPT), on_hand
        )
        loss += ((outputs[:, 1:] - way).abs().sum(dim=1) * on_hand).mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return {
        f"layer{index}": torch.cat([layer.weight, layer.bias[:, None]], dim=1).detach().numpy()
        for index, layer in enumerate(layers)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--bodies", type=int, default=1400)
    parser.add_argument("--updates", type=int, default=50_000)
    options = parser.parse_args()
    jobs = range(math.ceil(options.bodies / BODIES_PER_JOB))
    examples = np.concatenate(list(map_on_all_cores(_examples, jobs)))
    torch.set_num_threads(1)
    safetensors.numpy.save_file(fit(examples, options.updates), options.out)


if __name__ == "__main__":
    main()
