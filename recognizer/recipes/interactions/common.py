"""What the recipes' commands share."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from recognizer.sessions.labels import Span

DataOption = Annotated[Path, typer.Option(envvar="KINESIC_DATA", help="Holds the unpacked research sets.")]
WorkOption = Annotated[Path, typer.Option(help="A folder for prepared takes and checkpoints.")]
UpdatesOption = Annotated[int, typer.Option(min=1)]
SizeOption = Annotated[float, typer.Option(min=0.001, help="Scales the number of takes.")]


def mistakes(guesses: Iterable[tuple[Span, str | None]], most: int = 6) -> str:
    wrong = Counter(f"{span.label} as {guess or 'nobody'}" for span, guess in guesses if guess != span.label)
    return ", ".join(f"{kind} ({count})" for kind, count in wrong.most_common(most)) or "none"
