"""From depth to movement and framing, through the real people finder."""

from dataclasses import replace

import numpy as np
import pytest

from recognizer.scene.finder import PeopleFinder
from recognizer.scene.zones import Zone
from recognizer.sessions.guided.trimming import is_over, trim
from recognizer.sessions.guided.watching import Framing, Watcher
from sensors.source import Idling
from sensors.virtual.acting.routines import demo_piece
from sensors.virtual.mesh import Placement
from sensors.virtual.motion import Joint
from sensors.virtual.noise import STRUCTURED_LIGHT, TIME_OF_FLIGHT
from sensors.virtual.scenes import open_scene


def watch(frames, zones=(), *, pair=False, rest_s=1.0):
    finder, watcher = PeopleFinder(zones), Watcher(pair=pair)
    for frame in frames:
        time_s = frame.timestamp_us / 1e6
        yield watcher.look(time_s, frame, finder.update(frame), resting=time_s < rest_s)


def steps_of(stage, seconds):
    return (stage.frame_at(number / 15) for number in range(round(15 * seconds)))


@pytest.mark.parametrize(
    ("label", "noise"),
    [("stir", TIME_OF_FLIGHT), ("cross_arms", TIME_OF_FLIGHT), ("swipe_left", STRUCTURED_LIGHT)],
)
def test_a_take_lasts_from_the_hand_leaving_its_rest_to_its_return(label, noise):
    stage, motion = open_scene().stage, demo_piece(0, label)
    stage = replace(stage, noise=noise, performers=[replace(stage.performers[0], motion=motion)])
    steps = [sample.movement for sample in watch(steps_of(stage, 5), rest_s=0.6)]
    hands = motion.joints[:, [Joint.LEFT_HAND, Joint.RIGHT_HAND]]
    raised = np.flatnonzero(np.linalg.norm(hands - hands[0], axis=2).max(axis=1) > 0.06) / motion.fps
    assert trim(steps) == pytest.approx((raised[0], raised[-1]), abs=0.3)
    assert is_over(steps)
    assert not any(is_over(steps[:count]) for count in range(1, int(15 * raised[-1])))


@pytest.mark.parametrize(
    ("change", "framing"),
    [
        ({}, Framing.GOOD),
        ({"placement": Placement(0, -3)}, Framing.NOBODY),
        ({"zones": [Zone("Elsewhere", 2, 3, 2, 3)]}, Framing.OUTSIDE),
        ({"pair": True}, Framing.ALONE),
        ({"tilt_rad": 0.5}, Framing.CUT_ABOVE),
    ],
)
def test_the_performer_is_told_when_they_are_not_in_view(change, framing):
    scene = open_scene("gestures", "NFOV_2X2BINNED")
    scene.idle(Idling.STAND)
    stage, (actor,) = scene.stage, scene.stage.performers
    stage = replace(
        stage,
        performers=[replace(actor, placement=change.get("placement", actor.placement))],
        camera=stage.camera._replace(tilt_rad=change.get("tilt_rad", stage.camera.tilt_rad)),
    )
    samples = list(watch(steps_of(stage, 1.5), change.get("zones", ()), pair="pair" in change, rest_s=9))
    assert samples[-1].framing is framing
    assert not any(sample.movement.away for sample in samples[10:])
