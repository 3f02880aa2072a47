"""`kinesic evaluate`: how well a model does on labelled sessions."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    DEFAULT_MODEL,
    DataArgument,
    ForceOption,
    JsonOption,
    ModelOption,
    PeopleOption,
    check_output,
    print_json,
    progress,
    read_sessions,
    tell,
)
from recognizer.errors import DataError
from recognizer.sessions.ntu_splits import NtuSplit, side_of

if TYPE_CHECKING:
    from models.model_file import Model
    from recognizer.evaluation.evaluate import Report
    from recognizer.sessions.session import Session

MIX_UPS_SHOWN = 5


def evaluate(
    data: DataArgument,
    model: ModelOption = DEFAULT_MODEL,
    people: PeopleOption = None,
    split: Annotated[NtuSplit | None, typer.Option(help="Use the test side of this NTU split.")] = None,
    whole_clips: Annotated[
        bool, typer.Option("--whole-clips", help="For interaction-paper: one decision a span, as published.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the results as one web page.")
    ] = None,
    json: JsonOption = False,
    force: ForceOption = False,
) -> None:
    """Score a model on labelled sessions."""
    from recognizer.sessions.labels import IGNORE

    if report and whole_clips:
        raise DataError("The page reports on events, and --whole-clips gives none. Leave out one of the two.")
    if report:
        check_output(report, force)
    # Before the model loads, so that mistakes show at once.
    sessions = side_of(split, read_sessions(data, people), training=False)

    from models.live import open_live_model
    from models.model_file import load_model
    from recognizer.evaluation import evaluate as evaluation
    from recognizer.evaluation.page import write_report
    from recognizer.evaluation.summary import summarise

    if whole_clips:
        _evaluate_whole_clips(sessions, load_model(model), json)
        return
    loaded = open_live_model(model, evaluation.DEVICE)
    with progress("Evaluating") as on_progress:
        results = evaluation.evaluate(sessions, loaded, on_progress)
    if others := {span.label for session in sessions for span in session.spans} - {*loaded.labels, IGNORE}:
        tell(f"The model lacks these labels, so they count as no gesture: {', '.join(sorted(others))}.")
    summary = summarise(results, loaded.labels, loaded.card)
    if not summary.basis.held_out:
        tell(summary.basis.words)
    if json:
        counts = {"sessions": len(sessions), "clips": len(results.guesses)}
        print_json({"clip_accuracy": results.clip_accuracy, "events": asdict(results.events), **counts})
    else:
        print(_describe(results))
    if report:
        write_report(report, summary, Path(model).name)
        tell(f"Wrote {report}.")


def _evaluate_whole_clips(sessions: list[Session], model: Model, json: bool) -> None:
    from recognizer.training.recipe import RECIPES
    from recognizer.training.whole_clips import whole_clip_accuracy

    recipe = RECIPES.get(model.architecture)
    if not recipe or not recipe.whole_clips:
        raise DataError("Only interaction-paper learns from stretched clips. Leave out --whole-clips.")
    with progress("Evaluating") as on_progress:
        accuracy = whole_clip_accuracy(sessions, model, recipe, on_progress)
    if json:
        print_json({"clip_accuracy": accuracy, "sessions": len(sessions)})
    else:
        print(f"Clip accuracy   {'-' if accuracy is None else f'{accuracy:.1%}'}")


def _describe(report: Report) -> str:
    events, accuracy = report.events, report.clip_accuracy
    delay = "-" if events.median_delay is None else f"{events.median_delay:+.2f} s from the labelled end"
    rows = {
        "Sessions": f"{len(report.outcomes)}, {events.minutes:.1f} minutes",
        "Clip accuracy": "-" if accuracy is None else f"{accuracy:.1%} of {len(report.guesses)}",
        "Events": f"{events.hits} right, {events.missed} missed, {events.false} false",
        "Precision": f"{events.precision:.3f}",
        "Recall": f"{events.recall:.3f}",
        "F1": f"{events.f1:.3f}",
        "False a minute": f"{events.false_per_minute:.2f}",
        "Median delay": delay,
    }
    lines = [f"{name:<16}{value}" for name, value in rows.items()]
    mix_ups = Counter((span.label, guess) for span, guess in report.guesses if guess != span.label)
    for (label, guess), count in mix_ups.most_common(MIX_UPS_SHOWN):
        lines.append(f"  {count} x {label}: " + (f"taken for {guess}" if guess else "nobody found"))
    return "\n".join(lines)
