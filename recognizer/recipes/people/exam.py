"""Scores the people finder: `python -m recognizer.recipes.people.exam`."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image

from models.people_graphs import PeopleGraphs, open_people_graphs
from recognizer.recipes.people.cast import read_real_bodies
from recognizer.recipes.people.examples import HAND_M, bust_cells
from recognizer.recipes.people.stills import LENSES, Still, random_stills
from recognizer.scene.finder import SHIPPED_NET, UPDATE_HZ, PeopleFinder
from recognizer.scene.level import Level
from recognizer.scene.scene import Scene
from recognizer.sessions.importers import msr_action3d, utd_mhad
from recognizer.sessions.importers.clips import Clip
from recognizer.sessions.importers.png import read_image
from sensors.calibration import Calibration
from sensors.frame import Frame
from sensors.virtual.lenses import KINECT_1
from sensors.virtual.noise import random_noise
from sensors.virtual.room.layout import random_room
from sensors.virtual.stage import Camera, Stage

VALIDATION_PERSON = "7"
EMPTY_S = 4
IN_PLAIN_VIEW_CELLS = 60  # about half of an adult's head, shoulders and chest


class RoomResult(NamedTuple):
    name: str
    people: int
    found: int
    iou: float | None
    """Of all people's pixels against the supplied mask, where there is one and somebody is in it."""


