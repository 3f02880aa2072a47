"""The outputs on the command line: an option for each of theirs, and the choice of whose events go out."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

import typer

from app.outputs.catalog import OUTPUTS
from app.outputs.output import Output, OutputError, split_gesture
from app.outputs.spot import Spot

type Given = Mapping[str, Sequence[str] | None]

SpotOption = Annotated[
    str | None,
    typer.Option(
        "--spot",
        metavar="X,Z[,WIDTH,DEPTH]",
        help="Outputs get the events of whoever stands there, in metres to the camera's right and ahead. "
        "Left out: the spot marked in the window.",
    ),
]
EveryoneOption = Annotated[bool, typer.Option("--everyone", help="Outputs get everybody's events.")]


def with_output_options[Command: Callable[..., None]](command: Command) -> Command:
    """Show typer every output's options in place of the command's `**` parameter, which receives them."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    for option in (option for kind in OUTPUTS.values() for option in kind.options):
        described = typer.Option(f"--{option.name}", metavar=option.form, help=option.help)
        annotation = command.__annotations__[option.name] = Annotated[list[str] | None, described]
        parameters.append(
            inspect.Parameter(
                option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
            )
        )
    command.__dict__["__signature__"] = signature.replace(parameters=parameters)
    return command


def chosen_outputs(given: Given) -> list[Output]:
    """Those of which any option was given."""
    values = {name: texts or () for name, texts in given.items()}
    return [kind(values) for kind in OUTPUTS.values() if any(values[option.name] for option in kind.options)]


def check_gestures(given: Given, labels: Sequence[str]) -> None:
    """Refuse an option for a gesture that could never come."""
    for option in (option for kind in OUTPUTS.values() for option in kind.options if option.for_each_gesture):
        for label, _ in map(split_gesture, given[option.name] or ()):
            if label not in labels:
                raise OutputError(
                    f"--{option.name} names {label!r}, which this model lacks. It knows {', '.join(labels)}."
                )


def parse_spot(text: str) -> Spot:
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 4):
        raise OutputError(
            f"{text!r} is not a spot. Give X,Z or X,Z,WIDTH,DEPTH in metres, as in --spot 0,2.2."
        )
    try:
        return Spot(*numbers)
    except ValueError as error:
        raise OutputError(f"--spot {text} cannot be used: {error}.") from error
