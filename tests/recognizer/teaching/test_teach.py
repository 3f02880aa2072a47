from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from models.clouds import Subject
from models.errors import ModelError
from models.gesture_paper import PaperDesign
from models.model_file import load_model, save_model
from recognizer.errors import DataError
from recognizer.evaluation.evaluate import evaluate
from recognizer.recipes.lessons import finger_signs
from recognizer.recipes.staging.scripted import ScriptedTake
from recognizer.recipes.staging.settings import Setting
from recognizer.sessions.labels import IGNORE, Span
from recognizer.sessions.session import find_sessions
from recognizer.teaching import examples
from recognizer.teaching import teach as teaching
from recognizer.teaching.corrections import Excerpt, save_correction
from recognizer.teaching.store import store_for
from recognizer.teaching.teach import teach, teach_tracks
from recognizer.training import validation
from recognizer.training.tracks import Track, prepare_tracks
from sensors.virtual.acting.duet_routines import demo_duet
from sensors.virtual.acting.editing import join
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import behaviour_routine, everyday_routine
from tests.recognizer.teaching.samples import GESTURES, perform, untrained, write_session


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Also the work folder, so that each session is prepared once."""
    threads = torch.get_num_threads()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KINESIC_WORKERS", "1")
        yield tmp_path_factory.mktemp("teaching")
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def teacher(folder):
    return perform(folder / "teacher.mkv", GESTURES * 4, 1)


@pytest.fixture(scope="module")
def stranger(folder):
    return perform(folder / "stranger.mkv", (*GESTURES, "push"), 2)


@pytest.fixture(scope="module")
def taught(teacher, folder):
    return teach([teacher], load_model("gestures"), folder)


def scores_of(model, session, folder):
    [[track]] = prepare_tracks([session], model.design.subject, model.step_hz, folder, lambda *_: None)
    return track, validation.track_scores(model, track)


def said(model, session, folder):
    matches = validation.matches_at(model.threshold, model, *scores_of(model, session, folder))
    events = [*(event for _, event in matches.hits), *matches.false]
    return [event.label for event in sorted(events, key=lambda event: event.at)]


def relabelled(session, labels):
    spans = [replace(span, label=label) for span, label in zip(session.spans, labels, strict=True) if label]
    return replace(session, spans=spans)


def test_its_file_recognises_another_body_live_and_passes_over_another_gesture(taught, stranger, tmp_path):
    save_model(taught.model, tmp_path / "own.kinesic")
    model = load_model(tmp_path / "own.kinesic")
    [outcome] = evaluate([stranger], model).outcomes
    assert (model.labels, taught.warnings) == (GESTURES, ())
    assert [span.label for span, _ in outcome.matches.hits] == list(GESTURES)
    assert not outcome.matches.false
    assert all(abs(event.start - span.start_s) < 0.8 for span, event in outcome.matches.hits)


def test_a_small_gesture_is_quiet_in_everyday_behaviour_that_it_was_never_shown(folder):
    model = teach([perform(folder / "stir.mkv", ["stir"] * 4, 1)], load_model("gestures"), folder).model
    talking = join([behaviour_routine(seed, "talking", 10) for seed in (1, 2)], [0, 0])
    for name, motion in (("talking", talking), ("everyday", everyday_routine(5, 25))):
        assert said(model, write_session(folder / f"{name}.mkv", [motion], 3), folder) == []
    assert said(model, perform(folder / "stirring.mkv", ["stir"], 2), folder) == ["stir"]


def test_a_movement_is_passed_over_once_it_is_in_the_store_of_everyday_ones(tmp_path, monkeypatch):
    tracks = [swing(tmp_path / str(seed), "lift", seed) for seed in range(5)]
    close, other = (swing(tmp_path / str(seed), "lift", seed, hand_x=0.3) for seed in (5, 6))

    def hits(everyday):
        store = store_for(Subject.PERSON)._replace(everyday=everyday[::2])
        monkeypatch.setattr(teaching, "store_for", lambda _: store)
        model = teach_tracks(tracks[:4], ["lift"], untrained(), keep=False).model
        return [validation.validate(model, [track]).f1 for track in (other, tracks[4])]

    steps = examples.Stream(close, untrained()).steps
    assert hits(0 * steps) == [1, 1]
    assert hits(steps) == [0, 1]


def test_step_by_step_gives_the_scores_of_a_whole_sequence(teacher, stranger, folder, monkeypatch):
    streams = replace(untrained().design, probes=True, exemplars=5)
    model = teach([teacher], untrained(streams, threshold=0.3), folder, keep=True).model
    whole = scores_of(model, stranger, folder)[1]
    monkeypatch.setattr(validation, "CHUNK_STEPS", 1)
    np.testing.assert_allclose(scores_of(model, stranger, folder)[1], whole, atol=2e-3)


def test_two_threads_can_share_a_taught_model(taught, stranger, folder):
    track, alone = scores_of(taught.model, stranger, folder)
    with ThreadPoolExecutor(2) as pool:
        for scores in pool.map(validation.track_scores, [taught.model] * 4, [track] * 4):
            np.testing.assert_allclose(scores, alone, atol=1e-5)


def test_a_taught_model_is_a_base_with_or_without_its_gestures(taught, stranger, folder, tmp_path):
    lesson = [relabelled(stranger, [IGNORE, IGNORE, "push"])]
    save_model(teach(lesson, taught.model, folder, keep=True).model, tmp_path / "both.kinesic")
    assert said(load_model(tmp_path / "both.kinesic"), stranger, folder) == [*GESTURES, "push"]
    alone = teach(lesson, taught.model, folder)
    assert said(alone.model, stranger, folder) == ["push"]
    assert alone.model.design.base_architecture == "gesture"
    assert "fewer than 3 examples of push" in alone.warnings[0]


def test_unlabelled_time_silences_a_kept_gesture_there_and_no_other(taught, stranger, folder):
    only_flap = [relabelled(stranger, [IGNORE, None, IGNORE])]
    corrected = teach(only_flap, taught.model, folder, keep=True).model
    assert said(corrected, stranger, folder) == ["flap"]


def test_two_names_for_one_movement_get_a_warning(teacher, folder):
    twins = relabelled(teacher, ["a", "c", "a", "c", "b", "c", "b", "c"])
    warnings = teach([twins], untrained(), folder).warnings
    assert [warning[:18] for warning in warnings if "look alike" in warning] == ["a and b look alike"]


def test_a_label_on_stillness_gets_a_warning(teacher, folder):
    still = replace(teacher, spans=[Span(0.0, 0.15, "statue", "1"), *teacher.spans[1:]])
    assert any("statue hardly moves" in warning for warning in teach([still], untrained(), folder).warnings)


def test_of_many_examples_only_some_are_kept(teacher, folder, monkeypatch):
    monkeypatch.setattr(examples, "MAX_EXAMPLES", 3)
    assert teach([teacher], untrained(), folder).model.card["examples"] == dict.fromkeys(GESTURES, 3)


def test_two_people_teach_interactions(folder):
    def meet(name, labels, seed):
        rng, pair = np.random.default_rng(seed), [Performer.random(seed + one, 1.7) for one in (0, 10)]
        sides = zip(*(demo_duet(rng, label, pair) for label in labels), strict=True)
        motions = [join(side, [0] * len(labels)) for side in sides]
        return write_session(folder / name, motions, seed, 3.2, fps=10)

    labels = ["handshake", "hug", "kick"]
    model = teach([meet("pair.mkv", labels * 3, 1)], load_model("interactions"), folder).model
    assert said(model, meet("others.mkv", ["point", *labels], 2), folder) == labels


def test_signs_that_differ_only_in_their_fingers(folder):
    def sign(shapes, seed):
        motion = finger_signs(seed, shapes)
        return ScriptedTake(f"signs {seed}", motion, Setting(1.5, 1.4, 0), seed, person=str(seed))

    shapes = ("fist", "flat", "horns")
    model = teach([sign(shapes * 3, 1)], load_model("japanese"), folder).model
    assert said(model, sign(shapes, 2), folder) == list(shapes)


@pytest.mark.parametrize(
    ("spans", "words"), [([], "no labelled gesture"), ([Span(0, 12, "long", "1")], "No example of long")]
)
def test_unusable_labels_are_refused(teacher, folder, spans, words):
    with pytest.raises(DataError, match=words):
        teach([replace(teacher, spans=spans)], untrained(), folder)


def test_a_papers_network_is_no_base(teacher, folder):
    with pytest.raises(ModelError, match="gesture-paper model cannot be taught"):
        teach([teacher], untrained(PaperDesign(2, 3, 4, 24)), folder)


def excerpt_of(session, last_s, event_ago_s=None):
    return Excerpt(list(session.frames())[: round(15 * last_s)], 15, "camera", (), False, event_ago_s)


def test_a_missed_gesture_is_the_last_movement_and_all_else_is_ignored(stranger, tmp_path):
    made = stranger.spans[1]
    save_correction(excerpt_of(stranger, made.end_s + 0.6), "roof", tmp_path / "a.mkv")
    before, gesture, after = find_sessions([tmp_path])[0].spans
    assert (before.label, gesture.label, after.label) == (IGNORE, "roof", IGNORE)
    assert (gesture.start_s, gesture.end_s) == pytest.approx((made.start_s, made.end_s), abs=0.6)


def test_a_false_alarm_leaves_its_movement_unlabelled(stranger, tmp_path):
    save_correction(excerpt_of(stranger, 7, event_ago_s=(2.0, 1.0)), None, tmp_path / "a.mkv")
    [span] = find_sessions([tmp_path])[0].spans
    assert (span.label, span.start_s, span.end_s) == (IGNORE, 0, pytest.approx(3.4, abs=0.1))


@pytest.mark.parametrize(("missed", "words"), [("flap", "Nobody made a gesture"), (None, "no event")])
def test_nothing_to_correct_saves_nothing(stranger, tmp_path, missed, words):
    with pytest.raises(DataError, match=words):
        save_correction(excerpt_of(stranger, 0.3), missed, tmp_path / "a.mkv")
    assert not list(tmp_path.iterdir())


def swing(path, label, seed, hand_x=0.6, then_ahead=False):
    """A lump beside a slab rises and comes down, and may then go ahead and come back."""
    rng = np.random.default_rng(seed)
    body, arc = (
        rng.uniform([-0.2, 0, -0.05], [0.2, 1.5, 0], (750, 3)),
        np.sin(np.linspace(0, np.pi, 20 + seed)),
    )
    moves = [np.zeros((8, 3)), np.outer(arc, [0, -1, 0]), *[np.outer(arc, [0, 0, -0.8])] * then_ahead]
    places = np.concatenate([*moves, np.zeros((12, 3))]) + np.array([hand_x, 0.8, -0.3])
    clouds = [np.concatenate([body, rng.normal(place, 0.03, (40, 3))]) for place in places]
    (np.concatenate(clouds) * 1000).astype(np.int16).tofile(path)
    bounds = len(clouds[0]) * (np.arange(len(clouds))[:, None, None] + [0, 1])
    return Track(path, bounds, (Span(0.4, (len(clouds) - 10) / 15, label, "1"),))


def test_a_gesture_that_begins_like_a_shorter_one_is_waited_for(tmp_path):
    labels = ("lift", "lift_and_push")
    tracks = [swing(tmp_path / str(seed), labels[seed % 2], seed, then_ahead=seed % 2) for seed in range(8)]
    model = teach_tracks(tracks[:6], labels, untrained(), keep=False).model
    assert validation.validate(model, tracks[6:]).f1 == 1


@pytest.mark.parametrize(("label", "mirrored"), [("lift", True), ("lift_right", False)])
def test_the_other_hand_works_too_unless_the_name_has_a_side(tmp_path, label, mirrored):
    tracks = [swing(tmp_path / str(seed), label, seed) for seed in range(4)]
    model = teach_tracks(tracks[:3], [label], untrained(), keep=False).model
    assert validation.validate(model, tracks[3:]).f1 == 1
    (tmp_path / "mirror").write_bytes((tracks[3].points() * np.int16([-1, 1, 1])).tobytes())
    assert validation.validate(model, [replace(tracks[3], points_path=tmp_path / "mirror")]).f1 == mirrored


def test_natural_movement_silences_a_close_call_but_not_the_gesture(tmp_path):
    tracks = [swing(tmp_path / str(seed), "lift", seed) for seed in range(5)]
    natural = [replace(swing(tmp_path / str(seed), "", seed, hand_x=0.3), spans=()) for seed in (5, 6)]

    def events(lesson, track):
        model = teach_tracks(lesson, ["lift"], untrained(), keep=False).model
        matches = validation.matches_at(model.threshold, model, track, validation.track_scores(model, track))
        return len(matches.hits), len(matches.false)

    assert events(tracks[:4], natural[1]) == (0, 1)
    assert events([*tracks[:4], natural[0]], natural[1]) == (0, 0)
    assert events([*tracks[:4], natural[0]], tracks[4]) == (1, 0)
