import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import resources
from models.clouds import Subject
from models.model_file import Model
from recognizer.evaluation.evaluate import evaluate
from recognizer.stream.pipeline import Pipeline, run
from recognizer.training.provenance import CHECKPOINT_MAKERS, TRACK_MAKERS, digest_of_files
from recognizer.training.tracks import fingerprint, prepare_tracks
from recognizer.training.validation import track_scores
from sensors.mkv.reader import Recording
from tests.recognizer.training.samples import LABELS, SMALL


def prepare(takes, folder, subject=Subject.PERSON):
    done = []
    return prepare_tracks(takes, subject, 15.0, folder, lambda count, total: done.append(count)), len(done)


def test_preparing_and_evaluating_read_no_frame_that_makes_no_step(sessions, tmp_path, monkeypatch):
    read, original, design = [], Recording._read, SMALL["gesture"].design
    monkeypatch.setattr(
        Recording, "_read", lambda self, number: read.append(number) or original(self, number)
    )
    with Recording(sessions[0].path) as recording:
        every_third = list(range(0, len(recording), 3))
    prepare_tracks(sessions[:1], Subject.PERSON, 5.0, tmp_path, lambda *_: None)
    report = evaluate(sessions[:1], Model(design, design.build(2).eval(), LABELS, 5.0, 0.5))
    assert read == 2 * every_third
    assert 60 * report.events.minutes == pytest.approx(recording.duration_s, abs=0.01)


def test_only_new_or_relabelled_takes_are_prepared(sessions, tmp_path):
    assert prepare(sessions[:1], tmp_path)[1] == 1
    assert prepare(sessions[:1], tmp_path)[1] == 0
    relabelled = replace(sessions[0], spans=[replace(sessions[0].spans[0], label="other")])
    (_, (track,)), count = prepare([sessions[0], relabelled], tmp_path)
    assert (count, track.spans[0].label) == (1, "other")


@pytest.mark.parametrize("changed", ["recognizer/scene/finder.py", "recognizer/stream/anchor.py"])
def test_a_change_to_the_people_finder_makes_every_cache_stale(sessions, tmp_path, monkeypatch, changed):
    shutil.copytree(resources.FOLDER.parent / "recognizer", tmp_path / "recognizer")
    monkeypatch.setattr(resources, "FOLDER", tmp_path / "resources")
    monkeypatch.setattr("recognizer.training.tracks.digest_of_files", digest_of_files.__wrapped__)
    before = fingerprint(sessions[0], Subject.PERSON, 15.0)
    (tmp_path / changed).write_text("")
    assert fingerprint(sessions[0], Subject.PERSON, 15.0) != before


@pytest.mark.parametrize("pattern", TRACK_MAKERS + CHECKPOINT_MAKERS)
def test_the_files_that_name_a_cache_exist(pattern):
    assert list(resources.FOLDER.parent.glob(pattern))


def test_a_pair_network_gets_a_single_person_as_they_are(sessions, prepared):
    ((alone,),), _ = prepare(sessions[:1], prepared)
    ((paired,),), _ = prepare(sessions[:1], prepared, Subject.PAIR)
    assert [span.label for span in paired.spans] == ["ok"]
    np.testing.assert_array_equal(paired.bounds, alone.bounds)


def test_a_track_scores_as_its_take_does_live(sessions, prepared):
    torch.manual_seed(0)
    design = SMALL["gesture"].design
    model = Model(design, design.build(len(LABELS)).eval(), LABELS, 15.0, 0.7)
    ((track,),), _ = prepare(sessions[:1], prepared)
    live = [scores for step in run(Pipeline(model), sessions[0].frames()) for scores in step.scores.values()]
    stored = track_scores(model, track, pause_s=0)
    # A track is rounded to millimetres, which must matter far less than being one step late would.
    assert np.abs(stored - live).mean() < np.abs(stored[1:] - live[:-1]).mean() / 3
