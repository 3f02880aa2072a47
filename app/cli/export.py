"""`kinesic export`: one frame of a recording, for other programs."""

import math
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import ForceOption, check_output, progress, tell
from recognizer.errors import DataError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from sensors.frame import Frame
    from sensors.mkv.reader import Recording


def export(
    file: Annotated[Path, typer.Argument(help="A .mkv recording.")],
    out: Annotated[Path, typer.Argument(help="A .ply point cloud, or a 16-bit .png image.")],
    frame: Annotated[int, typer.Option("--frame", min=0, help="Which frame, counted from 0.")] = 0,
    people: Annotated[
        bool, typer.Option("--people", help="PNG: track numbers, 0 for nobody. PLY: only people's points.")
    ] = False,
    force: ForceOption = False,
) -> None:
    """Save one frame as a point cloud in metres, a depth image in millimetres, or a map of its people."""
    kind = out.suffix.lower()
    if kind not in (".ply", ".png"):
        raise DataError(f"Kinesic cannot write {out.name}. Give a name that ends in .ply or .png.")
    check_output(out, force)

    from dataclasses import replace

    from PIL import Image

    from models.whole_file import replacing
    from sensors.mkv.reader import Recording

    with Recording(file) as recording:
        if frame >= len(recording):
            raise DataError(f"{file} has {len(recording)} frames, counted from 0. Give a lower --frame.")
        chosen = recording[frame]
        tracks = _tracks(recording, chosen) if people else None
    with replacing(out) as draft:
        if kind == ".png":
            Image.fromarray(chosen.depth_mm if tracks is None else tracks).save(draft, "PNG")
        elif tracks is None:
            _write_ply(draft, chosen)
        else:
            _write_ply(draft, replace(chosen, depth_mm=chosen.depth_mm * (tracks > 0)))


def _tracks(recording: Recording, chosen: Frame) -> NDArray[np.uint16]:
    """Track numbers depend on all that went before, so the finder runs from the start."""
    from recognizer.scene.finder import UPDATE_HZ, PeopleFinder

    finder, first_us, due_us = PeopleFinder(), None, -math.inf
    frames = recording.frames(lambda timestamp_us: timestamp_us >= min(due_us, chosen.timestamp_us))
    with closing(frames), progress("Following people") as report:
        for earlier in takewhile(lambda frame: frame.timestamp_us < chosen.timestamp_us, frames):
            finder.update(earlier)
            due_us = earlier.timestamp_us + 0.9e6 / UPDATE_HZ
            first_us = earlier.timestamp_us if first_us is None else first_us
            report(earlier.timestamp_us - first_us, chosen.timestamp_us - first_us)
    if recording.warning:
        tell(recording.warning)
    return finder.update(chosen).paint(chosen)


def _write_ply(path: Path, frame: Frame) -> None:
    # Open3D takes a second to import, refuses an empty cloud and reports a failed write only in its log.
    cloud = frame.cloud().astype("<f4")
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(cloud)}\n{properties}end_header\n"
    path.write_bytes(header.encode("ascii") + cloud.tobytes())
