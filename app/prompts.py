"""The words of a guided recording, for the window, the terminal and the voice alike."""

import math
from typing import TYPE_CHECKING

from app.window.state.wording import spoken
from recognizer.sessions.guided.prompt import Phase, Prompt

if TYPE_CHECKING:
    from recognizer.sessions.guided.studio import Studio
    from sensors.recorder import Recorder

NATURAL = "Just move naturally"


def headline(prompt: Prompt) -> str:
    match prompt.phase:
        case Phase.STEP_BACK:
            return "Step back and stand still"
        case Phase.READY | Phase.GO | Phase.NATURAL:
            return spoken(prompt.label) if prompt.label else NATURAL
        case Phase.WAITING:
            return "Press a number"
        case Phase.DONE:
            return "Done"


def detail(prompt: Prompt) -> str:
    match prompt.phase:
        case Phase.STEP_BACK:
            return "1.5 to 3.5 m from the camera"
        case Phase.READY:
            return "Get ready"
        case Phase.GO:
            return "Go! Then stand still"
        case Phase.NATURAL:
            return "Talk, fidget, check your phone. None of the gestures"
        case Phase.WAITING:
            return "Then make that gesture"
        case Phase.DONE:
            return ""


def size(size_bytes: float) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.0f} MB"


def length(time_s: float) -> str:
    """Roughly."""
    if time_s < 90:
        return f"{time_s:.0f} s"
    return f"{time_s / 60:.0f} min" if time_s < 2 * 3600 else f"{time_s / 3600:.0f} h"


def storage(recorder: Recorder) -> str:
    parts = [size(recorder.size_bytes)]
    if math.isfinite(recorder.disk_left_s):
        parts.append(f"disk for {length(recorder.disk_left_s)} more")
    if recorder.dropped:
        parts.append(f"{recorder.dropped} frames dropped")
    return " · ".join(parts)


def summary(studio: Studio, name: str = "") -> str:
    """What a finished sitting has left on disk."""
    recorder, takes = studio.recorder, studio.saved_takes
    if not recorder.written:
        return ""
    count = f"{takes} take{'' if takes == 1 else 's'}"
    saved = f"Saved {count} ({size(recorder.size_bytes)}) in {name or recorder.path}."
    dropped = f" {recorder.dropped} frames were dropped because the disk fell behind."
    return saved + (dropped if recorder.dropped else "")
