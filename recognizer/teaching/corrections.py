"""The last seconds of a live stream, saved as a session that says what the model should have done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.errors import DataError
from recognizer.scene.zones import Zone
from recognizer.sessions.guided.movement import LOOK_BACK_S
from recognizer.sessions.guided.watching import Sample, Watcher
from recognizer.sessions.labels import IGNORE, Span, labels_path, write_labels
from sensors.frame import Frame
from sensors.mkv.writer import RecordingWriter

EXCERPT_S = 7.0
PAUSE_S = 1.0
"""A shorter one lies within a gesture."""
LEAST_MOVING_S = 0.3
WALKED_M = 0.4
BEFORE_EVENT_S = 1.5
STEP_HZ = 15


@dataclass(frozen=True)
class Excerpt:
    frames: Sequence[Frame]
    fps: float
    camera_id: str
    zones: Sequence[Zone]
    pair: bool
    """Whether the model watches two people."""
    event_ago_s: tuple[float, float] | None
    """How long before the last frame the latest event began, and was decided."""

    def time_s(self, frame: Frame) -> float:
        return (frame.timestamp_us - self.frames[0].timestamp_us) / 1e6


def save_correction(excerpt: Excerpt, missed: str | None, path: Path) -> None:
    """Its last movement is the gesture `missed`; with None, its last event was a false alarm."""
    if len(excerpt.frames) < 2:
        raise DataError("The sensor has delivered nothing to correct. Check its connection.")
    end_s = excerpt.time_s(excerpt.frames[-1])
    spans = _missed(excerpt, missed, end_s) if missed else _false_alarm(excerpt, end_s)
    calibration = excerpt.frames[0].calibration
    with RecordingWriter(path, calibration, excerpt.fps, camera_id=excerpt.camera_id) as writer:
        for frame in excerpt.frames:
            writer.write(frame)
    write_labels(labels_path(path), [span for span in spans if span.end_s - span.start_s > 0.01])


def _false_alarm(excerpt: Excerpt, end_s: float) -> list[Span]:
    if excerpt.event_ago_s is None or excerpt.event_ago_s[1] > end_s - 1:
        raise DataError(
            f"There was no event in the last {EXCERPT_S - 1:.0f} s. Press the key right after a false alarm."
        )
    return [Span(0.0, end_s - excerpt.event_ago_s[0] - BEFORE_EVENT_S, IGNORE, "")]


def _missed(excerpt: Excerpt, label: str, end_s: float) -> list[Span]:
    """What came before and after is unknown: it may be other attempts, or the walk to the keyboard."""
    for run in reversed(_runs_of_movement(excerpt)):
        first, last = run[0], run[-1]
        walked = not excerpt.pair and math.dist(first.place or (0, 0), last.place or (0, 0)) > WALKED_M
        if len(run) >= LEAST_MOVING_S * STEP_HZ and not walked:
            start_s, stop_s = max(first.movement.time_s - LOOK_BACK_S, 0.0), last.movement.time_s
            x, z = first.place if first.place and first.among_others else (None, None)
            gesture = Span(start_s, stop_s, label, "", x, z)
            return [Span(0.0, start_s, IGNORE, ""), gesture, Span(stop_s, end_s, IGNORE, "")]
    raise DataError(
        f"Nobody made a gesture in the last {EXCERPT_S:.0f} s. "
        "Make it again, stand still for a second, and then press the key."
    )


def _runs_of_movement(excerpt: Excerpt) -> list[list[Sample]]:
    from recognizer.scene.finder import PeopleFinder

    finder, watcher = PeopleFinder(excerpt.zones), Watcher(pair=excerpt.pair)
    runs: list[list[Sample]] = []
    for frame in excerpt.frames[:: max(round(excerpt.fps / STEP_HZ), 1)]:
        sample = watcher.look(excerpt.time_s(frame), frame, finder.update(frame), resting=False)
        if sample.movement.moving:
            if not runs or sample.movement.time_s - runs[-1][-1].movement.time_s > PAUSE_S:
                runs.append([])
            runs[-1].append(sample)
    return runs
