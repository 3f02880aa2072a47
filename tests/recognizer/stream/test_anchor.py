import math

import numpy as np
import pytest

from recognizer.stream.anchor import MAX_LAG_M, Anchor


def slab(x, y, z):
    across, down = np.meshgrid(np.arange(*x, 0.02), np.arange(*y, 0.02))
    return np.stack([across.ravel(), down.ravel(), np.full(across.size, z)], axis=1).astype(np.float32)


HEAD, TORSO = slab((-0.08, 0.08), (-0.7, -0.45), 2), slab((-0.2, 0.2), (-0.45, 0.1), 2)
LEGS, ARM = slab((-0.18, 0.18), (0.1, 1), 2), slab((0.2, 0.8), (-0.45, -0.37), 2)


def settled(*pieces):
    anchor = Anchor()
    return anchor, anchor.follow([np.concatenate(pieces)], math.inf)


def test_it_sits_in_the_head_with_or_without_legs_or_an_outstretched_arm():
    for pieces in ((HEAD, TORSO, LEGS), (HEAD, TORSO), (HEAD, TORSO, LEGS, ARM)):
        assert settled(*pieces)[0].position == pytest.approx([0, -0.57, 2], abs=0.06)


def test_a_person_off_centre_who_faces_the_camera_gives_the_same_cloud():
    body = np.concatenate([HEAD, TORSO, LEGS])
    cos, sin = math.cos(0.5), math.sin(0.5)
    aside = body @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], np.float32)
    assert settled(aside)[1] == pytest.approx(settled(body)[1], abs=0.03)


def test_it_follows_slowly_but_never_loses_a_walker():
    anchor, _ = settled(HEAD, TORSO)
    start = anchor.position[2]
    anchor.follow([np.concatenate([HEAD, TORSO]) + np.float32([0, 0, 0.1])], 1 / 15)
    assert 0 < anchor.position[2] - start < 0.02
    anchor.follow([np.concatenate([HEAD, TORSO]) + np.float32([0, 0, 1])], 1 / 15)
    assert anchor.position[2] - start == pytest.approx(1 - MAX_LAG_M)
