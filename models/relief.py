"""The people finder's input: grids of relief, the distance behind an upright plane in metres."""

from typing import NamedTuple

REACH_M = 1.1
"""Relief is clipped to this. No reading counts as far behind, and out of view as hidden from the front."""


class Grid(NamedTuple):
    rows: int
    columns: int
    rows_above: int
    """How many rows lie above the anchor."""
    pitch_m: float


GLANCE = Grid(14, 12, 6, 0.07)
"""Head, shoulders and chest."""
BODY = Grid(64, 56, 24, 0.044)
"""Around the neck: room for a tall person with their arms in any direction."""
