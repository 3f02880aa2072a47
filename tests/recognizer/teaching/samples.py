"""Small rendered sessions of gestures that no shipped model knows."""

import numpy as np
import torch

from models.gesture_cnn import GestureDesign
from models.model_file import Model
from recognizer.sessions.labels import Span, labels_path, write_labels
from recognizer.sessions.session import find_sessions
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.acting.editing import join
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import demo_piece
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.stage import Stage
from tests.recognizer.training.samples import LENS

GESTURES = ("flap", "raise_the_roof")


def untrained(design=None, labels=("wave", "clap"), threshold=0.9):
    torch.manual_seed(0)
    design = design or GestureDesign(False, 16, 24, 32, 32, time_layers=3)
    return Model(design, design.build(len(labels)).eval(), labels, 15, threshold)


def write_session(path, motions, person, distance_m=2.6, fps=15):
    rng = np.random.default_rng(person)
    actors = [Actor(random_figure(rng, one.height_m), one, Placement(0, distance_m)) for one in motions]
    stage = Stage(LENS, performers=actors, fps=fps, duration_s=motions[0].duration_s)
    path.parent.mkdir(parents=True, exist_ok=True)
    with RecordingWriter(path, LENS, fps) as writer:
        for frame in stage.frames():
            writer.write(frame)
    end_s = motions[0].duration_s
    # Acts span the stroke alone; recorded spans run from rest to rest.
    spans = [
        Span(max(act.start_s - 0.5, 0), min(act.end_s + 0.5, end_s), act.label, str(person))
        for act in motions[0].acts
    ]
    write_labels(labels_path(path), spans)
    return find_sessions([path])[0]


def perform(path, labels, person):
    rng, performer = np.random.default_rng(person), Performer.random(person, 1.55 + 0.12 * person)
    pieces = [demo_piece(rng, label, performer) for label in labels]
    return write_session(path, [join(pieces, [0] * len(pieces))], person)
