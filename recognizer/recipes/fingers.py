"""Teaches the gesture network's hand encoder to read fingers from stills, before it sees any gesture.

A held gesture shows one hand shape for many steps. Stills show a new one each time, and of every kind, so the
features also serve finger gestures that no script performs.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from models.clouds import Clouds
from models.gesture_cnn import FrameEncoder, GestureDesign
from models.network import best_device
from models.voxels import HAND_ROI, sparse_patches
from recognizer.parallel import map_on_all_cores
from recognizer.recipes.hand import any_arms
from recognizer.recipes.staging.settings import Setting, close_setting, random_setting
from recognizer.stream.hand import HAND_PITCH_M, HAND_RADIUS_M, Singles
from recognizer.training.feeding import keep_large_blocks
from recognizer.training.precision import half_precision
from recognizer.training.progress import Progress
from sensors.virtual.acting.japanese import finger_drill
from sensors.virtual.acting.rig import HANDS, WRISTS
from sensors.virtual.acting.scripts import FINGERS
from sensors.virtual.acting.vectors import unit
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import random_figure
from sensors.virtual.mesh import rotation
from sensors.virtual.motion import Joint, Motion
from sensors.virtual.stage import Stage

type Still = tuple[Singles, Singles, Singles]
"""Around the knuckles, in the body frame: points, five curls, and (2, 3) the way of the palm and the hand."""

BODY_S, STILLS_PER_BODY = 24, 48
CLOSE_SHARE = 0.85
FOUND_WITHIN_M = 0.016
"""The hand finder's usual error along each axis."""
MIN_POINTS = 40
BATCH = 128
_SHAPES = np.array(list(FINGERS.values()), np.float32)


def finger_weights(
    design: GestureDesign, bodies: int, updates: int, on_progress: Callable[[Progress], None]
) -> dict[str, Tensor]:
    """The hand encoder's weights, named as in the whole network."""
    stills = [still for of_body in map_on_all_cores(stills_of_body, range(bodies)) for still in of_body]
    keep_large_blocks()
    torch.manual_seed(0)
    rng, device = np.random.default_rng(0), best_device()
    encoder = FrameEncoder(design).to(device)
    reader = nn.Sequential(nn.GELU(), nn.Linear(design.time_width, 11)).to(device)
    optimiser = torch.optim.AdamW(
        [*encoder.parameters(), *reader.parameters()], weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, updates, pct_start=0.1)
    for done in range(1, updates + 1):
        chosen = [stills[index] for index in rng.integers(len(stills), size=BATCH)]
        *encoded, curls, ways = (torch.from_numpy(part).to(device) for part in _batch(chosen, rng))
        with half_precision(device):
            outputs = reader(encoder(*encoded)).float()
        loss = functional.binary_cross_entropy_with_logits(outputs[:, :5], curls)
        loss = loss + 0.4 * functional.mse_loss(outputs[:, 5:], ways.flatten(1))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        on_progress(Progress("Learning fingers", done, updates, loss.item()))
    return encoder.cpu().state_dict(prefix="hand.")


def stills_of_body(seed: int) -> list[Still]:
    """One body's raised hands, in the places of the finger gestures or anywhere."""
    rng = np.random.default_rng([seed, 1])
    motion = finger_drill(rng, BODY_S) if rng.random() < 0.7 else any_arms(rng, seated=False)
    setting = close_setting(rng) if rng.random() < CLOSE_SHARE else random_setting(rng)
    frames = np.linspace(motion.fps, len(motion.joints) - 1, STILLS_PER_BODY).astype(int)
    named = _SHAPES[rng.integers(len(_SHAPES), size=(STILLS_PER_BODY, 2))]
    shapes = np.where(rng.random((STILLS_PER_BODY, 2, 1)) < 0.7, named, rng.uniform(-0.4, 1.4, named.shape))
    curls = (shapes + rng.normal(0, 0.06, shapes.shape)).clip(0, 1).astype(np.float32)
    motion = replace(motion, joints=motion.joints[frames], palms=motion.palms[frames], curls=curls, fps=1)
    return _render(motion, setting, rng)


def _render(motion: Motion, setting: Setting, rng: np.random.Generator) -> list[Still]:
    lens, figure = setting.lens, random_figure(rng, motion.height_m)
    actors = [Actor(figure, motion, setting.placement)]
    stage = Stage(lens, setting.camera, None, actors, setting.noise, seed=figure.seed)
    to_camera = setting.camera.matrix() @ setting.placement.matrix()
    # As `Anchor` has it: level, and turned to the line of sight.
    to_body = (setting.camera.matrix()[:3, :3] @ rotation(1, math.radians(setting.bearing_deg))).T
    stills = []
    for time_s, (joints, palms) in enumerate(zip(motion.joints, motion.palms, strict=True)):
        depth_mm = stage.frame_at(time_s).depth_mm
        for side in np.flatnonzero(joints[HANDS, 1] < joints[Joint.SPINE, 1] + 0.1):
            knuckles = to_camera[:3] @ [*joints[HANDS[side]], 1]
            reach = np.arange(-1.3, 1.3, HAND_PITCH_M / HAND_RADIUS_M) * HAND_RADIUS_M
            x, y = np.meshgrid(*((at + reach) / knuckles[2] for at in knuckles[:2]))
            columns, rows = (np.rint(at).astype(int) for at in lens.project(x, y))
            inside = (rows >= 0) & (rows < lens.height) & (columns >= 0) & (columns < lens.width)
            z = depth_mm[rows[inside], columns[inside]] / 1000
            points = np.stack([x[inside] * z, y[inside] * z, z], axis=1) - knuckles
            points = points[np.linalg.norm(points, axis=1) < HAND_RADIUS_M + 2 * FOUND_WITHIN_M] @ to_body.T
            ways = np.stack([palms[side], unit(joints[HANDS[side]] - joints[WRISTS[side]])])
            ways = ways @ (to_body @ to_camera[:3, :3]).T
            if len(points) >= MIN_POINTS:
                stills.append(
                    (points.astype(np.float32), motion.curls[time_s, side], ways.astype(np.float32))
                )
    return stills


def _batch(stills: list[Still], rng: np.random.Generator) -> list[np.ndarray]:
    """The encoder's input, then curls and ways. The step before shows the same hand, slightly moved."""
    turn = Rotation.from_rotvec(rng.normal(0, 0.12, 3)).as_matrix() * [rng.choice([-1, 1]), 1, 1]
    matrix = (turn * np.exp(rng.normal(0, 0.06, 3))).astype(np.float32)
    shifts_m = rng.normal(0, [[FOUND_WITHIN_M], [0.007]], (len(stills), 2, 3)).astype(np.float32)
    pairs = []
    for (points, _, _), (shift_m, moved_m) in zip(stills, shifts_m, strict=True):
        now = points @ matrix + shift_m
        now = now.compress(np.einsum("ij,ij->i", now, now) < HAND_RADIUS_M**2, axis=0)
        pairs.append((now + moved_m, now))
    curls, ways = (np.stack([still[part] for still in stills]) for part in (1, 2))
    return [*sparse_patches(Clouds.of(pairs), HAND_ROI), curls, (ways @ turn).astype(np.float32)]
