"""`kinesic info`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import JsonOption, print_json


def info(
    file: Annotated[Path, typer.Argument(help="A .mkv recording.")], as_json: JsonOption = False
) -> None:
    """Describe a recording."""
    from sensors.mkv.reader import Recording

    with Recording(file) as recording:
        lens = recording.calibration
        facts = {
            "frames": len(recording),
            "width": lens.width,
            "height": lens.height,
            "fps": recording.fps,
            "duration": recording.duration_s,
            "complete": recording.complete,
            "mode": lens.azure_mode,
            "compact": recording.compact,
            "gravity": recording.has_gravity,
        }
    if as_json:
        print_json(facts)
        return
    whole = "yes" if recording.complete else "no: never closed, cut off or damaged; these frames still play"
    facts |= {
        "fps": f"{recording.fps:g}",
        "duration": f"{recording.duration_s:.2f} s",
        "complete": whole,
        "mode": lens.azure_mode or "not an Azure Kinect's",
        "compact": "yes (FFV1)" if recording.compact else "no",
        "gravity": "yes" if recording.has_gravity else "no",
    }
    for name, value in facts.items():
        print(f"{name:<9} {value}")
