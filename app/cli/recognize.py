"""`kinesic recognize`: print a source's events as they are decided, and send them to other programs."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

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
from app.cli.output_options import (
    EveryoneOption,
    SpotOption,
    check_gestures,
    chosen_outputs,
    parse_spot,
    with_output_options,
)
from app.outputs.output import OutputError
from app.outputs.spot import Spot, default_spot
from recognizer.scene.zones import Zone, load_zones

if TYPE_CHECKING:
    from recognizer.stream.events import Event
    from recognizer.stream.pipeline import Pipeline, Step
    from sensors.source import Source


@with_output_options
def recognize(
    source: SourceArgument,
    model: ModelOption = DEFAULT_MODEL,
    seconds: SecondsOption = None,
    sensitivity: Annotated[
        float, typer.Option(min=0, max=1, help="From 0 (fewest false events) to 1 (fewest misses).")
    ] = 0.5,
    json: JsonOption = False,
    spot: SpotOption = None,
    everyone: EveryoneOption = False,
    **given: list[str] | None,
) -> None:
    """Print each gesture as it is recognised, and send it to the outputs that are named.

    Files and the virtual Kinect run as fast as they can, or in real time if there is an output.
    """
    from app.cli.sending import Sending
    from app.cli.watching import Watch
    from app.empty_room import load_empty_room
    from sensors.catalog import open_source

    # Before the model loads, so that mistakes show at once.
    outputs, marked = chosen_outputs(given), None if spot is None else parse_spot(spot)
    if (marked or everyone) and not outputs:
        raise OutputError("--spot and --everyone apply only to outputs. Name one, such as --osc 9000.")
    opened = open_source(source)
    with ExitStack() as stack:
        watch = stack.enter_context(Watch(opened)) if opened.live else None
        zones = load_zones(opened.camera_id)  # a camera tells its serial number only once it runs
        if zones:
            tell(f"Watching only this camera's zones: {', '.join(zone.name for zone in zones)}.")
        if outputs and not everyone:
            marked = marked or _remembered_spot(opened.camera_id, zones)

        from models.live import open_live_model
        from recognizer.stream.pipeline import Pipeline

        pipeline = Pipeline(open_live_model(model), zones=zones, sensitivity=sensitivity)
        if opened.live:
            pipeline.finder.empty_room = load_empty_room(opened.camera_id)
        check_gestures(given, pipeline.model.labels)
        sending = stack.enter_context(Sending(outputs, None if everyone else marked))
        if watch:
            events = watch.events(pipeline, sending.push, seconds)
        else:
            events = _play(opened, pipeline, sending.push, seconds, real_time=bool(outputs))
        count = 0
        for event in events:
            count += 1
            _print(event, json, sending.held_back(event))
    if not count and not json:
        tell("No gesture was recognised.")


def _remembered_spot(camera_id: str, zones: Sequence[Zone]) -> Spot:
    from app.settings import load_settings

    return load_settings().spots.get(camera_id) or default_spot(zones)


def _play(
    source: Source,
    pipeline: Pipeline,
    on_step: Callable[[Step], None],
    seconds: float | None,
    *,
    real_time: bool,
) -> Iterator[Event]:
    """No step is skipped, so the events are the same at any speed."""
    from recognizer.stream.pipeline import run
    from sensors.mkv.reader import Recording
    from sensors.pacing import paced

    with closing(
        source.frames(pipeline.wants) if isinstance(source, Recording) else source.frames()
    ) as frames:
        timed = paced(frames, threading.Event()) if real_time else frames
        for step in run(pipeline, limit_seconds(timed, seconds)):
            on_step(step)
            yield from step.events
    if isinstance(source, Recording) and source.warning:
        tell(source.warning)


def _print(event: Event, json: bool, held_back: bool) -> None:
    who = f"person {event.track}" + (f" in {event.zone}" if event.zone else "")
    if json:
        print_json(asdict(event))
    else:
        print(f"{event.at:8.2f} s  {event.label:<24} {event.confidence:4.0%}  {who}", flush=True)
    if held_back:
        tell(f"Not sent: {who} does not hold the spot. Move it with --spot, or add --everyone.")