def play_still(frame: Frame, net: PeopleGraphs | None = None) -> Scene:
    """The scene after one second of the same frame."""
    finder = PeopleFinder(net=net)
    return [finder.update(replace(frame, timestamp_us=n * 1_000_000 // UPDATE_HZ)) for n in range(UPDATE_HZ)][
        -1
    ]


def real_rooms(folder: Path, net: PeopleGraphs | None = None) -> Iterator[RoomResult]:
    """Each of `folder`/*/depth/*.png, with a scene.json and perhaps a mask/ beside its depth/."""
    for path in sorted(folder.glob("*/depth/*.png")):
        room = path.parents[1]
        facts = json.loads((room / "scene.json").read_bytes())
        lens = Calibration(*(facts[key] for key in ("width", "height", "fx", "fy", "cx", "cy")))
        frame = Frame(read_image(path), 0, lens)
        scene, iou = play_still(frame, net), None
        if facts["people"] and (mask := room / "mask" / path.name).exists():
            iou = _iou(scene.paint(frame) > 0, np.array(Image.open(mask)) > 0)
        yield RoomResult(f"{room.name}/{path.stem}", facts["people"], len(scene.people), iou)


def _iou(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> float:
    return float(np.sum(one & other) / np.sum(one | other))


def _report_rooms(folder: Path, net: PeopleGraphs) -> None:
    results = list(real_rooms(folder, net))
    ious = [result.iou for result in results if result.iou is not None]
    wrong = [f"{r.name}: {r.found} for {r.people}" for r in results if r.found != r.people]
    typer.echo(f"Real rooms: right count in {len(results) - len(wrong)} of {len(results)} {wrong}")
    typer.echo(f"  IoU of {len(ious)} masks: mean {np.mean(ious):.3f}, least {min(ious):.3f}")


def _report_clips(name: str, clips: list[Clip], net: PeopleGraphs) -> None:
    """With the background cut away, every reading is the one person's."""
    at_once = one_track = 0
    kept = []
    for clip in clips:
        finder = PeopleFinder(net=net)
        tracks = []
        for index, depth_mm in list(enumerate(clip.read()))[:: round(clip.fps / UPDATE_HZ)]:
            frame = Frame(depth_mm, round(index * 1e6 / clip.fps), clip.calibration)
            if readings := np.count_nonzero(depth_mm):
                scene = finder.update(frame)
                tracks.append([person.track for person in scene.people])
                kept.append(np.count_nonzero(scene.paint(frame)) / readings)
        at_once += tracks[:1] == [[1]]
        one_track += all(found == [1] for found in tracks)
    typer.echo(
        f"{name}: of {len(clips)} clips, found at once in {at_once}, one track throughout in {one_track}"
    )
    typer.echo(
        f"  pixels kept: mean {np.mean(kept):.4f}, in the worst 1% of frames {np.percentile(kept, 1):.3f}"
    )


def _report_stills(stills: Iterator[Still], net: PeopleGraphs) -> None:
    """Each still is a first frame, with no history to help."""
    ious, hands, phantoms, tilts = [], [], [], []
    for still in stills:
        scene = PeopleFinder(net=net).update(still.frame)
        painted, owners = scene.paint(still.frame), still.owners
        phantoms.append(sum(np.mean(owners[painted == p.track] > 0) < 0.3 for p in scene.people))
        tilts.append(scene.level.degrees_from(Level.from_down(np.array(still.camera.gravity))))
        z = still.frame.depth_mm * 0.001
        for index in np.flatnonzero(bust_cells(still) >= IN_PLAIN_VIEW_CELLS):
            own = owners == index + 1
            track = np.bincount(painted[own]).argmax()
            ious.append(_iou(own, painted == track) if track else 0.0)
            points = np.stack([*(still.frame.calibration.rays[:, own] * z[own]), z[own]], axis=1)
            for hand in still.landmarks[index, 1:] if ious[-1] > 0.5 else ():
                near = np.linalg.norm(points - hand, axis=1) < HAND_M / 2
                hands.append(np.mean(painted[own][near] == track) if near.sum() > 20 else math.nan)
    found, kept = np.array(ious) > 0.5, np.array(hands)[np.isfinite(hands)]
    typer.echo(f"Virtual stills: {found.mean():.1%} of {len(found)} people found in the first frame")
    typer.echo(
        f"  IoU of those: mean {np.array(ious)[found].mean():.3f}; hands kept: {np.mean(kept > 0.5):.1%}"
    )
    typer.echo(f"  phantoms: {sum(phantoms)} in {len(phantoms)} stills")
    typer.echo(
        f"  level: median error {np.median(tilts):.2f} degrees, {np.mean(np.less(tilts, 3)):.0%} under 3"
    )


def _report_empty_rooms(count: int, net: PeopleGraphs) -> None:
    haunted = 0
    for seed in range(count):
        rng = np.random.default_rng([2026, seed])
        camera = Camera(height_m := rng.uniform(0.7, 2.2), math.atan2(height_m - 1.1, 2.5))
        lens = list(LENSES)[seed % len(LENSES)]
        room, noise = random_room(seed, camera), random_noise(rng, lens is KINECT_1)
        finder, stage = PeopleFinder(net=net), Stage(lens, camera, room, (), noise, UPDATE_HZ, seed, EMPTY_S)
        haunted += any(finder.update(frame).people for frame in stage.frames())
    typer.echo(f"Furnished empty rooms, {EMPTY_S} s each: somebody is seen in {haunted} of {count}")


def main(
    data: Annotated[Path, typer.Option(envvar="KINESIC_DATA", help="Holds the unpacked data sets.")],
    weights: Path = SHIPPED_NET,
    stills: int = 1000,
    every: Annotated[int, typer.Option(help="Take one clip in this many.")] = 1,
    held_out: Annotated[
        bool, typer.Option(help="Also rooms/ and MSR Action3D: not for choosing by.")
    ] = False,
) -> None:
    net = open_people_graphs(weights)
    real = read_real_bodies(data, [VALIDATION_PERSON])
    _report_stills(islice(random_stills(np.random.default_rng(2027), real), stills), net)
    _report_empty_rooms(stills // 10, net)
    clips = [clip for clip in utd_mhad.find_clips(data / "utd-mhad") if clip.person == VALIDATION_PERSON]
    _report_clips(f"UTD-MHAD person {VALIDATION_PERSON}", clips[::every], net)
    if held_out:
        _report_clips("MSR Action3D", msr_action3d.find_clips(data / "msr-action3d")[::every], net)
        _report_rooms(data / "rooms", net)


if __name__ == "__main__":
    typer.run(main)
