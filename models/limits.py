"""How large a model may be. docs/formats.md states these limits."""

from collections.abc import Iterator, Mapping
from typing import Any

MAX_BYTES = 2**30
MAX_LABELS = 1000
MIN_STEP_HZ, MAX_STEP_HZ = 1, 60

MAX_LISTED = 16
DESIGN_NUMBERS = {
    "time_layers": range(1, 11),
    "blocks": range(33),
    "grids": range(1, 65),
    "spacing": range(1, 17),
    "spacings": range(1, 17),
    "segment_frames": range(1, 17),
    "voxels": range(6, 65),
    "depth": range(1, 1025),
    "drawn_points": range(1, 8193),
    "kept_points": range(1, 8193),
    "previous_points": range(8193),
    "centroids": range(1, 513),
    "neighbours": range(1, 65),
    "first_widths": range(1, 4097),
    "second_widths": range(1, 4097),
    "spatial_widths": range(1, 4097),
}
"""The fields of a design that cost time or memory beyond its weights. The file's size limits all others."""


def excesses(labels: int, step_hz: float, design: Mapping[str, Any]) -> Iterator[str]:
    """The limits that a model passes. `design` is as its file gives it."""
    if labels > MAX_LABELS:
        yield f"a model may have {MAX_LABELS} gestures"
    if not MIN_STEP_HZ <= step_hz <= MAX_STEP_HZ:
        yield f"step_hz may be {MIN_STEP_HZ} to {MAX_STEP_HZ}"
    yield from _design_excesses(design)


def _design_excesses(design: Mapping[str, Any]) -> Iterator[str]:
    for name, value in design.items():
        if isinstance(value, dict):  # the base of a taught model
            yield from _design_excesses(value)
        elif allowed := DESIGN_NUMBERS.get(name):
            numbers = value if isinstance(value, list) else [value]
            if len(numbers) > MAX_LISTED:
                yield f"{name} may list {MAX_LISTED} numbers"
            elif not all(type(number) is int and number in allowed for number in numbers):
                yield f"{name} may be {allowed[0]} to {allowed[-1]}"
