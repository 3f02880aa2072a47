"""From likenesses and poses to gestures, by ridge regression: closed form, so it takes milliseconds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from models.model_file import Model
from models.reach import Singles
from models.spotting import FRESH_S, POSE_SHARE, kernel
from models.warping import Templates
from recognizer.teaching.examples import Stretch
from recognizer.training.augment import Augmentation, parts_of
from recognizer.training.reels import Reel

KERNEL_RIDGE = 0.05
POSE_RIDGE = 0.05
POSE_WEIGHTS = (0.0, 4.0, 2.0, 1.0, 0.5)
"""Of equally good ones, the first is taken."""
POSE_GAIN = 0.04
"""Poses differ between bodies more than movements do, so they must earn this much accuracy to be used."""
LEAST_RESCUED = 2.5
"""And so many examples: one or two may be luck."""
POSE_STEPS = 6
VIEWS = 2
OTHER_BODIES = Augmentation(yaw_rad=0.25, tilt_rad=0.1, scale=0.1, shift_m=0.04, reach=0.25)
FOLDS = 5

Indices = NDArray[np.int64]


class Readout(NamedTuple):
    """Class 0 is "no gesture"."""

    votes: Singles
    """(stretches, classes)"""
    pose: Singles | None
    """(features + 1, classes), with the bias last. None if movement is enough."""
    guesses: Indices
    """(stretches,): each one's class, as guessed without it."""


def likenesses(stretches: Sequence[Stretch]) -> Singles:
    """(stretches, stretches): how like each template the end of each stretch is."""
    templates = Templates.of([stretch.steps for stretch in stretches])
    rows = [templates.at_end(stretch.steps) for stretch in stretches]
    table = np.array(rows, np.float32).reshape(len(rows), len(rows))
    np.fill_diagonal(table, 1)
    return (table + table.T) / 2


def fit_readout(
    stretches: Sequence[Stretch], classes: Indices, class_count: int, likeness: Singles, base: Model
) -> Readout:
    wanted = np.eye(class_count, dtype=np.float32)[classes]
    folds = _folds(stretches, classes)
    # A gesture with one example cannot be guessed without it.
    judged = np.array([one > 0 and len(set(folds[classes == one])) > 1 for one in classes], np.bool_)
    made = np.array([not stretch.mirrored for stretch in stretches], np.bool_)
    judged &= made

    def votes(used: NDArray[np.bool_]) -> Singles:
        return _solve(kernel(likeness[used][:, used]), KERNEL_RIDGE, wanted[used])

    def error(evidence: Singles) -> float:
        return float((evidence.argmax(1) != classes)[judged].sum() / max(judged.sum(), 1))

    everything = np.ones(len(stretches), np.bool_)
    evidence = _crossed(folds, wanted, lambda used: kernel(likeness[~used][:, used]) @ votes(used))
    pose = None
    gain = max(POSE_GAIN, LEAST_RESCUED / max(judged.sum(), 1))
    if error(evidence) >= gain:
        poses, by_pose = _poses([one for one in stretches if not one.mirrored], base), np.zeros_like(wanted)
        by_pose[made] = _crossed(
            folds[made],
            wanted[made],
            lambda used: poses[~used, :POSE_STEPS].mean(1) @ _pose_weights(poses[used], wanted[made][used]),
        )
        weight = min(POSE_WEIGHTS, key=lambda one: error(evidence + one * by_pose) + gain * (one > 0))
        if weight:
            pose, evidence = (
                np.float32(weight) * _pose_weights(_poses(stretches, base), wanted),
                evidence + weight * by_pose,
            )
    return Readout(votes(everything), pose, np.where(judged, evidence.argmax(1), classes))


def _folds(stretches: Sequence[Stretch], classes: Indices) -> Indices:
    """Each class is dealt out by person if several made it, else one by one, each with its mirror image."""
    folds = np.zeros(len(stretches), np.int64)
    for one in set(classes.tolist()):
        members = np.flatnonzero(classes == one).tolist()
        people = [stretches[member].person for member in members]
        everyone = sorted({stretch.person for stretch in stretches})
        by_person = np.array([everyone.index(person) % FOLDS for person in people])
        originals = sum(not stretches[member].mirrored for member in members)
        folds[members] = by_person if len(set(by_person)) > 1 else np.arange(len(members)) % originals % FOLDS
    return folds


def _crossed(folds: Indices, wanted: Singles, predict: Callable[[NDArray[np.bool_]], Singles]) -> Singles:
    """Each row as predicted from the other folds."""
    evidence = np.zeros_like(wanted)
    for fold in set(folds.tolist()):
        if (used := folds != fold).any():
            evidence[~used] = predict(used)
    return evidence


def _solve(square: Singles, ridge: float, wanted: Singles) -> Singles:
    """Warping's kernel is not quite positive definite, so negative directions are floored."""
    values, vectors = np.linalg.eigh(square)
    return np.asarray(vectors / (values.clip(min=0) + ridge) @ (vectors.T @ wanted), np.float32)


def _pose_weights(poses: Singles, wanted: Singles) -> Singles:
    rows, wanted = poses[..., :-1].reshape(-1, poses.shape[2] - 1), wanted.repeat(poses.shape[1], axis=0)
    mean = rows.mean(0)
    rows = rows - mean
    ridge = POSE_RIDGE * float(np.square(rows).sum(1).mean()) + 1e-9
    weights = _solve(rows.T @ rows, ridge, rows.T @ wanted)
    return np.concatenate([weights, -(mean @ weights)[None]])


@torch.inference_mode()
def _poses(stretches: Sequence[Stretch], base: Model) -> Singles:
    """(stretches, VIEWS * POSE_STEPS, features + 1): the base's features, then a 1.

    The first view is as recorded. Single steps teach the regression to pass over what the arms do.
    """
    rng, poses = np.random.default_rng(0), []
    for stretch in stretches:
        track, last = stretch.stream.track, stretch.last + FRESH_S * stretch.stream.step_hz
        first = stretch.last - POSE_SHARE * (stretch.last - stretch.first)
        for view in range(VIEWS):
            shares = (np.arange(POSE_STEPS) + rng.random(POSE_STEPS)) / POSE_STEPS
            steps = (first + shares * (last - first)).astype(np.int64).clip(max=len(track) - 1)
            reels = [Reel([(track, step[None])], [], max(step - 1, 0)) for step in steps]
            parts = parts_of(
                reels, [stretch.mirrored] * len(reels), OTHER_BODIES if view else Augmentation(), rng
            )
            poses.append(base.network.features(*base.design.encode(parts)).numpy())
    features = np.array(poses, np.float32).reshape(len(stretches), VIEWS * POSE_STEPS, -1)
    return np.pad(features, ((0, 0), (0, 0), (0, 1)), constant_values=1)
