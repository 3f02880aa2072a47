"""From likenesses to gestures, by kernel ridge regression: closed form, so it takes milliseconds."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.probes import Singles
from models.spotting import kernel
from models.warping import Templates
from recognizer.teaching.examples import Stretch

RIDGE = 0.1
FOLDS = 5

type Indices = NDArray[np.int64]


class Readout(NamedTuple):
    """Class 0 is "no gesture"."""

    votes: Singles
    """(stretches, classes)"""
    guesses: Indices
    """(stretches,): each one's class, as guessed without it."""


def likenesses(*views: Templates) -> Singles:
    """(views, templates, templates): how alike any two are, in each view of the same stretches."""
    count = len(views[0].bounds) - 1
    rows = [[view.at_end(view.frames[a:b]) for a, b in itertools.pairwise(view.bounds)] for view in views]
    tables = np.array(rows, np.float32).reshape(len(views), count, count)
    tables[:, range(count), range(count)] = 1
    return (tables + tables.transpose(0, 2, 1)) / 2


def fit_readout(stretches: Sequence[Stretch], classes: Indices, class_count: int, tables: Singles) -> Readout:
    wanted = np.eye(class_count, dtype=np.float32)[classes.tolist()]
    folds, guesses = _folds(stretches, classes), classes.copy()

    def votes(used: NDArray[np.bool_]) -> Singles:
        return _solve(kernel(tables[:, used][..., used]), wanted[used])

    for fold in set(folds.tolist()):
        used = folds != fold
        # A gesture with one example cannot be guessed without it.
        if (judged := ~used & np.isin(classes, classes[used])).any():
            guesses[judged] = (kernel(tables[:, judged][..., used]) @ votes(used)).argmax(1)
    return Readout(votes(np.ones(len(stretches), np.bool_)), guesses)


def _folds(stretches: Sequence[Stretch], classes: Indices) -> Indices:
    """Each class is dealt out by person if several made it, else one by one."""
    everyone = sorted({stretch.person for stretch in stretches})
    folds = np.array([everyone.index(stretch.person) % FOLDS for stretch in stretches], np.int64)
    for one in set(classes.tolist()):
        if len(set(folds[members := np.flatnonzero(classes == one)])) == 1:
            folds[members] = np.arange(len(members)) % FOLDS
    return folds


def _solve(square: Singles, wanted: Singles) -> Singles:
    """Warping's kernel is not quite positive definite, so negative directions are floored."""
    values, vectors = np.linalg.eigh(square)
    return np.asarray(vectors / (values.clip(min=0) + RIDGE) @ (vectors.T @ wanted), np.float32)
