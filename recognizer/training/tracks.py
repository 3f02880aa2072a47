"""Takes, run once through the live pipeline's first half and kept on disk as each person's clouds."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from models.clouds import Subject
from models.whole_file import write_whole
from recognizer.evaluation.scoring import performer
from recognizer.parallel import map_on_all_cores
from recognizer.scene.scene import Person
from recognizer.sessions.labels import IGNORE, Span
from recognizer.sessions.session import Take
from recognizer.stream.bodies import Body, BodyWatcher, Observation
from recognizer.training.provenance import TRACK_MAKERS, digest, digest_of_files

POINT_BYTES = 6
MIN_STEPS = 4


@dataclass(frozen=True, eq=False, slots=True)
class Track:
    """One body's unbroken stay in view."""

    points_path: Path
    bounds: NDArray[np.int64]
    """(steps, parts, 2): the rows of `points()` that each step's cloud begins and ends at."""
    spans: tuple[Span, ...]
    """In seconds from the track's first step."""

    def __len__(self) -> int:
        return len(self.bounds)

    def points(self) -> NDArray[np.int16]:
        """(points, 3) millimetres in the body frame. Mapped, not read, so any amount of data fits."""
        return np.asarray(np.memmap(self.points_path, np.int16, "r")).reshape(-1, 3)

    def resampled(self, from_hz: float, to_hz: float) -> Track:
        """What a pipeline that steps more slowly would have kept."""
        return replace(self, bounds=self.bounds[np.arange(0, len(self), from_hz / to_hz).astype(np.int64)])


def prepare_tracks(
    takes: Sequence[Take],
    subject: Subject,
    step_hz: float,
    folder: Path,
    on_progress: Callable[[float, float], None],
) -> list[list[Track]]:
    """Each take's tracks. Uses every core, and skips the takes that `folder` already holds."""
    folder.mkdir(parents=True, exist_ok=True)
    stems = [folder / fingerprint(take, subject, step_hz) for take in takes]
    jobs = [(take, subject, step_hz, stem) for stem, take in dict(zip(stems, takes, strict=True)).items()]
    jobs = [job for job in jobs if not _index(job[-1]).exists()]
    for done, _ in enumerate(map_on_all_cores(_prepare, jobs), start=1):
        on_progress(done, len(jobs))
    return [_load(stem) for stem in stems]


def fingerprint(take: Take, subject: Subject, step_hz: float) -> str:
    """Changes when the take, its labels, or the code and weights that find its people do."""
    return digest((take.identity, take.spans, subject, step_hz, digest_of_files(TRACK_MAKERS)))


@dataclass
class _Stay:
    start_s: float
    bounds: list[list[tuple[int, int]]] = field(default_factory=list)


def _prepare(job: tuple[Take, Subject, float, Path]) -> None:
    take, subject, step_hz, stem = job
    watcher = BodyWatcher(subject, step_hz)
    stays: dict[Body, _Stay] = {}
    votes: dict[Span, Counter[Body]] = defaultdict(Counter)
    with stem.with_suffix(".points").open("wb") as file:
        for frame in take.frames(watcher.wants):
            if (seen := watcher.push(frame)) is None:
                continue
            for body in seen.bodies:
                bounds = stays.setdefault(body, _Stay(seen.time_s)).bounds
                bounds += [*bounds[-1:] * seen.missed_steps, [_append(file, part) for part in body.parts]]
            for span in take.spans:
                if span.start_s <= seen.time_s <= span.end_s and (who := performer(span, seen.scene.people)):
                    votes[span].update(_body_of(who, seen))
    performers = {span: count.most_common(1)[0][0] for span, count in votes.items() if count}

    stored = []
    for body, stay in stays.items():
        duration_s = len(stay.bounds) / step_hz
        spans = []
        for span in take.spans:
            own = replace(span, start_s=span.start_s - stay.start_s, end_s=span.end_s - stay.start_s)
            if own.end_s > 0 and own.start_s < duration_s:
                # A label says nothing about the others in view, and half a gesture teaches nothing.
                seen_s = min(own.end_s, duration_s) - max(own.start_s, 0)
                whole = performers.get(span) is body and seen_s > 0.75 * (span.end_s - span.start_s)
                spans.append(vars(own if whole else replace(own, label=IGNORE)))
        if len(stay.bounds) >= MIN_STEPS:
            stored.append({"bounds": stay.bounds, "spans": spans})
    write_whole(_index(stem), json.dumps(stored).encode())


def _body_of(who: Person, seen: Observation) -> list[Body]:
    """The body that holds this person, if any. Of several pairs, the closest."""
    places = {person.track: person.centre[::2] for person in seen.scene.people}

    def apart_m(body: Body) -> float:
        return max(math.dist(places[who.track], places.get(track, (math.inf, 0))) for track in body.tracks)

    return sorted((body for body in seen.bodies if who.track in body.tracks), key=apart_m)[:1]


def _append(file: BinaryIO, cloud: NDArray[np.float32]) -> tuple[int, int]:
    first = file.tell() // POINT_BYTES
    file.write(np.rint(cloud * 1000).astype(np.int16).tobytes())
    return first, first + len(cloud)


def _index(stem: Path) -> Path:
    return stem.with_suffix(".json")


def _load(stem: Path) -> list[Track]:
    return [
        Track(stem.with_suffix(".points"), np.array(one["bounds"]), tuple(Span(**s) for s in one["spans"]))
        for one in json.loads(_index(stem).read_text("utf-8"))
    ]
