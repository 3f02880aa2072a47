"""Takes as tracks, quickly. Finding people is nearly all of teaching's time."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.model_file import Model
from recognizer.sessions.session import Session, Take
from recognizer.stream.bodies import EARLY_STEPS
from recognizer.training.tracks import Track, prepare_tracks
from sensors.errors import SourceError
from sensors.frame import Frame
from sensors.mkv.reader import Recording

LEAST_HZ = 7.5


@dataclass(frozen=True)
class _Skimmed(Session):
    """Decodes only the frames that a pipeline at this rate would take."""

    step_hz: float

    def frames(self, wanted: object = None) -> Generator[Frame, None, None]:
        with Recording(self.path) as recording:
            steps = np.floor(recording.times_s * self.step_hz + EARLY_STEPS)
            for number in np.unique(steps, return_index=True)[1].tolist():
                with suppress(SourceError):  # a damaged frame counts as dropped
                    yield recording[number]


def read_tracks(
    takes: Sequence[Take],
    base: Model,
    every_step: bool,
    folder: Path,
    on_progress: Callable[[float, float], None],
) -> list[Track]:
    """At the base's rate. Unless `every_step` is needed, each second one repeats the one before:
    movement is measured over two steps anyway."""
    step_hz = base.step_hz if every_step or base.step_hz < 2 * LEAST_HZ else base.step_hz / 2
    skimmed = [_Skimmed(one.path, one.spans, step_hz) if isinstance(one, Session) else one for one in takes]
    prepared = prepare_tracks(skimmed, base.design.subject, step_hz, folder, on_progress)
    return [track.resampled(step_hz, base.step_hz) for tracks in prepared for track in tracks]
