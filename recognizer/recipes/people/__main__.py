"""Trains the people finder from nothing, on every core and on CUDA where there is one."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from models.network import best_device
from models.people_net import PeopleNet, Scout, save_people_net
from recognizer.parallel import map_on_all_cores
from recognizer.recipes.people.cast import RealBodies, read_real_bodies
from recognizer.recipes.people.examples import Examples, Job, joined, make_examples
from recognizer.recipes.people.fitting import fit

TRAINING_PEOPLE = ("1", "3", "5")
STILLS_A_JOB = 250
REAL_BODIES_A_JOB = 80
SCOUT_SHARE = 1 / 7  # of the stills and of the time that the examiner gets


def train(real: RealBodies, stills: int, seconds: float, out: Path) -> None:
    started_s = time.monotonic()

    def report(message: str) -> None:
        print(f"{time.monotonic() - started_s:4.0f} s  {message}", flush=True)

    def examples(count: int, scout: Scout | None) -> Examples:
        rng = np.random.default_rng(0)
        weights = {name: tensor.numpy() for name, tensor in scout.state_dict().items()} if scout else None
        jobs = [
            Job(
                (scout is None, first),
                min(STILLS_A_JOB, count - first),
                real.some(rng, REAL_BODIES_A_JOB),
                weights,
            )
            for first in range(0, count, STILLS_A_JOB)
        ]
        made = joined(list(map_on_all_cores(make_examples, jobs)))
        report(f"{len(made.is_person)} patches, {made.is_person.sum()} of them at a neck")
        return made

    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    net, device = PeopleNet(), best_device()
    batch = 512 if device.type == "cuda" else 64
    fit(
        net.scout,
        examples(round(SCOUT_SHARE * stills), None),
        SCOUT_SHARE * seconds,
        16 * batch,
        device,
        report,
    )
    steps = fit(net.examiner, examples(stills, net.scout), seconds, batch, device, report)
    card = {
        "trained_on": f"Virtual rooms and bodies; bodies of UTD-MHAD people {', '.join(TRAINING_PEOPLE)}",
        "credit": "UTD-MHAD: Chen, Jafari and Kehtarnavaz, ICIP 2015",
        "recipe": f"{stills} stills; {steps} steps of {batch} patches on {device.type}",
    }
    save_people_net(net, out, card)


def main() -> None:
    parser = argparse.ArgumentParser("python -m recognizer.recipes.people", description=__doc__)
    parser.add_argument("bodies", type=Path, help="a .npz of real bodies, made from --data if it is missing")
    parser.add_argument("out", type=Path, help="the .safetensors file to write")
    parser.add_argument("--data", type=Path, default="data", help="the folder that holds utd-mhad/")
    parser.add_argument("--stills", type=int, default=80_000)
    parser.add_argument("--seconds", type=float, default=170, help="how long to train the examiner")
    arguments = parser.parse_args()
    if not arguments.bodies.exists():
        np.savez_compressed(arguments.bodies, **read_real_bodies(arguments.data, TRAINING_PEOPLE)._asdict())
    with np.load(arguments.bodies) as stored:
        real = RealBodies(**stored)
    train(real, arguments.stills, arguments.seconds, arguments.out)


if __name__ == "__main__":
    main()
