"""Teaching from start to end."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from models.errors import ModelError
from models.gesture_cnn import GestureDesign
from models.impressions import Listener
from models.interaction import InteractionDesign
from models.model_file import Model
from models.spotting import Spotter
from models.streams import Streams
from models.taught import THRESHOLD, TaughtDesign, TaughtNetwork
from models.warping import Templates
from recognizer.errors import DataError
from recognizer.sessions.session import Take, people_of
from recognizer.teaching import advice, rejection
from recognizer.teaching.everyday import look_alikes
from recognizer.teaching.examples import LONGEST_S, Stream, examples_in, usual_impression
from recognizer.teaching.other_hand import with_either_hand
from recognizer.teaching.readout import fit_readout, likenesses
from recognizer.teaching.store import WIDTH, store_for
from recognizer.training.splits import labels_of
from recognizer.training.tracks import Track, prepare_tracks

MAX_GESTURES = 100


class Taught(NamedTuple):
    model: Model
    warnings: tuple[str, ...]


def teach(
    takes: Sequence[Take],
    base: Model,
    folder: Path,
    keep: bool = False,
    on_progress: Callable[[float, float], None] = lambda done, total: None,
) -> Taught:
    """Learn the takes' gestures in place of the base's, or with `keep` beside them.

    Time that no label covers is taken for natural movement. `folder` keeps the prepared takes.
    """
    labels = labels_of(takes)
    if not isinstance(base.design, GestureDesign | InteractionDesign | TaughtDesign):
        raise ModelError(
            f"A {base.architecture} model cannot be taught. Use a shipped or a taught model as the base, "
            "or one trained with --arch gesture or --arch interaction."
        )
    if not labels and not keep:
        raise DataError("The sessions hold no labelled gesture. Add rows to their labels files.")
    if len(labels) > MAX_GESTURES:
        raise DataError(
            f"At most {MAX_GESTURES} gestures can be taught, not {len(labels)}. Use `kinesic train`."
        )
    with threadpool_limits(1):  # the matrices are small: on a busy machine more threads only spin
        taught = teach_tracks(read_tracks(takes, base, folder, on_progress), labels, base, keep)
    earlier = base.card if keep else {}
    card = {
        "people": sorted({*people_of(takes), *earlier.get("people", ())}),
        "sessions": sorted({*(take.name for take in takes), *earlier.get("sessions", ())}),
        **{key: earlier[key] for key in ("notice",) if key in earlier},
        "base": {key: value for key, value in base.card.items() if key != "base"},
    }
    return taught._replace(model=replace(taught.model, card=taught.model.card | card))


def read_tracks(
    takes: Sequence[Take],
    base: Model,
    folder: Path,
    on_progress: Callable[[float, float], None] = lambda done, total: None,
) -> list[Track]:
    prepared = prepare_tracks(takes, base.design.subject, base.step_hz, folder, on_progress)
    return [track for tracks in prepared for track in tracks]


def teach_tracks(tracks: Sequence[Track], labels: Sequence[str], base: Model, keep: bool) -> Taught:
    """`labels` are those of the tracks' spans, sorted."""
    trained = _trained_part(base)
    store = store_for(trained.design.subject)
    streams = [Stream(track, trained) for track in tracks]
    examples = examples_in(streams)
    counts = Counter(example.label for example in examples)
    if unseen := [label for label in labels if not counts[label]]:
        raise DataError(
            f"No example of {', '.join(unseen)} can be used: each is over {LONGEST_S:.0f} s long, or nobody "
            "was found in view. Replay the sessions to check the labels, and that the performer is visible."
        )
    bounds = np.cumsum([0, *(counts[label] for label in labels)])
    owns = [slice(*pair) for pair in itertools.pairwise(bounds)]
    with ThreadPool(1) as beside:  # unlike an executor, it does not wait for its thread after Ctrl+C
        search = beside.apply_async(look_alikes, ([examples[own] for own in owns], store))
        misses = rejection.near_misses(streams, examples)
        mistakes = rejection.base_mistakes(streams, base) if keep else []
        voters, names = [*examples, *misses], (None, *labels)
        usual = usual_impression(examples, Listener(trained.network).widths)
        impressions = Templates.of([one.impression_rows(usual) for one in voters], usual.shape[1])
        everyday = search.get()
    views = likenesses(Templates.of([one.rows for one in voters], WIDTH), impressions)
    readout = fit_readout(voters, np.array([names.index(one.label) for one in voters]), len(names), views)

    likeness, made = views.mean(0), len(examples)
    alike = [advice.usual_likeness(likeness[own, own]) for own in owns]
    closest = [float(likeness[made:, own].max(initial=0)) for own in owns]
    vetoes = [sum(one.said == label for one in mistakes) for label in base.labels] if keep else []
    everyday_bounds = np.cumsum([len(voters), *map(len, everyday)])
    others = [*itertools.chain(*everyday), *(mistake.stretch.rows for mistake in mistakes)]
    spotter = Spotter(
        Templates.of([*(one.rows for one in voters), *others], WIDTH),
        impressions,
        bounds,
        everyday_bounds,
        np.cumsum([everyday_bounds[-1], *vetoes]),
        np.pad(readout.votes, ((0, len(others)), (0, 0))),
        np.array([*map(rejection.needed_likeness, alike, closest, strict=True)], np.float32),
        with_either_hand(examples, store.metric),
        store.metric,
        usual,
        base.step_hz,
    )
    free_s = sum(int(rejection.free_steps(stream).sum()) for stream in streams) / base.step_hz
    card = {"examples": dict(counts), "unlabelled_s": round(free_s), "near_misses": len(misses)}
    guesses = [names[one] for one in readout.guesses[:made]]
    warnings = (
        *advice.about_look_alikes(examples, guesses, likeness[:made, :made]),
        *advice.about_examples(examples),
        *advice.about_natural_movement(labels, alike, closest),
        *advice.about_the_base(examples, mistakes),
    )
    return Taught(replace(_model(spotter, labels, base if keep else trained, keep), card=card), warnings)


def _trained_part(model: Model) -> Model:
    """The part that gives impressions. Its labels are only counted from here on."""
    while isinstance(model.design, TaughtDesign) and isinstance(model.network, TaughtNetwork):
        unnamed = ("",) * model.design.base_labels
        model = replace(model, design=model.design.base, network=model.network.base, labels=unnamed)
    if isinstance(model.design, GestureDesign) and isinstance(model.network, Streams):
        voxels_alone = replace(model.design, probes=False, exemplars=0)
        return replace(model, design=voxels_alone, network=model.network.voxels)
    return model


def _model(spotter: Spotter, taught: Sequence[str], base: Model, keep: bool) -> Model:
    labels = tuple(dict.fromkeys([*(base.labels if keep else ()), *taught]))
    design = TaughtDesign(
        base.architecture,
        vars(base.design),
        len(base.labels),
        kept_threshold=base.threshold if keep else None,
        places=[labels.index(label) for label in taught],
        templates=len(spotter.votes),
        frames=len(spotter.movements.frames),
        step_hz=base.step_hz,
        movement_width=WIDTH,
        impression_frames=len(spotter.impressions.frames),
    )
    network = design.build(len(labels)).eval().requires_grad_(False)
    network.base.load_state_dict(base.network.state_dict())
    network.store(spotter)
    return Model(
        design, network, labels, base.step_hz, THRESHOLD, extra_steps=base.extra_steps if keep else ()
    )
