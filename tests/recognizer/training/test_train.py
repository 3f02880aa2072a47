import multiprocessing
import statistics
from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from models.model_file import load_model, save_model
from recognizer.errors import DataError
from recognizer.evaluation.evaluate import evaluate
from recognizer.sessions.labels import Span
from recognizer.training import feeding, fitting
from recognizer.training.batches import Batches
from recognizer.training.splits import Split, folds_of, split_takes
from recognizer.training.tracks import prepare_tracks
from recognizer.training.train import cross_validate, train
from recognizer.training.trainer import Trainer
from recognizer.training.whole_clips import whole_clip_accuracy
from tests.recognizer.training.samples import LABELS, SMALL


class CancelledError(Exception):
    pass


def quietly(now):
    pass


def batches_of(sessions, recipe, folder):
    takes = prepare_tracks(sessions, recipe.design.subject, recipe.step_hz, folder, lambda *_: None)
    return Batches([track for tracks in takes for track in tracks], LABELS, recipe, 0)


def same_weights(one, other):
    first, second = one.network.state_dict(), other.network.state_dict()
    return all(torch.equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("arch", ["gesture", "forest", "interaction"])
def test_a_stored_model_knows_its_gestures_through_the_live_pipeline(sessions, prepared, tmp_path, arch):
    known = [session for session in sessions if session.spans[0].person != "4"]
    model = train(split_takes(known), LABELS, SMALL[arch], prepared, quietly)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.architecture, loaded.card["people"]) == (arch, ["1", "2", "3"])
    assert loaded.card["validation"]["on"] == "person 3"
    report = evaluate([session for session in known if session.spans[0].person == "1"], loaded)
    assert report.clip_accuracy == 1
    assert report.events.hits >= 1


@pytest.mark.parametrize(("arch", "stops"), [("gesture", (3, 8)), ("gesture-lstm", (2,))])
def test_a_resumed_run_gives_the_model_of_an_unbroken_one(sessions, prepared, monkeypatch, arch, stops):
    monkeypatch.setattr(fitting, "MAX_VALIDATION_BATCHES", 1)
    recipe, split = replace(SMALL[arch], updates=stops[-1] + 2), split_takes(sessions)
    unbroken = train(split, LABELS, recipe, prepared, quietly, seed=1)
    for checkpoint in prepared.glob("*.checkpoint"):
        checkpoint.unlink()
    seen = []

    def cancel(now):
        seen.append(now.done)
        if now.done in stops:
            raise CancelledError

    for _ in stops:
        with pytest.raises(CancelledError):
            train(split, LABELS, recipe, prepared, cancel, seed=1)
    resumed = train(split, LABELS, recipe, prepared, cancel, seed=1)
    assert seen == list(range(1, recipe.updates + 1))
    assert same_weights(resumed, unbroken)
    assert resumed.card == unbroken.card
    assert not same_weights(train(split, LABELS, recipe, prepared, quietly, seed=2), unbroken)


def test_the_papers_schedule_stops_early_and_keeps_the_best_epoch(sessions, prepared, monkeypatch):
    losses, weights = iter([3.0, 1.0, *[2.0] * 6]), []
    end_epoch = Trainer.end_epoch

    def noting_weights(self, held_out, count):
        weights.append(self.averaged.head.bias.clone())
        return end_epoch(self, held_out, 1)

    monkeypatch.setattr(Trainer, "end_epoch", noting_weights)
    monkeypatch.setattr("recognizer.training.cluster.mean", lambda loss: next(losses))
    recipe = replace(SMALL["gesture-paper"].with_roi_jitter(False), reel_steps=8, every=1, reels=10)
    model = train(Split(sessions[:1], [], "nothing"), LABELS[:1], recipe, prepared, quietly)
    assert model.card["updates"] == len(weights) == 8
    assert torch.equal(model.network.head.bias, weights[1])
    assert not torch.equal(weights[1], weights[-1])


