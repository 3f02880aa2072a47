"""Adds fixtures, made by the product from the virtual Kinect: `python -m tests.formats.make KIND NAME`.

KIND is `recordings`, `texts`, `taught` or an architecture. No fixture is ever replaced.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from app import settings
from app.outputs.spot import Spot
from models.model_file import load_model, save_model
from recognizer.scene import zones
from recognizer.sessions.labels import Span, write_labels
from recognizer.sessions.session import find_sessions
from recognizer.teaching.teach import teach
from recognizer.training.train import Split, train
from sensors.calibration import Calibration, Distortion
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene
from tests.formats.answers import FILES, answers
from tests.formats.facts import facts
from tests.recognizer.training.samples import LABELS, SMALL, write_sessions

SMALL_LENS = Calibration(64, 48, 60.0, 61.0, 31.5, 23.25, Distortion(k1=0.05, p2=-0.001))
NARROW = {
    "first_widths": (8, 12),
    "second_widths": (16, 16),
    "spatial_widths": (24, 24),
    "temporal_width": 16,
    "feed_forward_width": 32,
    "head_width": 32,
}
SMALLER = {
    "gesture": {"hand": True, "patch_width": 8, "block_width": 12, "frame_width": 16, "time_width": 24},
    "interaction": NARROW | {"previous_points": 128},
    "interaction-paper": NARROW | {"token_width": 0},
}


def recordings(folder, name):
    """Each with facts that were taken from the frames before they were written."""
    azure = replace(open_scene("gestures", "NFOV_2X2BINNED").stage, accelerometer=True)
    for kind, stage, numbers in [
        ("compact", azure, (30, 31)),
        ("uncompressed", replace(azure, lens=SMALL_LENS), (30, 31, 32, 35, 36, 37)),
    ]:
        frames = [stage.frame_at(number / 30) for number in numbers]
        path = folder / f"{name}-{kind}.mkv"
        with RecordingWriter(path, stage.lens, 30, compact=kind == "compact", camera_id="virtual") as writer:
            for frame in frames:
                writer.write(frame)
        path.with_suffix(".json").write_text(json.dumps(facts(frames)))


def texts(folder, name):
    spans = [Span(0.5, 2.25, "お辞儀", "anna", -0.5, 2.25), Span(1.0, 3.0, "=1+1", "2", 1.0, 3.0)]
    write_labels(folder / f"{name}.labels.csv", [*spans, Span(3.5, 4.125, "ignore", "")])
    with patch.object(zones, "zones_path", lambda _: folder / f"{name}-zones.json"):
        zones.save_zones("virtual", [zones.Zone("玄関", -0.75, 0.75, 1.5, 3.2), zones.Zone("B", 1, 2, 2, 3)])
    with patch.object(settings, "settings_path", lambda: folder / f"{name}-settings.json"):
        keys = settings.OutputChoice(options={"key": ("おいで=right",)})
        outputs = {"osc": settings.OutputChoice(on=True, options={"osc": ("127.0.0.1:9000",)}), "keys": keys}
        spots = {"azure:000123": Spot(0.5, 2.0, 1.0, 1.25)}
        settings.update_settings(sensitivity=0.25, outputs=outputs, everyone=True, spots=spots)


def model(folder, name, kind):
    """With what it answered before it was saved."""
    with tempfile.TemporaryDirectory() as work:
        sessions = find_sessions([write_sessions(Path(work), (1, 2, 3))])
        if kind == "taught":
            made, _ = teach(sessions, load_model(FILES / "v1-gesture.kinesic"), Path(work), keep=True)
        else:
            recipe = SMALL[kind]
            design = replace(recipe.design, **SMALLER.get(kind, {}))
            recipe = replace(recipe, design=design, updates=min(recipe.updates, 200))
            made = train(Split(sessions, [], "nothing"), LABELS, recipe, Path(work), lambda _: None)
    made.network.eval()
    said = {"labels": made.labels, "step_hz": made.step_hz, "threshold": made.threshold}
    said["answers"] = answers(made).astype(float).round(3).tolist()
    (folder / f"{name}-{kind}.json").write_text(json.dumps(said))
    save_model(made, folder / f"{name}-{kind}.kinesic")


def main(kind, name):
    with tempfile.TemporaryDirectory() as folder:
        maker = {"recordings": recordings, "texts": texts}.get(kind, lambda *where: model(*where, kind))
        maker(Path(folder), name)
        made = [path for path in Path(folder).iterdir() if path.suffix != ".lock"]
        if taken := [path.name for path in made if (FILES / path.name).exists()]:
            sys.exit(f"{taken[0]} must keep opening as it is. Choose another name.")
        for path in made:
            shutil.copyfile(path, FILES / path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
