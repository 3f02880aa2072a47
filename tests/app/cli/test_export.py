import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from app.cli.main import app
from recognizer.errors import DataError
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.lenses import azure_lens
from tests.recognizer.scene.stages import Walker, bare

STAGE = bare([Walker(-1.2, 2.5, 1.0)], lens=azure_lens("NFOV_2X2BINNED"), duration_s=1)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "walk.mkv"
    with RecordingWriter(path, STAGE.lens, STAGE.fps) as writer:
        for frame in STAGE.frames():
            writer.write(frame)
    return path


def export(*arguments):
    assert CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False).exit_code == 0


def test_a_cloud_is_what_open3d_reads(recording, tmp_path):
    from open3d.io import read_point_cloud

    export(recording, tmp_path / "all.ply", "--frame", 20)
    export(recording, tmp_path / "people.PLY", "--frame", 20, "--people")
    frame, owners = STAGE.truth_at(20 / 30)
    assert np.array_equal(read_point_cloud(str(tmp_path / "all.ply")).points, frame.cloud())
    person = read_point_cloud(str(tmp_path / "people.PLY"), format="ply").points
    assert len(person) == pytest.approx(np.count_nonzero(owners), rel=0.1)


@pytest.mark.parametrize("index", [0, 29])
def test_images_hold_depth_or_track_numbers(recording, tmp_path, index):
    export(recording, tmp_path / "depth.png", "--frame", index)
    export(recording, tmp_path / "people.png", "--frame", index, "--people")
    frame, owners = STAGE.truth_at(index / 30)
    assert np.array_equal(Image.open(tmp_path / "depth.png"), frame.depth_mm)
    assert np.sum(np.asarray(Image.open(tmp_path / "people.png")) != owners) < 0.12 * owners.sum()


def test_mistakes_are_explained_and_nothing_is_replaced_unasked(recording, tmp_path):
    kept = tmp_path / "kept.ply"
    kept.write_text("mine")
    for arguments, message in (
        ([kept], "--force"),
        ([kept, "--force", "--frame", 30], "has 30 frames"),
        ([tmp_path / "cloud.obj"], r"\.ply or \.png"),
    ):
        with pytest.raises(DataError, match=message):
            export(recording, *arguments)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    export(recording, kept, "--force")
    assert kept.read_bytes().startswith(b"ply\n")
