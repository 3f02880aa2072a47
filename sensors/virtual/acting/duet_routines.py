"""Scripted performances of two people. The same seed gives the same Duet."""

from collections.abc import Sequence

import numpy as np

from sensors.virtual.acting import behaviours
from sensors.virtual.acting.couple import Couple, Duet, Stance
from sensors.virtual.acting.duet_scripts import WALKS, duet_scripts
from sensors.virtual.acting.performer import Performer, Seed
from sensors.virtual.acting.rig import LEFT, RIGHT, SIDES
from sensors.virtual.acting.timeline import Timeline

DEMO_STANCE = Stance.apart(1.1)
# The other everyday scripts would point something out to a partner close by, or hold something out to them.
CLOSE_BY = {"talk": 8, "phone": 2, "hair": 1, "face": 1, "fold": 1, "hands_in": 1, "hands_on": 1, "drink": 1}
CLOSE_BY |= {"shrug": 1, "scratch": 1, "look": 1, "straighten": 1, "bend": 1, "stretch": 1}


def interaction(seed: Seed, label: str, performers: Sequence[Performer]) -> Duet:
    """One performance of any interaction but the WALKS, from rest to rest."""
    rng = np.random.default_rng(seed)
    scripts, line = duet_scripts(label), Timeline(rng, performers[0])
    script = scripts[line.pick([script.weight for script in scripts])]
    first, side = int(rng.integers(2)), LEFT if line.chance(0.3) else RIGHT
    turns_deg = [line.draw(turn) * SIDES[side] for turn in script.turns_deg][:: -1 if first else 1]
    gap_m = line.draw(script.gap_m) * (performers[0].scale + performers[1].scale) / 2
    couple = Couple(rng, performers, Stance.apart(gap_m, turns_deg))
    couple.play(script, first, side)
    return couple.duet()


def company(seed: Seed, performers: Sequence[Performer], gap_m: float, seconds: float) -> Duet:
    """No interaction: they stand, chat, or turn aside and gesture or do anything else."""
    rng = np.random.default_rng(seed)
    turns_deg = np.where(rng.random(2) < 0.55, rng.normal(0, 20, 2), rng.uniform(-180, 180, 2))
    couple = Couple(rng, performers, Stance.apart(gap_m, turns_deg.tolist()))
    for line, turn_deg in zip(couple.lines, turns_deg, strict=True):
        while line.now_s < seconds:
            behaviours.vary(line)
            _pass_time(line, aside=abs(turn_deg) > 65 and gap_m > 0.8, far=gap_m > 1.5)
            line.advance(line.rng.exponential(0.4))
    return couple.duet()


def passing_by(seed: Seed, performers: Sequence[Performer], seconds: float) -> Duet:
    """No interaction: one walks to and fro along x, past the other, who stands or walks the other way."""
    rng = np.random.default_rng(seed)
    aside_m, end_m = rng.uniform(0.75, 1.5) * rng.choice([-1, 1]), rng.uniform(1.7, 2.8)
    both = rng.random() < 0.25
    places = np.array([[-end_m, aside_m / 2], [end_m if both else 0, -aside_m / 2]])
    couple = Couple(rng, performers, Stance(places, np.array([-90, 90 if both else rng.uniform(-180, 180)])))
    while couple.wait(rng.uniform(0, 1)) < seconds:
        for line, (x_m, z_m) in zip(couple.lines[: 1 + both], couple.stance.places, strict=False):
            behaviours.walk(line, -x_m, z_m)
        if not both:
            _pass_time(couple.lines[1])
    return couple.duet()


def demo_duet(seed: Seed, label: str, performers: Sequence[Performer]) -> Duet:
    """One clear interaction, starting and ending in the same poses. Either of the WALKS shows both."""
    couple = Couple(seed, performers, DEMO_STANCE, plain=True)
    first, line = int(couple.rng.integers(2)), couple.lines[0]
    couple.wait(0.6)
    if label in WALKS:
        places = DEMO_STANCE.places.copy()
        places[first, 0] *= 2.8
        couple.take_up(DEMO_STANCE._replace(places=places))
        couple.wait(0.8)
    else:
        script = duet_scripts(label)[0]
        turns_deg = [line.draw(turn) for turn in script.turns_deg][:: -1 if first else 1]
        couple.take_up(Stance.apart(line.draw(script.gap_m), turns_deg))
        couple.play(script, first, RIGHT)
        couple.wait(0.5)
    couple.take_up(DEMO_STANCE)
    return couple.duet()


def _pass_time(line: Timeline, *, aside: bool = False, far: bool = False) -> None:
    if line.chance(0.3):
        behaviours.idle(line)
    elif aside and line.chance(0.4):
        behaviours.gesture(line)
    elif aside and far:
        behaviours.everyday(line)
    else:
        behaviours.everyday(line, list(CLOSE_BY)[line.pick(list(CLOSE_BY.values()))])