def test_cross_validation_scores_every_fold(sessions, prepared):
    model = cross_validate(folds_of(sessions, 2), LABELS, SMALL["forest"], prepared, quietly)
    folds = model.card["cross_validation"]["folds"]
    assert [fold["on"] for fold in folds] == ["people 1, 3", "people 2, 4"]
    assert model.card["cross_validation"]["f1"] == (folds[0]["f1"] + folds[1]["f1"]) / 2


def test_a_damaged_checkpoint_is_named(sessions, tmp_path):
    arguments = Split(sessions[:1], [], "nothing"), LABELS[:1], replace(SMALL["gesture"], updates=1), tmp_path
    train(*arguments, quietly)
    (checkpoint,) = tmp_path.glob("*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    with pytest.raises(DataError, match=f"{checkpoint.name} is damaged"):
        train(*arguments, quietly)


def test_a_gesture_that_nobody_was_seen_making_is_named(sessions, tmp_path):
    elsewhere = replace(sessions[0], spans=[Span(1, 2, "bow", "1", x=3, z=9)])
    with pytest.raises(DataError, match="any example of bow"):
        train(Split([elsewhere], [], "nothing"), ["bow"], SMALL["gesture"], tmp_path, quietly)


@pytest.mark.skipif(torch.cuda.is_available(), reason="about a CPU")
@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_used_only_where_it_is_native(sessions, prepared, monkeypatch, native):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    recipe, seen = SMALL["gesture"], set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.update(getattr(one, "dtype", None) for one in args)
            return func(*args, **kwargs or {})

    trainer = Trainer(recipe.design.build(len(LABELS)), recipe)
    with Watch():
        next(trainer.run(batches_of(sessions, recipe, prepared), until=1))
    assert (torch.bfloat16 in seen) == native


def test_the_workers_that_feed_a_gpu_make_the_same_batches(sessions, prepared, monkeypatch):
    monkeypatch.setattr(feeding, "worker_count", lambda: 2)
    recipe, numbers = SMALL["gesture"], range(1, 4 * feeding.MIN_BATCHES_A_LOADER, 2)
    batches = batches_of(sessions, recipe, prepared)
    fed = feeding.from_workers(batches, numbers)
    assert len(multiprocessing.active_children()) == 2
    for number, batch in zip(numbers, fed, strict=True):
        torch.testing.assert_close(batch, batches[number], rtol=0, atol=0)


def test_each_process_of_a_cluster_takes_batches_of_its_own(monkeypatch):
    recipe, asked = SMALL["gesture"], []

    def feed(batches, numbers, device):
        asked.append(list(numbers))
        raise CancelledError

    trainer = Trainer(recipe.design.build(2), recipe)
    trainer.updates_done = 1
    monkeypatch.setattr("recognizer.training.trainer.feed", feed)
    monkeypatch.setattr("recognizer.training.cluster.size", lambda: 2)
    for rank in (0, 1):
        monkeypatch.setattr("recognizer.training.cluster.rank", lambda rank=rank: rank)
        with pytest.raises(CancelledError):
            next(trainer.run(None, until=4))
    assert asked == [[2, 4, 6], [3, 5, 7]]


def test_the_interaction_papers_recipe_learns_whole_clips_of_single_people(sessions, prepared):
    model = train(split_takes(sessions), LABELS, SMALL["interaction-paper"], prepared, quietly)
    assert divmod(model.card["updates"], SMALL["interaction-paper"].epochs) in [(1, 0), (2, 0)]
    assert model.card["validation"]["clip_accuracy"] == 1
    assert whole_clip_accuracy(sessions[:1], model, SMALL["interaction-paper"], lambda done, total: None) == 1
    usual_s = statistics.median(span.end_s - span.start_s for take in sessions for span in take.spans)
    assert SMALL["interaction-paper"].reel_steps / model.step_hz == pytest.approx(usual_s, rel=0.25)
