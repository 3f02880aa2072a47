"""One pass of the pipeline over a recording, kept so that Replay can scrub it."""

import bisect
import math
import threading
from array import array
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from app.window.state.feed import ROUNDING_S, Scores
from app.window.state.notices import Notices
from recognizer.stream.events import Event
from sensors.mkv.reader import Recording

if TYPE_CHECKING:
    from recognizer.scene.scene import Scene
    from recognizer.stream.pipeline import Pipeline, Step

FRAMES_WITH_EVERY_STEP = 108_000
"""An hour at 30 frames/s. Of longer files only every second or third step is kept, but every event."""
_STALE_S = 0.5


class Analysis:
    """Only its thread appends, and `times_s` last, so the window may read up to that length at any time."""

    def __init__(self, recording: Recording, make_pipeline: Callable[[], Pipeline], notices: Notices) -> None:
        self.times_s = array("d")
        self._best_scores = array("f")
        self._best_labels = array("H")
        self.events: tuple[Event, ...] = ()
        self.reached_s = -math.inf
        self.running = True
        self.device_name = ""
        self._steps: list[Step] = []
        self._keep_every = max(1, math.ceil(len(recording) / FRAMES_WITH_EVERY_STEP))
        self._cancelled = False
        self._thread = threading.Thread(
            target=self._run, args=(recording, make_pipeline, notices), name="analysis"
        )
        self._thread.start()

    def at(self, time_s: float) -> tuple[Scene | None, Scores]:
        """What the pipeline knew at that time; nothing if it has not come that far."""
        index = bisect.bisect_right(self.times_s, time_s + ROUNDING_S) - 1
        if index < 0 or time_s > self.reached_s + _STALE_S:
            return None, {}
        return self._steps[index].scene, self._steps[index].scores

    def peaks(self, edges_s: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.uint16]]:
        """Between each two edges: the highest score of anybody, and the index of its label."""
        count = len(self.times_s)
        # Slices are copies: an array cannot grow while numpy looks at its memory.
        times_s, scores, labels = (
            np.asarray(a[:count]) for a in (self.times_s, self._best_scores, self._best_labels)
        )
        if not count:
            return np.zeros(len(edges_s) - 1, np.float32), np.zeros(len(edges_s) - 1, np.uint16)
        steps = np.maximum(np.searchsorted(times_s, edges_s, side="right") - 1, 0).tolist()
        best = [first + scores[first : max(after, first + 1)].argmax() for first, after in pairwise(steps)]
        return np.where(edges_s[:-1] - times_s[best] < _STALE_S, scores[best], 0), labels[best]

    def stop(self) -> None:
        self._cancelled = True
        self._thread.join()

    def _run(self, recording: Recording, make_pipeline: Callable[[], Pipeline], notices: Notices) -> None:
        with notices.reporting():
            from recognizer.stream.pipeline import run

            pipeline = make_pipeline()
            self.device_name = pipeline.device_name
            with closing(recording.frames(pipeline.wants)) as frames:
                for number, step in enumerate(run(pipeline, frames)):
                    if self._cancelled:
                        break
                    self.events += step.events
                    if number % self._keep_every == 0:
                        self._keep(step)
                    self.reached_s = step.time_s
        self.running = False

    def _keep(self, step: Step) -> None:
        score, label = max(
            ((float(s.max()), int(s.argmax())) for s in step.scores.values()), default=(0.0, 0)
        )
        self._steps.append(step)
        self._best_scores.append(score)
        self._best_labels.append(label)
        self.times_s.append(step.time_s)
