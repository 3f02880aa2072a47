"""What is to be recorded, and how far a session has come with it."""

import itertools
import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from recognizer.errors import DataError
from recognizer.sessions.labels import IGNORE, canonical_person, labels_path, read_labels, typed_name
from recognizer.versioned import read_versioned, write_versioned
from sensors.errors import MALFORMED_JSON

FORMAT_VERSION = 1
PLAN_ENDING = ".plan.json"
MAX_GESTURES = 50
MAX_FREE_GESTURES = 9
MAX_REPEATS = 100
MAX_NATURAL_S = 600
DEFAULT_REPEATS = 5
DEFAULT_NATURAL_S = 30


@dataclass(frozen=True)
class Plan:
    gestures: tuple[str, ...]
    person: str
    repeats: int = DEFAULT_REPEATS
    natural_s: int = DEFAULT_NATURAL_S
    pair: bool = False
    """Two people make each gesture together."""
    free: bool = False
    """No prompts: number keys choose among the gestures."""

    def __post_init__(self) -> None:
        names = tuple(dict.fromkeys(filter(None, map(typed_name, self.gestures))))
        object.__setattr__(self, "gestures", names)
        object.__setattr__(self, "person", canonical_person(typed_name(self.person)))
        most = MAX_FREE_GESTURES if self.free else MAX_GESTURES
        if not names:
            raise DataError("No gesture is named. List them with commas, as in: flap, stir.")
        if len(names) > most:
            raise DataError(f"{len(names)} gestures are too many. Record at most {most} in one session.")
        if IGNORE in names:
            raise DataError(f"A gesture cannot be called {IGNORE}, which marks unused time. Rename it.")
        if not self.person:
            raise DataError("The person is not named. Give a name or a number, the same in each session.")
        if not (isinstance(self.repeats, int) and 1 <= self.repeats <= MAX_REPEATS):
            raise DataError(f"Cannot repeat each gesture {self.repeats} times. Choose 1 to {MAX_REPEATS}.")
        if not 0 <= self.natural_s <= MAX_NATURAL_S:
            raise DataError(f"Natural movement cannot last {self.natural_s} s. Choose 0 to {MAX_NATURAL_S}.")

    @property
    def takes(self) -> int:
        return self.repeats * len(self.gestures)


def presets() -> dict[str, tuple[str, ...]]:
    """Lists of gestures that can be named as a whole."""
    from sensors.virtual.acting.scripts import SCRIPT_FILES

    return dict(SCRIPT_FILES)


def named(text: str) -> tuple[str, ...]:
    """The gestures of a preset, or of a typed list. A Japanese keyboard has commas of its own."""
    listed = re.split("[,;\n\N{IDEOGRAPHIC COMMA}\N{FULLWIDTH COMMA}]", text)
    return presets().get(text.strip().lower(), tuple(listed))


def plan_path(first_recording: Path) -> Path:
    return first_recording.with_suffix(PLAN_ENDING)


@dataclass(frozen=True)
class Course:
    """A plan and the recordings made for it: one, and another each time it was resumed."""

    path: Path
    """Of the plan's file."""
    plan: Plan
    recordings: tuple[Path, ...] = ()
    natural_recorded: bool = False

    def owed(self, rng: np.random.Generator) -> list[str]:
        """The takes that the labels files still lack, shuffled round by round, with no gesture twice running.

        So a take whose label was deleted is asked for again.
        """
        made = Counter(
            span.label
            for recording in self.recordings
            if recording.exists() and labels_path(recording).exists()
            for span in read_labels(labels_path(recording))
        )
        order: list[str] = []
        for number in range(self.plan.repeats):
            due = [label for label in self.plan.gestures if made[label] <= number]
            due = [due[index] for index in rng.permutation(len(due))]
            order += due[::-1] if order[-1:] == due[:1] else due
        return order

    @property
    def natural_owed_s(self) -> int:
        return 0 if self.natural_recorded else self.plan.natural_s

    def continued(self) -> Self:
        """With one more recording, under a name that nothing has yet."""
        stem = self.path.name.removesuffix(PLAN_ENDING)
        parts = (self.path.with_name(f"{stem}-part{number}.mkv") for number in itertools.count(2))
        free = next(part for part in parts if not part.exists() and not labels_path(part).exists())
        return replace(self, recordings=(*self.recordings, free))

    def save(self) -> None:
        stored = {
            "plan": asdict(self.plan),
            "recordings": [recording.name for recording in self.recordings],
            "natural_recorded": self.natural_recorded,
        }
        write_versioned(self.path, FORMAT_VERSION, stored)


def new_course(recording: Path, plan: Plan) -> Course:
    return Course(plan_path(recording), plan, (recording,))


def load_course(path: Path) -> Course:
    """From a plan's file."""
    if not path.is_file():
        raise DataError(f"There is nothing to resume: {path} is missing. Name the session's first recording.")
    try:
        stored = read_versioned(path, FORMAT_VERSION)
        recordings = tuple(path.with_name(name) for name in stored["recordings"])
        return Course(path, Plan(**stored["plan"]), recordings, bool(stored["natural_recorded"]))
    except MALFORMED_JSON as error:
        raise DataError(
            f"{path} is damaged. The recordings are not affected: start a new session."
        ) from error
