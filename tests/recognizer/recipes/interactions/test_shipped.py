import itertools
from dataclasses import replace

from models.model_file import SHIPPED, load_model
from recognizer.evaluation.scoring import match_events
from recognizer.sessions.labels import Span
from recognizer.stream.pipeline import Pipeline, run
from sensors.virtual.acting.duet_scripts import INTERACTIONS
from sensors.virtual.scenes import open_scene

FPS = 10
ROUND_S = 73
"""Long enough for the scene to show every label."""


def events_of(stage, seconds):
    frames = itertools.islice(stage.frames(), seconds * FPS)
    return [event for step in run(Pipeline(load_model("interactions")), frames) for event in step.events]


def test_it_is_small_and_has_the_eleven_labels():
    assert load_model("interactions").labels == INTERACTIONS
    assert (SHIPPED / "interactions.kinesic").stat().st_size < 6e6


def test_it_recognises_its_virtual_scene():
    scene = open_scene("interactions", fps=FPS)
    events = events_of(scene.stage, ROUND_S)
    spans = [Span(*act, "") for act in scene.acts if act.end_s < ROUND_S]
    assert {span.label for span in spans} == set(INTERACTIONS)
    matches = match_events(events, spans, INTERACTIONS, ROUND_S)
    assert len(matches.missed) + len(matches.false) <= 1


def test_one_person_alone_gives_no_event():
    stage = open_scene("interactions", fps=FPS).stage
    assert not events_of(replace(stage, performers=stage.performers[:1]), 20)
