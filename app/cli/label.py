"""`kinesic label`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import DEFAULT_MODEL, ModelOption, progress, tell


def label(
    file: Annotated[Path, typer.Argument(help="A .mkv recording.")],
    person: Annotated[str, typer.Option("--person", help="Who performs: a name or a number.")],
    model: ModelOption = DEFAULT_MODEL,
) -> None:
    """Accept a model's predictions as labels, wherever the recording has none yet. Check them afterwards."""
    from recognizer.sessions.editing import LabelEditor, span_of_event
    from recognizer.sessions.label_store import LabelStore
    from recognizer.sessions.labels import typed_name
    from sensors.mkv.reader import Recording

    person = typed_name(person)
    with Recording(file) as recording:
        store = LabelStore(file, recording.duration_s)
        editor = LabelEditor(store.load(), recording.duration_s, lambda: None)

        from models.live import open_live_model
        from recognizer.scene.zones import load_zones
        from recognizer.stream.pipeline import Pipeline, run

        pipeline = Pipeline(open_live_model(model), zones=load_zones(recording.camera_id))
        predicted = []
        with closing(recording.frames(pipeline.wants)) as frames, progress("Recognising") as report:
            for step in run(pipeline, frames):
                predicted += [span_of_event(event, step.scene, person) for event in step.events]
                report(step.time_s, recording.duration_s)
    if recording.warning:
        tell(recording.warning)
    added = editor.accept(predicted)
    if added and (backup := store.save(editor.labels)):
        tell(f"The earlier labels file is kept as {backup}.")
    quoted = f'"{file}"' if " " in str(file) else file  # double quotes suit every shell
    where = f" to {store.path}. Check them with: kinesic {quoted}" if added else "."
    tell(f"Added {added} of {len(predicted)} predictions{where}")
