"""Teaching from start to end."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from models.errors import ModelError
from models.gesture_cnn import GestureDesign
from models.interaction import InteractionDesign
from models.model_file import Model
from models.reach import Singles
from models.spotting import Spotter
from models.taught import THRESHOLD, TaughtDesign, TaughtNetwork
from models.warping import Templates
from recognizer.errors import DataError
from recognizer.sessions.session import Take, people_of
from recognizer.teaching import advice, rejection
from recognizer.teaching.examples import LONGEST_S, Stream, examples_in
from recognizer.teaching.other_hand import with_mirror_images
from recognizer.teaching.reading import read_tracks
from recognizer.teaching.readout import fit_readout, likenesses
from recognizer.training.splits import labels_of
from recognizer.training.tracks import Track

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
        taught = teach_tracks(read_tracks(takes, base, keep, folder, on_progress), labels, base, keep)
    earlier = base.card if keep else {}
    card = {
        "people": sorted({*people_of(takes), *earlier.get("people", ())}),
        "sessions": sorted({*(take.name for take in takes), *earlier.get("sessions", ())}),
        **{key: earlier[key] for key in ("notice",) if key in earlier},
        "base": {key: value for key, value in base.card.items() if key != "base"},
    }
    return taught._replace(model=replace(taught.model, card=taught.model.card | card))


def teach_tracks(tracks: Sequence[Track], labels: Sequence[str], base: Model, keep: bool) -> Taught:
    """`labels` are those of the tracks' spans, sorted."""
    base = base if keep else _trained_part(base)
    streams = [Stream(track, base.step_hz, base.design.subject) for track in tracks]
    examples = examples_in(streams)
    counts = Counter(example.label for example in examples)
    if unseen := [label for label in labels if not counts[label]]:
        raise DataError(
            f"No example of {', '.join(unseen)} can be used: each is over {LONGEST_S:.0f} s long, or nobody "
            "was found in view. Replay the sessions to check the labels, and that the performer is visible."
        )
    either_hand = with_mirror_images(examples)
    misses = rejection.near_misses(streams, either_hand)
    mistakes = rejection.base_mistakes(streams, base) if keep else []
    stretches = [*either_hand, *(miss.stretch for miss in misses)]
    names = (None, *labels)
    classes = np.array([names.index(stretch.label) for stretch in stretches], np.int64)
    likeness = likenesses(stretches)
    readout = fit_readout(stretches, classes, len(names), likeness, base)

    made = np.flatnonzero([not one.mirrored for one in either_hand])
    own = [made[classes[made] == one] for one in range(1, len(names))]
    alike = [advice.usual_likeness(likeness[np.ix_(rows, rows)]) for rows in own]
    needed = [
        rejection.needed_likeness([stretches[row] for row in rows], usual, misses)
        for rows, usual in zip(own, alike, strict=True)
    ]
    vetoes = [sum(one.said == label for one in mistakes) for label in base.labels] if keep else []
    spotter = Spotter(
        Templates.of([one.steps for one in (*stretches, *(mistake.stretch for mistake in mistakes))]),
        np.cumsum([0, *(np.sum(classes == one) for one in range(1, len(names)))]),
        np.cumsum([len(stretches), *vetoes]),
        np.pad(readout.votes, ((0, len(mistakes)), (0, 0))),
        np.array(needed, np.float32),
        base.step_hz,
    )
    free_s = sum(int(rejection.free_steps(stream).sum()) for stream in streams) / base.step_hz
    card = {"examples": dict(counts), "unlabelled_s": round(free_s), "near_misses": len(misses)}
    guesses = [names[one] for one in readout.guesses[made]]
    warnings = (
        *advice.about_look_alikes(
            examples, guesses, likeness[np.ix_(made, made)] if readout.pose is None else None
        ),
        *advice.about_examples(examples),
        *advice.about_natural_movement(labels, alike, misses),
        *advice.about_the_base(examples, mistakes),
    )
    return Taught(replace(_model(spotter, readout.pose, labels, base, keep), card=card), warnings)


def _trained_part(model: Model) -> Model:
    """Without what was taught on top of it. Its labels are only counted from here on."""
    while isinstance(model.design, TaughtDesign) and isinstance(model.network, TaughtNetwork):
        unnamed = ("",) * model.design.base_labels
        model = replace(model, design=model.design.base, network=model.network.base, labels=unnamed)
    return model


def _model(spotter: Spotter, pose: Singles | None, taught: Sequence[str], base: Model, keep: bool) -> Model:
    labels = tuple(dict.fromkeys([*(base.labels if keep else ()), *taught]))
    design = TaughtDesign(
        base.architecture,
        vars(base.design),
        len(base.labels),
        kept_threshold=base.threshold if keep else None,
        places=[labels.index(label) for label in taught],
        pose_width=0 if pose is None else len(pose) - 1,
        templates=len(spotter.votes),
        frames=len(spotter.templates.frames),
        step_hz=base.step_hz,
    )
    network = design.build(len(labels)).eval().requires_grad_(False)
    network.base.load_state_dict(base.network.state_dict())
    network.store(spotter)
    if network.pose and pose is not None:
        network.pose.load_state_dict(
            {"weight": torch.from_numpy(pose[:-1].T), "bias": torch.from_numpy(pose[-1])}
        )
    return Model(
        design, network, labels, base.step_hz, THRESHOLD, extra_steps=base.extra_steps if keep else ()
    )
