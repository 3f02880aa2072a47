"""Reads resources/scripts/interactions.toml, whose head describes the format."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from resources import FOLDER
from sensors.virtual.acting.scripts import Range

type Beat = Mapping[str, Any]
"""A duration `t`, and key poses under `a`, `b` and `each`."""

INTERACTIONS = (
    *("approach", "depart", "handshake", "hug", "give", "point"),
    *("push", "punch", "kick", "pat_on_back", "touch_pocket"),
)
WALKS = INTERACTIONS[:2]
"""These need no script: they are how a couple goes from one stance to another."""


@dataclass(frozen=True)
class DuetScript:
    label: str
    gap_m: Range
    turns_deg: Sequence[Range] = ((-20, 20), (-20, 20))
    meeting_m: Range = -0.3
    weight: float = 1.0
    start: Sequence[Beat] = ()
    opening: Sequence[Beat] = ()
    keys: Sequence[Beat] = ()
    repeats: Range = 1
    closing: Sequence[Beat] = ()
    end: Sequence[Beat] = ()


@cache
def duet_scripts(label: str) -> Sequence[DuetScript]:
    """The ways of doing one interaction. The typical one comes first."""
    scripts: dict[str, DuetScript] = {}
    for name, fields in tomllib.loads((FOLDER / "scripts" / "interactions.toml").read_text("utf-8")).items():
        scripts[name] = (
            replace(scripts[fields.pop("like")], **fields) if "like" in fields else DuetScript(**fields)
        )
    return [script for script in scripts.values() if script.label == label]
