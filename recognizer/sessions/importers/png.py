"""Folders of unmirrored 16-bit PNG images in millimetres, from any depth camera."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from recognizer.errors import DataError
from recognizer.sessions.importers.clips import Clip, LateClip
from sensors.calibration import MAX_SIDE_PX, Calibration


def find_clips(src: Path, intrinsics: tuple[float, float, float, float], fps: float) -> list[LateClip]:
    """One unlabelled clip for each folder of images in or below `src`. `intrinsics` is fx, fy, cx, cy."""
    if not src.is_dir():
        raise DataError(f"{src} is not a folder. Give the folder that holds the PNG images.")
    folders = defaultdict(list)
    for path in src.rglob("*"):
        if path.suffix.lower() == ".png" and not path.name.startswith("."):
            folders[path.parent].append(path)
    if not folders:
        raise DataError(f"{src} holds no PNG images. Give the folder that holds them.")
    clips: dict[str, LateClip] = {}
    for folder, images in sorted(folders.items()):
        images.sort(key=counting_order)
        name = "_".join(folder.relative_to(src).parts) or src.resolve().name
        if name.casefold() in clips:
            raise DataError(f"Two folders in {src} would both become {name}.mkv. Rename {folder}.")
        clips[name.casefold()] = LateClip(name, partial(_clip, name, images, intrinsics, fps))
    return list(clips.values())


def _clip(name: str, images: list[Path], intrinsics: tuple[float, float, float, float], fps: float) -> Clip:
    height, width = read_image(images[0]).shape
    lens = Calibration(width, height, *intrinsics)
    return Clip(name, partial(_read_images, images, (height, width)), lens, fps)


def read_image(path: Path) -> NDArray[np.uint16]:
    """(height, width), as stored."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PNG"]) as image:
            if image.mode != "I;16":
                raise DataError(f"{path} is not a 16-bit grey image. Keep only depth images in its folder.")
            if max(image.size) > MAX_SIDE_PX:
                raise DataError(f"{path} is over {MAX_SIDE_PX} pixels a side. Scale the images down.")
            return np.asarray(image, np.uint16)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise DataError(f"{path} cannot be read as a PNG image. Replace or remove it.") from error


def _read_images(paths: list[Path], shape: tuple[int, int]) -> Iterator[NDArray[np.uint16]]:
    for path in paths:
        depth_mm = read_image(path)
        if depth_mm.shape != shape:
            raise DataError(
                f"{path} is not the size of {paths[0].name}. Keep one camera's images in a folder."
            )
        yield depth_mm


def counting_order(path: Path) -> list[str | float]:
    """2.png before 10.png, and the timestamp 1.25.png before 1.5.png."""
    decimals = r"(\.\d+)?" if path.stem.count(".") == 1 else "()"
    parts = re.split(rf"(\d+){decimals}", path.stem.lower())
    return [
        int(part) if i % 3 == 1 else float(part or 0) if i % 3 == 2 else part for i, part in enumerate(parts)
    ]
