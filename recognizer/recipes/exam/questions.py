"""The exam's takes, in named groups. They follow from the people alone: every model gets the same."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import numpy as np

from recognizer.recipes.staging.footage import Footage, msr_footage, utd_footage
from recognizer.recipes.staging.joined import JoinedTake
from recognizer.recipes.staging.montage import Montage, edit
from recognizer.recipes.staging.programmes import shuffled, trials
from recognizer.recipes.staging.scripted import EmptyTake, ScriptedTake
from recognizer.recipes.staging.settings import PLACEMENTS, VARIATIONS, Setting
from recognizer.recipes.staging.staged import StagedTake
from recognizer.recipes.staging.styles import SWIPE_DIRECTIONS, Style, Turn
from recognizer.sessions.importers.utd_mhad import ACTIONS
from recognizer.sessions.session import Take
from sensors.virtual.acting.routines import behaviour_routine
from sensors.virtual.acting.scripts import GESTURES
from sensors.virtual.body.figure import Held

OTHER_ACTIONS = tuple(action for action in ACTIONS if action not in GESTURES)
HELD_OUT_ACTIONS = ("baseball_swing", "arm_curl", "bowling", "lunge")
"""A model that is to be measured is trained without these."""
MSR_NEW_ACTIONS = ("side_boxing", "bend", "forward_kick", "side_kick", "golf_swing")
MSR_KNOWN_ACTIONS = ("hand_catch", "high_throw", "jog", "tennis_swing", "tennis_serve", "pick_up_and_throw")
"""UTD-MHAD has these kinds too. The rest of MSR Action3D are our gestures, or their near twins."""
MSR_PEOPLE = 10

SCRIPTED_BEHAVIOURS = (
    "gesture",
    "hand_already_up",
    "hand_stays_up",
    "three_swipes",
    "long_wave",
    "held_cross_arms",
)
EVERYDAY = (
    *("talking", "phone", "touching_hair", "touching_glasses", "drinking", "folded_arms"),
    *("walking_through", "entering_and_leaving"),
)
HELD: dict[str, Held] = {"phone": "phone", "drinking": "cup"}
SCRIPTED_SETTINGS = [
    setting for setting in PLACEMENTS.values() if setting.distance_m > 2 and setting.fps == 15
]
TURNS_IN_A_TAKE = 10
ALL_TRIALS = 4


class Part(StrEnum):
    JOINED = "Real depth, joined, no room"
    PLACED = "Real depth in rooms"
    VARIED = "Real depth in rooms, varied"
    BEHAVING = "Real depth in rooms, recut"
    SCRIPTED = "Scripted gestures"
    EVERYDAY = "Scripted everyday behaviour"
    EMPTY = "Empty rooms"
    MSR = "Real depth of MSR Action3D, joined, no room"


@dataclass(frozen=True)
class Question:
    part: Part
    name: str
    make: Callable[[np.random.Generator], Iterator[Take]]

    def takes(self) -> list[Take]:
        return list(self.make(np.random.default_rng(zlib.crc32(f"{self.part} {self.name}".encode()))))


@dataclass(frozen=True)
class Programme:
    """What each person shows: `trials` of each gesture, and one of each other action."""

    trials: int
    gestures: Sequence[str] = GESTURES
    others: Sequence[str] = ()
    style: Style = Style.WHOLE
    speed: float = 1.0

    def montages(self, footage: Footage, rng: np.random.Generator) -> list[Montage]:
        first = int(rng.integers(ALL_TRIALS))
        clips = trials(footage, self.gestures, self.trials, first) + trials(footage, self.others, 1, first)
        turns = shuffled((Turn(clip, self.style, self.speed) for clip in clips), rng)
        count = -(-len(turns) // TURNS_IN_A_TAKE)
        ends = [round(len(turns) * number / count) for number in range(count + 1)]
        ends = [end + (0 < end < len(turns) and turns[end].clip.label == "stand_up") for end in ends]
        return [edit(footage, turns[start:end], rng) for start, end in itertools.pairwise(ends)]


def questions(data: Path, people: Sequence[str]) -> list[Question]:
    """`people` are UTD-MHAD's. Nothing is staged until a question's takes are asked for."""
    footages = [utd_footage(data, person) for person in people]
    halves = OTHER_ACTIONS[:8], OTHER_ACTIONS[8:]
    front = Setting()

    def in_rooms(part: Part, name: str, setting: Setting, programme: Programme) -> Question:
        return Question(part, name, partial(_real, footages, programme, setting))

    return [
        Question(Part.JOINED, "every clip", partial(_real, footages, Programme(ALL_TRIALS, ACTIONS), None)),
        *(
            in_rooms(Part.PLACED, name, setting, Programme(2, others=halves[number % 2]))
            for number, (name, setting) in enumerate(PLACEMENTS.items())
        ),
        *(in_rooms(Part.VARIED, name, setting, Programme(1)) for name, setting in VARIATIONS.items()),
        in_rooms(Part.VARIED, "half speed", front, Programme(1, speed=0.5)),
        in_rooms(Part.VARIED, "double speed", front, Programme(1, speed=2)),
        in_rooms(Part.BEHAVING, "rest cut off", front, Programme(2, others=halves[0], style=Style.CUT)),
        in_rooms(Part.BEHAVING, "hand already up", front, Programme(1, style=Style.UP_BEFORE)),
        in_rooms(Part.BEHAVING, "hand stays up", front, Programme(1, style=Style.UP_AFTER)),
        in_rooms(Part.BEHAVING, "three swipes", front, Programme(3, [*SWIPE_DIRECTIONS], style=Style.THRICE)),
        in_rooms(Part.BEHAVING, "five-second wave", front, Programme(4, ["wave"], style=Style.PROLONGED)),
        in_rooms(
            Part.BEHAVING, "arms held crossed", front, Programme(4, ["cross_arms"], style=Style.PROLONGED)
        ),
        *(Question(Part.SCRIPTED, name, partial(_scripted, name, 3, 18)) for name in SCRIPTED_BEHAVIOURS),
        Question(Part.SCRIPTED, "seated", partial(_scripted, "gesture", 3, 18, seated=True)),
        *(Question(Part.EVERYDAY, name, partial(_scripted, name, 3, 25)) for name in EVERYDAY),
        Question(Part.EMPTY, "empty rooms", _empty),
        Question(Part.MSR, "other actions", partial(_msr, data)),
    ]


def _real(
    footages: Sequence[Footage], programme: Programme, setting: Setting | None, rng: np.random.Generator
) -> Iterator[Take]:
    """People take turns, so that the first few takes stand for all."""
    for montages in itertools.zip_longest(*(programme.montages(footage, rng) for footage in footages)):
        for montage in filter(None, montages):
            name = f"person {montage.footage.person}"
            yield StagedTake(name, montage, setting, _seed(rng)) if setting else JoinedTake(name, montage)


def _scripted(
    name: str, count: int, seconds: float, rng: np.random.Generator, seated: bool = False
) -> Iterator[Take]:
    for _ in range(count):
        motion = behaviour_routine(rng, name, seconds, seated=seated)
        setting = SCRIPTED_SETTINGS[rng.integers(len(SCRIPTED_SETTINGS))]
        yield ScriptedTake(name, motion, setting, _seed(rng), seated, HELD.get(name))


def _empty(rng: np.random.Generator) -> Iterator[Take]:
    for name, setting in [*PLACEMENTS.items()] * 2:
        yield EmptyTake(name, setting, _seed(rng), duration_s=6)


def _msr(data: Path, rng: np.random.Generator) -> Iterator[Take]:
    for person in range(1, MSR_PEOPLE + 1):
        footage = msr_footage(data, str(person), MSR_NEW_ACTIONS + MSR_KNOWN_ACTIONS)
        yield JoinedTake(f"person {person}", edit(footage, shuffled(map(Turn, footage.clips), rng), rng))


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
