"""Small rendered sessions, and recipes that learn them in seconds."""

from dataclasses import replace

import numpy as np

from models.gesture_cnn import GestureDesign
from models.gesture_forest import ForestDesign
from models.gesture_lstm import LstmDesign
from models.gesture_paper import PaperDesign
from models.interaction import InteractionDesign, PaperInteractionDesign
from recognizer.sessions.labels import Span, labels_path, write_labels
from recognizer.training.recipe import RECIPES
from sensors.calibration import Calibration
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import demo_piece
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.noise import PERFECT
from sensors.virtual.stage import Stage

LABELS = ("ok", "wave")
LENS = Calibration(240, 240, 220, 220, 119.5, 119.5)
POINTS = InteractionDesign(
    drawn_points=256,
    kept_points=64,
    previous_points=0,
    centroids=(24, 8),
    spacings=(1, 1),
    blocks=1,
    token_width=32,
)
SMALL = {
    "gesture": replace(
        RECIPES["gesture"],
        design=GestureDesign(False, 16, 24, 32, 32, time_layers=3, probes=True, exemplars=12),
        updates=120,
        reels=2,
        reel_steps=64,
        learning_rate=0.01,
    ),
    "gesture-paper": replace(
        RECIPES["gesture-paper"], design=PaperDesign(2, 3, 4, 24), reels=2, reel_steps=48
    ),
    "gesture-lstm": replace(
        RECIPES["gesture-lstm"], design=LstmDesign(2, 3, 2, 16, 24), reels=1, reel_steps=16
    ),
    "forest": replace(RECIPES["forest"], design=ForestDesign(3, 3, 12, 128, 64), reels=2, every=2, epochs=6),
    "interaction": replace(RECIPES["interaction"], design=POINTS, updates=120, reels=2, reel_steps=64),
    "interaction-paper": replace(
        RECIPES["interaction-paper"],
        design=PaperInteractionDesign(**vars(POINTS)),
        reels=6,
        reel_steps=8,
        every=8,
        epochs=100,
        learning_rate=0.004,
    ),
}


def write_sessions(folder, people):
    """One session for each person and label, with the background removed."""
    for person in people:
        for label in LABELS:
            motion = demo_piece(person, label, Performer.random(person, 1.65 + 0.03 * person))
            actor = Actor(
                random_figure(np.random.default_rng(person), motion.height_m), motion, Placement(0, 2.6)
            )
            stage = Stage(LENS, performers=[actor], noise=PERFECT, fps=15, duration_s=motion.duration_s)
            path = folder / f"{label}_{person}.mkv"
            with RecordingWriter(path, LENS, 15) as writer:
                for frame in stage.frames():
                    writer.write(frame)
            spans = [Span(act.start_s, act.end_s, act.label, str(person)) for act in motion.acts]
            write_labels(labels_path(path), spans)
    return folder
