"""The frames, files and models that several benchmarks work on."""

import itertools

from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene
from tests.recognizer.scene.stages import actor, furnished

APART = [(0, 2.4), (-0.9, 2.9), (0.9, 3.1), (1.6, 2.6)]
IN_A_ROW = [(-0.8, 2.7), (-0.25, 2.7), (0.3, 2.7), (0.85, 2.7)]


def waving(places, steps=300):
    """640x576 frames at 15 Hz of people who wave in a furnished room."""
    stage = furnished([actor(x, z, label="wave", seed=n) for n, (x, z) in enumerate(places)])
    return [stage.frame_at(step / 15) for step in range(steps)]


def write_show(path, seconds, compact=False):
    """A recording at 30 frames/s of `virtual:gestures`."""
    frames = open_scene("gestures", seed=3).frames()
    first = next(frames)
    with RecordingWriter(path, first.calibration, 30, compact=compact) as writer:
        for frame in itertools.islice(itertools.chain([first], frames), round(30 * seconds)):
            writer.write(frame)
    return path
