import math
from dataclasses import replace

import numpy as np
import pytest

from recognizer.recipes import hand as recipe
from recognizer.recipes.staging.settings import WIDE, Setting
from recognizer.sessions.importers import utd_mhad
from recognizer.sessions.importers.research import CALIBRATION, read_mat
from recognizer.stream.anchor import Anchor
from recognizer.stream.hand import FEATURES, activity_m, describe_cells, find_hand
from sensors.frame import Frame
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import LEFT, RIGHT
from sensors.virtual.acting.routines import behaviour_routine
from sensors.virtual.acting.timeline import Timeline

NOWHERE = np.zeros(3, np.float32)


def follow(motion, setting):
    """The answers, and the true knuckles (steps, 2, 3)."""
    times_s = np.arange(0, motion.duration_s, 1 / 15)
    found, truths = [NOWHERE], []
    for body, hands in recipe.views(motion, setting, times_s, np.random.default_rng(5)):
        found.append(find_hand(body, found[-1]))
        truths.append(hands)
    return np.array(found[1:]), np.array(truths, np.float32)


def holding(*keys):
    line = Timeline(0, replace(Performer(), restlessness=0))
    for key in keys:
        line.move(key)
        line.advance(1)
    return line.motion()


@pytest.mark.parametrize(
    ("height_m", "seated", "setting"),
    [
        (1.8, False, Setting()),
        (1.25, False, Setting(2.0)),
        (1.65, True, Setting(1.5, 1.2, 8, lens=WIDE)),
        (1.7, False, Setting(3.0, 2.2, 20, turn_deg=30)),
    ],
)
def test_a_gesturing_hand_is_followed(height_m, seated, setting):
    motion = behaviour_routine(1, "gesture", 12, Performer.random(1, height_m), seated=seated)
    found, truths = follow(motion, setting)
    raised = [max(map(activity_m, hands)) > -0.2 for hands in truths]
    errors_m = np.linalg.norm(found[:, None] - truths, axis=2).min(axis=1)[raised]
    assert len(errors_m) > 30
    assert np.mean(errors_m < 0.07) > 0.85


def test_a_hand_at_the_face_is_preferred_to_its_elbow_and_stays_put():
    found, truths = follow(holding({"at": [0.02, 0.12, 0.2], "elbow": 60, "fingers": "point"}), Setting())
    assert np.linalg.norm(found - truths[:, RIGHT], axis=1)[-10:].max() < 0.06
    assert np.median(np.linalg.norm(np.diff(found[-10:], axis=0), axis=1)) < 0.008


def test_of_two_raised_hands_the_first_is_kept_until_the_other_is_clearly_higher():
    def last_followed(other_height_m):
        both = {"other": {"at": [0.3, other_height_m, 0.3], "fingers": "open"}}
        found, truths = follow(holding({"at": [0.3, 0.1, 0.3], "fingers": "open"}, both), Setting())
        return np.linalg.norm(found[-1] - truths[-1], axis=1).argmin()

    assert last_followed(0.15) == RIGHT
    assert last_followed(0.4) == LEFT


@pytest.mark.parametrize("count", [0, 1, 3, 5000])
def test_any_cloud_gives_a_finite_place(count):
    body = np.random.default_rng(count).normal(0, 0.7, (count, 3)).astype(np.float32)
    assert np.isfinite(find_hand(body, NOWHERE)).all()
    places, features = describe_cells(body)
    assert features.shape == (FEATURES, len(places))
    assert {tuple(place) for place in places} <= {tuple(point) for point in body}


def test_the_recipe_learns_to_tell_hands_from_other_cells(monkeypatch):
    monkeypatch.setattr(recipe, "BODIES_PER_JOB", 6)
    examples = recipe._examples(0).astype(np.float32)
    values = examples[:, :FEATURES]
    for layer in recipe.fit(examples, 300).values():
        outputs = values @ layer[:, :-1].T + layer[:, -1]
        values = np.maximum(outputs, 0)
    on_hand = np.linalg.norm(examples[:, FEATURES:], axis=1) < 1
    assert np.median(outputs[on_hand, 0]) > np.quantile(outputs[~on_hand, 0], 0.9)


def test_a_real_waving_hand_is_near_the_trackers_hand_joint(data):
    errors_m = []
    for file in utd_mhad.find_files(data / "utd-mhad"):
        if file.label == "wave" and file.person in ("1", "3", "5", "7") and file.name.endswith("t1"):
            skeleton = read_mat(file.path.parents[1] / "Skeleton" / f"{file.name}_skeleton.mat", "d_skel")
            joints = np.asarray(skeleton).transpose(2, 0, 1) * [-1, -1, 1]
            images = utd_mhad.read_depth(file.path)
            for index in range(len(images) // 3, 2 * len(images) // 3):
                anchor = Anchor()
                body = anchor.follow([Frame(images[index], 0, CALIBRATION).cloud()[::4]], math.inf)
                hands = (joints[index - 2, [7, 11]] - anchor.position) @ anchor.turn
                errors_m.append(np.linalg.norm(hands - find_hand(body, NOWHERE), axis=1).min())
    assert len(errors_m) > 40
    assert np.mean(np.array(errors_m) < 0.12) > 0.85
