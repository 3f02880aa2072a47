"""`kinesic recognize`: print a source's events as they are decided."""

from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from app.cli.common import (
    DEFAULT_MODEL,
    JsonOption,
    ModelOption,
    SecondsOption,
    SourceArgument,
    limit_seconds,
    print_json,
    tell,
)


def recognize(
    source: SourceArgument,
    model: ModelOption = DEFAULT_MODEL,
    seconds: SecondsOption = None,
    sensitivity: Annotated[
        float, typer.Option(min=0, max=1, help="From 0 (fewest false events) to 1 (fewest misses).")
    ] = 0.5,
    json: JsonOption = False,
) -> None:
    """Print each gesture as it is recognised."""
    from sensors.catalog import open_source

    opened = open_source(source)  # before torch loads, so that mistakes show at once

    from models.model_file import load_model
    from recognizer.scene.zones import load_zones
    from recognizer.stream.pipeline import Pipeline, run

    zones = load_zones(opened.camera_id)
    if zones:
        tell(f"Watching only this camera's zones: {', '.join(zone.name for zone in zones)}.")
    pipeline = Pipeline(load_model(model), zones=zones, sensitivity=sensitivity)
    count = 0
    with closing(opened.frames()) as frames:
        for step in run(pipeline, limit_seconds(frames, seconds)):
            for event in step.events:
                count += 1
                if json:
                    print_json(asdict(event))
                else:
                    who = f"person {event.track}" + (f" in {event.zone}" if event.zone else "")
                    print(f"{event.at:8.2f} s  {event.label:<24} {event.confidence:4.0%}  {who}", flush=True)
    if not count and not json:
        tell("No gesture was recognised.")
