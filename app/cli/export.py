"""`kinesic export`: one frame of a recording, for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import ForceOption, check_output, progress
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

    from sensors.mkv.reader import Recording

    with Recording(file) as recording:
        if frame >= len(recording):
            raise DataError(f"{file} has {len(recording)} frames, counted from 0. Give a lower --frame.")
        chosen = recording[frame]
        tracks = _tracks(recording, frame) if people else None
    if kind == ".png":
        Image.fromarray(chosen.depth_mm if tracks is None else tracks).save(out, "PNG")
    else:
        _write_ply(
            out, chosen if tracks is None else replace(chosen, depth_mm=chosen.depth_mm * (tracks > 0))
        )


def _tracks(recording: "Recording", index: int) -> "NDArray[np.uint16]":
    """Track numbers depend on all that went before, so the finder runs from the start."""
    from recognizer.scene.finder import UPDATE_HZ, PeopleFinder

    finder = PeopleFinder()
    with progress("Following people") as report:
        due_s = 0.0
        for earlier, time_s in enumerate(recording.times_s[:index]):
            if time_s >= due_s:
                finder.update(recording[earlier])
                due_s = time_s + 0.9 / UPDATE_HZ
                report(earlier, index)
    return finder.update(recording[index]).paint(recording[index])


def _write_ply(path: Path, frame: "Frame") -> None:
    # Open3D takes a second to import, refuses an empty cloud and reports a failed write only in its log.
    cloud = frame.cloud().astype("<f4")
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(cloud)}\n{properties}end_header\n"
    path.write_bytes(header.encode("ascii") + cloud.tobytes())
