"""What happens in a take: recorded and scripted interactions, and all that is none."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from recognizer.recipes.interactions.takes import RenderedTake, filmed
from sensors.calibration import Calibration
from sensors.virtual.acting.couple import Duet
from sensors.virtual.acting.duet_routines import company, interaction, passing_by
from sensors.virtual.acting.duet_scripts import INTERACTIONS, WALKS
from sensors.virtual.acting.duets import aligned, chain, moved, recast, stance_at
from sensors.virtual.acting.editing import trim
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import mixed_routine
from sensors.virtual.acting.skeleton_files import PairClip
from sensors.virtual.motion import Motion

PIECES = 6
NEGATIVE_S = 12
MAX_SPEED = 1.25
CLIP_TURN_DEG = 45
AT_A_DISTANCE = ("handshake", "give", "push", "punch", "kick")
"""Each half of these can be done into the air."""

type Maker = Callable[[np.random.Generator], RenderedTake]


def seeded_takes(kinds: Iterable[tuple[int, Maker]], size: float, seed: int) -> list[list[RenderedTake]]:
    """For each count and maker, `size` times that many takes, each from a seed of its own."""
    return [
        [make(np.random.default_rng([seed, kind, number])) for number in range(math.ceil(size * count))]
        for kind, (count, make) in enumerate(kinds)
    ]


def random_pair(rng: np.random.Generator) -> list[Performer]:
    """Of any height, and mostly alike, since recorded hands meet only between such bodies."""
    usual_m = rng.uniform(1.25, 1.5) if rng.random() < 0.07 else rng.normal(1.7, 0.07)
    heights_m = usual_m * np.exp(rng.normal(0, 0.08 if rng.random() < 0.15 else 0.035, 2))
    return [Performer.random(rng, height_m) for height_m in heights_m.clip(1.15, 2.02).tolist()]


def interacting(rng: np.random.Generator, clips: Sequence[PairClip], scripted_share: float) -> RenderedTake:
    """About half a minute of interactions, with pauses, chat and gestures apart between them.

    Every label is equally likely. One that `clips` has is scripted in `scripted_share` of its turns.
    """
    performers = random_pair(rng)
    pieces = [_piece(rng, performers, clips, scripted_share) for _ in range(PIECES)]
    return filmed("interacting", chain(rng, pieces, performers), rng, _max_turn_deg(rng))


def in_company(rng: np.random.Generator) -> RenderedTake:
    duet = company(rng, random_pair(rng), rng.uniform(0.65, 2.4), NEGATIVE_S)
    return filmed("in company", duet, rng, _max_turn_deg(rng))


def passing(rng: np.random.Generator) -> RenderedTake:
    return filmed("passing", passing_by(rng, random_pair(rng), NEGATIVE_S), rng, _max_turn_deg(rng))


def alone(rng: np.random.Generator, clips: Sequence[PairClip]) -> RenderedTake:
    """One person goes through their half of some interactions, or gestures and walks about."""
    if rng.random() < 0.5:
        motion = interacting(rng, clips, 0.4).motions[0]
    else:
        motion = mixed_routine(rng, NEGATIVE_S, gesture_share=0.3, roam_m=0.8)
    return filmed("alone", [replace(motion, acts=())], rng, 90)


def recorded_clip(
    clip: PairClip, seed: int, max_turn_deg: float = CLIP_TURN_DEG, max_speed: float = MAX_SPEED
) -> RenderedTake:
    """The clip and nothing else, on new bodies. Recipes that use the same seed share its preparation."""
    first, second = clip.motions
    rng = np.random.default_rng([seed, zlib.crc32(first.joints.tobytes())])
    duet = recast((first, second), [performer.height_m for performer in random_pair(rng)], rng, max_speed)
    return filmed(clip.label, aligned(duet, np.zeros(2)), rng, max_turn_deg)


def scripted_clip(
    rng: np.random.Generator, cut_share: float = 0.0, lens: Calibration | None = None
) -> RenderedTake:
    """One scripted interaction. With `cut_share`, it starts that far into the act and ends with it."""
    label = str(rng.choice([label for label in INTERACTIONS if label not in WALKS]))
    duet = interaction(rng, label, random_pair(rng))
    start_s, end_s, _ = duet[0].acts[0]
    start_s, end_s = (
        (start_s + cut_share * (end_s - start_s), end_s) if cut_share else (start_s - 0.2, end_s + 0.7)
    )
    return filmed(label, [trim(motion, start_s, end_s) for motion in duet], rng, _max_turn_deg(rng), lens)


def _max_turn_deg(rng: np.random.Generator) -> float:
    return 80 if rng.random() < 0.3 else 50


def _piece(
    rng: np.random.Generator,
    performers: Sequence[Performer],
    clips: Sequence[PairClip],
    scripted_share: float,
) -> Duet:
    if rng.random() < 0.14:
        gap_m = rng.uniform(0.7, 1.5) if rng.random() < 0.55 else rng.uniform(1.8, 3.1)
        return company(rng, performers, gap_m, rng.uniform(0.5, 2.5))
    # Joining the pieces adds approaches and departures of its own.
    odds = np.array([0.4 if label in WALKS else 1 for label in INTERACTIONS])
    label = INTERACTIONS[rng.choice(len(odds), p=odds / odds.sum())]
    recorded = [clip for clip in clips if clip.label == label]
    if label in WALKS and not recorded:
        return company(rng, performers, rng.uniform(1.8, 3.1), 0.5)
    if recorded and (label in WALKS or rng.random() >= scripted_share):
        first, second = recorded[rng.integers(len(recorded))].motions
        duet = recast((first, second), [performer.height_m for performer in performers], rng, MAX_SPEED)
    else:
        duet = interaction(rng, label, performers)
    return _turned_away(duet, rng) if label in AT_A_DISTANCE and rng.random() < 0.1 else duet


def _turned_away(duet: Duet, rng: np.random.Generator) -> Duet:
    """The same movements, made away from each other: no interaction."""
    places = stance_at(duet, 0).places

    def turned(motion: Motion, place: np.ndarray) -> Motion:
        further = place + 0.3 * (place - places.mean(axis=0))
        return replace(moved(motion, place, further, rng.uniform(80, 130) * rng.choice([-1, 1])), acts=())

    return turned(duet[0], places[0]), turned(duet[1], places[1])
