"""Folders of PLY or PCD frames, a folder for each take and label, drawn back into depth images."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognizer.errors import DataError
from recognizer.sessions.importers.clips import Clip, LateClip
from recognizer.sessions.importers.png import counting_order
from recognizer.sessions.labels import canonical_person, typed_name
from sensors.calibration import Calibration, Floats

MAX_POINTS = 5_000_000
HEADER_BYTES = 65_536
FURTHEST_M = 30
"""A cloud that seems to lie further off is in millimetres."""
MIN_POINTS = 30
LEAST_SLOPE, MOST_SLOPE, MARGIN_SLOPE = 0.6, 2.0, 0.15
"""Of rays (x, y, 1): the image reaches at least, and at most, this far from the camera's axis."""
MAX_SIDE_PX = 1024


def find_clips(src: Path, fps: float, y_up: bool = False) -> list[LateClip]:
    """From SRC/LABEL/TAKE/ or SRC/PERSON/LABEL/TAKE/. The origin of each cloud is its camera."""
    if not src.is_dir():
        raise DataError(f"{src} is not a folder. Give the folder that holds a folder for each label.")
    takes = defaultdict(list)
    for path in src.rglob("*"):
        if path.suffix.lower() in (".ply", ".pcd") and not path.name.startswith("."):
            takes[path.parent].append(path)
    if not takes:
        raise DataError(f"{src} holds no PLY or PCD files. Lay them out as {src / 'LABEL/TAKE/1.ply'}.")
    clips: dict[str, LateClip] = {}
    for folder, paths in sorted(takes.items()):
        parts = folder.relative_to(src).parts
        if len(parts) not in (2, 3):
            raise DataError(f"{folder} is not {src / 'LABEL/TAKE'} or {src / 'PERSON/LABEL/TAKE'}. Move it.")
        if len({path.suffix.lower() for path in paths}) > 1:
            raise DataError(f"{folder} holds both PLY and PCD files. Keep one kind in a take.")
        name = "_".join(parts)
        if name.casefold() in clips:
            raise DataError(f"Two folders in {src} would both become {name}.mkv. Rename {folder}.")
        paths.sort(key=counting_order)
        try:
            label, person = typed_name(parts[-2]), canonical_person(typed_name("".join(parts[:-2])))
        except DataError as error:
            raise DataError(f"{folder}: {error}") from error
        clips[name.casefold()] = LateClip(name, partial(_clip, name, paths, fps, y_up, label, person))
    _check_open3d()
    return list(clips.values())


def _check_open3d() -> None:
    try:
        import open3d  # noqa: F401
    except ImportError as error:  # it draws nothing here, but is linked against OpenGL's loader
        raise DataError(
            f"PLY and PCD files are read by Open3D, which cannot be loaded ({error}). On Debian, install "
            "libegl1, libgl1, libgomp1 and libusb-1.0-0. No display is needed."
        ) from error


def _clip(name: str, paths: Sequence[Path], fps: float, y_up: bool, label: str, person: str) -> Clip:
    lens = _lens_for(paths, y_up)
    return Clip(name, partial(_draw_all, paths, lens, y_up), lens, fps, label, person)


def read_cloud(path: Path, y_up: bool) -> Floats:
    """(points, 3) metres in the camera's frame: x right, y down, z forward."""
    import open3d

    if not _announced_points(path):
        return np.empty((0, 3))
    with redirect_stdout(io.StringIO()) as log:  # the only place where Open3D admits a failure
        points = np.array(open3d.io.read_point_cloud(path, path.suffix.lower()[1:]).points)
    if "failed" in log.getvalue():
        raise _damaged(path)
    points = points[np.isfinite(points).all(axis=1) & (points[:, 2] != 0)]
    typical_z = np.median(points[:, 2]) if len(points) else 1
    # Half a turn, never a reflection: left stays left.
    turn = (1, -1, -1) if typical_z < 0 else (-1, -1, 1) if y_up else (1, 1, 1)
    points *= np.multiply(turn, 0.001 if abs(typical_z) > FURTHEST_M else 1)
    return np.asarray(points[(points[:, 2] > 0.05) & (points[:, 2] < 65)])


def _announced_points(path: Path) -> int:
    """Open3D allocates whatever a header claims, and pads a text file that is cut off with garbage."""
    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
        count = re.search(rb"^(?:element\s+vertex|POINTS)\s+(\d{1,18})\s", start, re.MULTILINE)
        end = re.search(rb"^(?:end_header|DATA \w+)[ \r]*\n", start, re.MULTILINE)
        if not count or not end:
            raise _damaged(path)
        points = int(count[1])
        if points > MAX_POINTS:
            raise DataError(f"{path} has over {MAX_POINTS:,} points. Give single frames of a depth camera.")
        file.seek(end.end())
        if (
            re.search(rb"^(format|DATA) ascii", start[: end.end()], re.MULTILINE)
            and sum(1 for _ in file) < points
        ):
            raise _damaged(path)
    return points


def _damaged(path: Path) -> DataError:
    return DataError(f"{path} is cut off, or is no point cloud. Replace or remove it.")


def _lens_for(paths: Sequence[Path], y_up: bool) -> Calibration:
    """A pinhole camera with about one pixel for each point, judged by up to five of the take's frames."""
    from scipy.spatial import KDTree

    clouds = (read_cloud(path, y_up) for path in paths[:: math.ceil(len(paths) / 5)])
    slopes = [cloud[:, :2] / cloud[:, 2:] for cloud in clouds if len(cloud) >= MIN_POINTS]
    if not slopes:
        raise DataError(f"The clouds in {paths[0].parent} are all but empty. Remove that take.")
    rays = np.unique(max(slopes, key=len), axis=0)
    distances, _ = KDTree(rays).query(rays[:: len(rays) // 500 + 1], [2, 9])
    nearest, eighth = np.median(distances, axis=0) / [1, math.sqrt(2)]
    # On a camera's raster the two agree. Scattered points need larger pixels, or many would stay empty.
    pitch = 1.03 * eighth * math.sqrt(eighth / nearest) if math.isfinite(eighth) else 0
    reach = np.clip(np.abs(np.concatenate(slopes)).max(axis=0) + MARGIN_SLOPE, LEAST_SLOPE, MOST_SLOPE)
    focal = float(1 / np.clip(pitch, 2 * reach.max() / MAX_SIDE_PX, 0.05))
    width, height = (2 * round(slope * focal) for slope in reach)
    return Calibration(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def _draw_all(paths: Sequence[Path], lens: Calibration, y_up: bool) -> Iterator[NDArray[np.uint16]]:
    for path in paths:
        x, y, z = read_cloud(path, y_up).T
        column, row = np.rint(x / z * lens.fx + lens.cx), np.rint(y / z * lens.fy + lens.cy)
        seen = (column >= 0) & (column < lens.width) & (row >= 0) & (row < lens.height)
        nothing = np.iinfo(np.uint16).max
        depth_mm = np.full(lens.height * lens.width, nothing, np.uint16)
        pixels = (row * lens.width + column)[seen].astype(np.int64)
        np.minimum.at(depth_mm, pixels, np.rint(z[seen] * 1000).astype(np.uint16))
        depth_mm[depth_mm == nothing] = 0
        yield depth_mm.reshape(lens.height, lens.width)
