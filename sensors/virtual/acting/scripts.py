"""Reads the scripts in resources/scripts. docs/gesture-scripts.md describes the format."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from resources import FOLDER

type Key = Mapping[str, Any]
"""A key pose: the controls that change, each a number or a [low, high] range."""
type Range = float | Sequence[float]

GESTURES = (
    "swipe_left",
    "swipe_right",
    "wave",
    "clap",
    "cross_arms",
    "draw_x",
    "circle_clockwise",
    "circle_counterclockwise",
    "draw_triangle",
    "push",
    "knock",
)
JAPANESE = ("come", "me", "no_thank_you", "money", "peace", "not_allowed", "ok", "sorry", "got_it")
CUSTOM = ("flap", "stir", "raise_the_roof")
"""No shipped model knows these."""
SCRIPT_FILES = {"gestures": GESTURES, "japanese": JAPANESE, "custom": CUSTOM}
SCRIPTED = GESTURES + JAPANESE + CUSTOM
_OPPOSITES = {"swipe_left": "swipe_right", "circle_clockwise": "circle_counterclockwise"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}

FINGERS = {
    "flat": (0.1, 0.0, 0.0, 0.0, 0.0),
    "open": (0.1, 0.1, 0.12, 0.15, 0.18),
    "relaxed": (0.25, 0.25, 0.33, 0.4, 0.45),
    "grip": (0.4, 0.5, 0.55, 0.6, 0.6),
    "fist": (0.85, 1.0, 1.0, 1.0, 1.0),
    "point": (0.7, 0.0, 0.9, 0.95, 0.95),
    "pinch": (0.5, 0.5, 0.6, 0.75, 0.8),
    "scoop": (0.2, 0.45, 0.45, 0.45, 0.45),
    "point_loosely": (0.55, 0.1, 0.7, 0.8, 0.85),
    "gun": (0.15, 0.03, 0.9, 0.95, 0.95),
    "thumb_up": (0.0, 1.0, 1.0, 1.0, 1.0),
    "vee": (0.95, 0.0, 0.0, 1.0, 1.0),
    "vee_narrow": (0.85, 0.03, 0.03, 0.75, 0.85),
    "vee_loose": (0.7, 0.08, 0.12, 0.95, 0.9),
    "three": (0.95, 0.0, 0.0, 0.05, 0.9),
    "four": (0.95, 0.03, 0.03, 0.05, 0.05),
    "horns": (0.9, 0.0, 0.9, 0.9, 0.05),
    "little": (0.85, 0.95, 0.95, 0.9, 0.05),
    "ring": (0.68, 0.62, 0.1, 0.06, 0.03),
    "ring_fanned": (0.65, 0.6, 0.25, 0.14, 0.0),
    "ring_loose": (0.7, 0.66, 0.2, 0.2, 0.2),
}


def mirrored_label(label: str) -> str:
    """What a gesture becomes in a mirror."""
    return _OPPOSITES.get(label, label)


@dataclass(frozen=True)
class Script:
    """One way of doing something, written for the right hand."""

    name: str
    keys: Sequence[Key]
    label: str | None = None
    start: Sequence[Key] = ()
    end: Sequence[Key] = ()
    weight: float = 1.0
    both: bool = False
    standing: bool = False
    centre: Sequence[Range] = (0, 0, 0)
    size: Range = 1.0
    spin: Range = 0.0
    flip: bool = False
    repeats: Range = 1
    lasts_s: Range | None = None
    hold_s: Range | None = None


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / "scripts" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def load_scripts(name: str) -> Mapping[str, Script]:
    """The scripts of resources/scripts/NAME.toml by their names, in the file's order."""
    scripts: dict[str, Script] = {}
    for script_name, fields in _read(name).items():
        if "like" in fields:
            scripts[script_name] = replace(scripts[fields.pop("like")], name=script_name, **fields)
        else:
            scripts[script_name] = Script(script_name, **fields)
    return scripts


@cache
def load_rests() -> Mapping[str, Sequence[Key]]:
    """Where idle arms stay, under "standing" and "seated"; the plainest comes first."""
    return _read("rests")
