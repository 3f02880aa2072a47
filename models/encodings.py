"""The tuned networks' inputs as plain arrays, for their graphs. Nothing here imports torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from models.clouds import Clouds
from models.point_sampling import Ball, group_points
from models.probes import probe_readings
from models.voxels import BODY_ROI, HAND_ROI, Patches, sparse_patches


def _patches(parts: Sequence[Clouds], probes: bool) -> list[NDArray[Any]]:
    rois = map(sparse_patches, parts, (BODY_ROI, HAND_ROI), strict=False)
    arrays = [array for patches in rois for array in patches]
    return [*arrays, probe_readings(parts[0])] if probes else arrays


def _groups(
    parts: Sequence[Clouds], sizes: Sequence[int], balls: Sequence[tuple[int, int, float]]
) -> list[NDArray[Any]]:
    drawn, kept, previous = sizes
    return list(group_points(parts[0], drawn, kept, previous, Ball(*balls[0]), Ball(*balls[1])))


_ENCODERS: dict[str, Callable[..., list[NDArray[Any]]]] = {"patches": _patches, "groups": _groups}


@dataclass(frozen=True)
class Encoding:
    """An encoder by its name, so that it can be stored as JSON."""

    name: str
    settings: Sequence[Any] = ()

    def __call__(self, parts: Sequence[Clouds]) -> list[NDArray[Any]]:
        return _ENCODERS[self.name](parts, *self.settings)

    def padded(self, arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        """The same input, in sizes that seldom change from step to step. Only those of patches ever do."""
        each = len(Patches._fields)
        sparse = len(arrays) // each * each if self.name == "patches" else 0
        rois = (Patches(*arrays[first : first + each]).padded() for first in range(0, sparse, each))
        return [*(array for roi in rois for array in roi), *arrays[sparse:]]


@runtime_checkable
class Exportable(Protocol):
    """A design whose network is all torch operations, and so can run as a graph.

    That network must say `x.shape[0]`, not `len(x)`, which a graph would keep as a constant.
    """

    @property
    def encoding(self) -> Encoding: ...
