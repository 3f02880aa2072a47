from dataclasses import replace

import torch

from recognizer.training import fitting
from recognizer.training.exemplars import choose_exemplars
from recognizer.training.splits import split_takes
from recognizer.training.tracks import prepare_tracks
from recognizer.training.train import train
from tests.recognizer.training.samples import LABELS, SMALL

RECIPE = replace(SMALL["gesture"], mirror=False)


def tracks_of(sessions, prepared):
    tracks = prepare_tracks(sessions, RECIPE.design.subject, RECIPE.step_hz, prepared, lambda *_: None)
    return [track for of_take in tracks for track in of_take]


def test_a_place_keeps_its_label_and_spare_places_get_varied_repeats(sessions, prepared):
    tracks, kinds = tracks_of(sessions, prepared), len(LABELS)
    plain = {
        (track.spans[0].label, track.spans[0].person): choose_exemplars([track], LABELS, 1, RECIPE, 0)[0]
        for track in tracks
    }

    def makers(count):
        return [
            next((key for key, readings in plain.items() if torch.equal(readings, chosen)), None)
            for chosen in choose_exemplars(tracks, LABELS, count, RECIPE, 0)
        ]

    assert makers(2 * kinds) == [(label, person) for person in "13" for label in LABELS]
    assert makers(5 * kinds) == [(label, person) for person in "1234" for label in LABELS] + [None] * kinds


def test_validation_people_give_no_exemplar_until_they_have_been_scored(sessions, prepared, monkeypatch):
    happened = []

    def choosing(tracks, *others):
        happened.append({span.person for track in tracks for span in track.spans})
        return choose_exemplars(tracks, *others)

    monkeypatch.setattr(fitting, "choose_exemplars", choosing)
    recipe = replace(RECIPE, updates=2)
    train(
        split_takes(sessions),
        LABELS,
        recipe,
        prepared,
        lambda now: now.validation and happened.append("scored"),
    )
    assert happened == [set("123"), "scored", set("1234")]
