import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from app.cli.common import limit_seconds
from app.cli.main import with_default_command
from models.gesture_cnn import GestureDesign
from models.model_file import Model, save_model
from recognizer.sessions.labels import Span, write_labels

CAMERA = ["--intrinsics", "50,50,31.5,23.5", "--fps", "15"]


@pytest.fixture
def images(tmp_path):
    folder = tmp_path / "[red]wall"
    folder.mkdir()
    for index in range(15):
        Image.fromarray(np.full((48, 64), 3000, np.uint16)).save(folder / f"{index}.png")
    return folder


@pytest.mark.parametrize(
    "arguments", [[], ["virtual"], ["azure:1"], ["import.mkv"], ["--model", "m", "kinect1"]]
)
def test_arguments_without_a_command_open_the_window(arguments):
    assert with_default_command(arguments) == ["window", *arguments]


def test_a_misspelt_command_is_not_taken_for_a_source(kinesic):
    result = kinesic("evalute")
    assert result.code == 2
    assert "evaluate" in result.err


def test_help_loads_nothing_heavy():
    program = [sys.executable, "-X", "importtime", "-c", "from app.cli.main import main; main()", "--help"]
    result = subprocess.run(program, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "evaluate" in result.stdout
    assert "typer" in loaded
    assert not loaded & {"torch", "numba", "scipy", "av", "open3d", "PySide6"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Add --intrinsics"),
        ([*CAMERA[:3], "nan"], "--fps N"),
        (["--intrinsics", "50,50,31", "--fps", "15"], "Give fx,fy,cx,cy"),
        (["--intrinsics", "0,50,31,23", "--fps", "15"], "Give fx,fy,cx,cy"),
    ],
)
def test_a_failure_is_one_line_on_standard_error(kinesic, images, tmp_path, options, message):
    result = kinesic("import", "png", images, tmp_path / "out", *options)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_an_operating_system_error_is_no_traceback(kinesic, images):
    result = kinesic("import", "png", images, images / "0.png" / "out", *CAMERA)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "[red]wall" in result.err


def test_import_replaces_only_with_force(kinesic, images, tmp_path):
    command = ["import", "png", images, tmp_path, *CAMERA]
    (tmp_path / "[red]wall.mkv").write_bytes(b"mine")
    refused = kinesic(*command)
    assert (refused.code, (tmp_path / "[red]wall.mkv").read_bytes()) == (1, b"mine")
    assert "--force" in refused.err
    assert kinesic(*command, "--force").code == 0
    assert (tmp_path / "[red]wall.mkv").read_bytes() != b"mine"


def test_evaluate_counts_a_span_with_nobody_in_it_as_wrong(kinesic, images, tmp_path):
    kinesic("import", "png", images, tmp_path, *CAMERA)
    write_labels(tmp_path / "[red]wall.labels.csv", [Span(0, 0.5, "wave", "2"), Span(0.5, 1, "jog", "2")])
    design, model = GestureDesign(), tmp_path / "untrained.safetensors"
    save_model(Model(design, design.build(2), ("wave", "clap"), 15, 0.7), model)
    report = json.loads(kinesic("evaluate", tmp_path, "--model", model, "--people", "2", "--json").out)
    assert (report["clip_accuracy"], report["clips"]) == (0, 1)
    assert report["events"] == {
        **dict.fromkeys(["precision", "recall", "f1", "false_per_minute", "hits", "false"], 0),
        "median_delay": None,
        "missed": 1,
        "minutes": pytest.approx(1 / 60, rel=1e-4),
    }
    assert "1 x wave: nobody found" in kinesic("evaluate", tmp_path, "--model", model).out


@pytest.mark.parametrize("period_us", [33_333, 1e6 / 30])
def test_seconds_count_stream_time(period_us):
    frames = [SimpleNamespace(timestamp_us=10**15 + round(index * period_us)) for index in range(100)]
    assert len(list(limit_seconds(frames, 2))) == 60
    assert len(list(limit_seconds(frames, None))) == 100
