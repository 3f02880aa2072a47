import numpy as np
import pytest
import torch

from models.network import Decision
from recognizer.sessions.labels import IGNORE, Span
from recognizer.training.augment import Augmentation, parts_of, roi_jitter
from recognizer.training.mirror import mirror_images
from recognizer.training.reels import Reel, ReelCutter
from recognizer.training.targets import loss_of, targets_for
from recognizer.training.tracks import Track
from sensors.virtual.acting.scripts import GESTURES

HZ = 15


def track_of(path, steps, spans):
    """One point a step, whose x in millimetres is the step's number."""
    np.array([(step, 0, 0) for step in range(steps)], np.int16).tofile(path)
    return Track(path, np.array([[(step, step + 1)] for step in range(steps)]), tuple(spans))


@pytest.mark.parametrize("steps", [40, 600])
@pytest.mark.parametrize("seed", range(10))
def test_spans_stay_on_their_frames_however_a_reel_is_cut(tmp_path, steps, seed):
    spans = [Span((first + 10) / HZ, (first + 30) / HZ, "wave", "1") for first in range(0, steps, 40)]
    rng = np.random.default_rng(seed)
    reel = ReelCutter([track_of(tmp_path / "points", steps, spans)], ["wave"], HZ, 1.5).cut(96, rng)
    [clouds] = parts_of([reel], [False], Augmentation(), rng)
    shown = np.rint(clouds.points[1:, 0] * 1000) % 40
    assert clouds.steps == len(shown) == 96
    labelled = np.array([any(s.start_s <= step / HZ <= s.end_s for s in reel.spans) for step in range(96)])
    assert labelled[(shown > 10) & (shown < 30)].all()
    assert not labelled[(shown < 10) | (shown > 30)].any()


def test_mirroring_flips_x_and_swaps_sides(tmp_path):
    reel = Reel([(track_of(tmp_path / "points", 9, []), np.array([7]))], [], 6)
    [clouds] = parts_of([reel], [True], Augmentation(), np.random.default_rng(0))
    assert clouds.points[:, 0] == pytest.approx([-0.006, -0.007])
    images = mirror_images(GESTURES)
    assert images["swipe_left"] == "swipe_right"
    assert images["circle_counterclockwise"] == "circle_clockwise"
    assert images["wave"] == "wave"


@pytest.mark.parametrize("labels", [("next", "back"), ("swipe_left", "wave"), ("wave", "copyright")])
def test_gestures_whose_mirror_image_is_unknown_are_not_mirrored(labels):
    assert mirror_images(labels) == {}


def test_roi_jitter_draws_the_papers_shifts():
    rng = np.random.default_rng(0)
    shifts = {tuple(roi_jitter(1.0, rng)) for _ in range(600)}
    assert shifts == {tuple(sign * np.array(corner)) for sign in (1, -1) for corner in np.ndindex(2, 2, 2)}


def test_a_gesture_is_forbidden_then_allowed_then_due():
    spans = [Span(1, 3, "wave", "1"), Span(4, 5, "jog", "1"), Span(6, 7, IGNORE, "1")]
    targets = targets_for(spans, ("clap", "wave"), 8 * HZ, HZ, 2)

    def at(time_s):
        step = round(time_s * HZ)
        return int(targets.classes[step]), bool(targets.optional[step]), float(targets.weights[step])

    assert at(0.5) == at(1.2) == at(3.5) == at(4.8) == (0, False, 1)
    assert at(2) == (2, True, 1)
    assert at(2.8) == (2, False, 2)
    assert at(6.5)[2] == 0


def test_waiting_costs_nothing_until_a_gesture_is_due():
    targets = targets_for([Span(0, 2, "wave", "1")], ("clap", "wave"), 30, HZ, 1)

    def loss(first_named, named=2):
        logits = torch.zeros(30, 3)
        logits[:first_named, 0], logits[:first_named, named] = 16, 8
        logits[first_named:, 0], logits[first_named:, named] = 8, 16
        return float(loss_of(Decision(logits, targets.elapsed_s, logits), targets))

    assert loss(10) == pytest.approx(loss(20), abs=0.001)
    assert min(loss(0), loss(28), loss(10, named=1)) > 4 * loss(20)
