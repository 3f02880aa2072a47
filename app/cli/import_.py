"""`kinesic import`: a data set, or a folder of depth images, as sessions."""

import math
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import ForceOption, progress, tell
from recognizer.errors import DataError

MIN_FPS, MAX_FPS = 0.1, 1000
CLOUDS_FPS = 30.0


class Kind(StrEnum):
    UTD_MHAD = "utd-mhad"
    MSR_ACTION3D = "msr-action3d"
    NTU = "ntu"
    CLOUDS = "clouds"
    PNG = "png"


def import_(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help=", ".join(Kind))],
    src: Annotated[Path, typer.Argument(help="The data set's folder, or a folder of depth images.")],
    dest: Annotated[Path, typer.Argument(help="The folder for the sessions.")],
    intrinsics: Annotated[
        str | None, typer.Option(metavar="fx,fy,cx,cy", help="For png: the camera, in pixels.")
    ] = None,
    fps: Annotated[float | None, typer.Option(help="For png and clouds: frames a second.")] = None,
    y_up: Annotated[bool, typer.Option("--y-up", help="For clouds: y points up, and z forward.")] = False,
    force: ForceOption = False,
) -> None:
    """Make sessions from a data set, point clouds or depth images."""
    from recognizer.sessions.importers import clouds, msr_action3d, ntu, png, utd_mhad
    from recognizer.sessions.importers.clips import Clip, LateClip, import_clips

    clips: Sequence[Clip | LateClip]
    if y_up and kind is not Kind.CLOUDS:
        raise DataError("Only clouds have axes to choose. Leave out --y-up.")
    if kind is Kind.CLOUDS:
        if intrinsics is not None:
            raise DataError("Clouds need no camera. Leave out --intrinsics.")
        if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
            raise DataError(f"--fps is {fps:g}. Give a rate from {MIN_FPS} to {MAX_FPS}.")
        clips = clouds.find_clips(src, fps or CLOUDS_FPS, y_up)
    elif kind is Kind.PNG:
        if intrinsics is None or fps is None or not MIN_FPS <= fps <= MAX_FPS:
            raise DataError(
                "PNG images do not describe their camera. Add --intrinsics fx,fy,cx,cy "
                f"and --fps N (from {MIN_FPS} to {MAX_FPS})."
            )
        clips = png.find_clips(src, _parse_intrinsics(intrinsics), fps)
    elif intrinsics is not None or fps is not None:
        raise DataError(f"The camera of {kind} is known. Leave out --intrinsics and --fps.")
    else:
        data_set = {Kind.UTD_MHAD: utd_mhad, Kind.MSR_ACTION3D: msr_action3d, Kind.NTU: ntu}[kind]
        clips = data_set.find_clips(src)

    with progress("Importing") as report:
        written, kept, problems = import_clips(clips, dest, overwrite=force, on_progress=report)
    if problems:
        others = f" ({len(problems)} of {len(clips)} clips failed; {written} were imported.)"
        raise DataError(problems[0] + (others if len(clips) > 1 else ""))
    if not written:
        raise DataError(f"Every recording already exists in {dest}. Choose another folder, or add --force.")
    tell(f"Imported {written} into {dest}." + (f" Kept {kept} that were there already." if kept else ""))


def _parse_intrinsics(text: str) -> tuple[float, float, float, float]:
    try:
        fx, fy, cx, cy = map(float, text.split(","))
        if min(fx, fy) >= 1 and math.isfinite(fx + fy + cx + cy):
            return fx, fy, cx, cy
    except ValueError:
        pass
    raise DataError(f"--intrinsics is {text!r}. Give fx,fy,cx,cy in pixels, such as 525,525,319.5,239.5.")
