"""Files that an earlier Kinesic wrote must open for ever, with the same content. Never remake one."""

import json
import shutil

import numpy as np
import pytest

from app.settings import load_settings, settings_path
from models.architectures import ARCHITECTURES
from models.live import open_live_model
from models.model_file import load_model
from recognizer.scene.zones import Zone, load_zones, zones_path
from recognizer.sessions.labels import Span, read_labels
from sensors.mkv.reader import Recording
from tests.formats.answers import FILES, answers, live_answers
from tests.formats.facts import facts
from tests.formats.meant import MEANT

TOLERANCE = 0.005


def each(pattern):
    paths = sorted(FILES.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


def expected(path):
    return json.loads(path.with_suffix(".json").read_bytes())


def install(path, place):
    place.parent.mkdir(parents=True)
    shutil.copyfile(path, place)


@each("*.mkv")
def test_a_recording_gives_its_pixels_times_lens_and_gravity(path):
    with Recording(path) as recording:
        assert facts(list(recording.frames())) == expected(path)
        assert (recording.fps, recording.camera_id, recording.complete) == (30, "virtual", True)
        assert recording.compact == path.stem.endswith("-compact")


@each("*.kinesic")
def test_a_model_gives_the_answers_that_it_gave_before_it_was_saved(path):
    model, said = load_model(path), expected(path)
    assert path.stem.endswith(model.architecture)
    assert [list(model.labels), model.step_hz, model.threshold] == [
        said[name] for name in ("labels", "step_hz", "threshold")
    ]
    assert model.card["people"] == ["1", "2", "3"]
    assert np.ptp(said["answers"], axis=0).max() > 3 * TOLERANCE  # or a deaf network would pass
    np.testing.assert_allclose(answers(model), said["answers"], atol=TOLERANCE)
    np.testing.assert_allclose(
        live_answers(open_live_model(path)), np.array(said["answers"])[:, 1:], atol=TOLERANCE
    )


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_has_a_fixture(architecture):
    assert list(FILES.glob(f"*-{architecture}.kinesic")), f"python -m tests.formats.make {architecture} NAME"


@each("*.labels.csv")
def test_labels_give_their_spans(path):
    assert read_labels(path) == [
        Span(0.5, 2.25, "お辞儀", "anna", -0.5, 2.25),
        Span(1.0, 3.0, "=1+1", "2", 1.0, 3.0),
        Span(3.5, 4.125, "ignore", ""),
    ]


@each("*-zones.json")
def test_zones_are_found_under_their_cameras_name(path):
    assert zones_path("virtual").name == "e2efdd7db924f31d.json"
    install(path, zones_path("virtual"))
    assert load_zones("virtual") == (Zone("玄関", -0.75, 0.75, 1.5, 3.2), Zone("B", 1, 2, 2, 3))


@each("*-settings.json")
def test_settings_give_every_choice(path):
    install(path, settings_path())
    assert load_settings() == MEANT
