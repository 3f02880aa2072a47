import numpy as np
import pytest

from recognizer.stream.events import Trigger, threshold_at

SCORES = {".": (0.02, 0.02), "A": (0.95, 0.02), "B": (0.02, 0.95), "a": (0.5, 0.05), "?": (0.48, 0.48)}


def fired(script, threshold=0.7, extra_steps=()):
    trigger = Trigger(extra_steps)
    decisions = (trigger.update(np.array(SCORES[step]), threshold) for step in script)
    return "".join("AB"[index] for index in decisions if index is not None)


@pytest.mark.parametrize(
    ("script", "events"),
    [
        ("..AAAA..", "A"),
        ("A" * 75, "A"),
        ("..A..AA..aaaaaa..", ""),
        ("ABABABAB??????", ""),
        ("AAAAaaaaaaAAAA.AAAA", "A"),
        ("AAAA??BBBBB..", "A"),
        ("AAAA......AAAA......AAAA", "AAA"),
        ("AAAA......BBBB", "AB"),
    ],
)
def test_one_event_for_each_performance(script, events):
    assert fired(script) == events


def test_sensitivity_moves_the_threshold_around_the_models_own():
    thresholds = [threshold_at(sensitivity, 0.7) for sensitivity in (0, 0.25, 0.5, 0.75, 1)]
    assert thresholds == sorted(thresholds, reverse=True)
    assert thresholds[2] == pytest.approx(0.7)
    assert fired("aaaaaa", thresholds[-1]) == "A"
    assert fired("AAAAAA", thresholds[0]) == ""


def test_a_model_can_ask_for_patience_with_some_gestures():
    assert fired("AAA...BBBB...BBBBB", extra_steps=(0, 2)) == "AB"
