"""What the user should know about the examples they gave."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from models.probes import Singles
from recognizer.teaching.examples import Stretch
from recognizer.teaching.rejection import BaseMistake

ENOUGH_EXAMPLES = 3
CONFUSED_SHARE = 0.2
"""Of two gestures' examples together."""
LEAST_GAP = 0.03
JUST_LIKE = 0.7
LONE_EXAMPLE_LIKENESS = 0.8
LEAST_MOVING_S = 0.12


def about_look_alikes(
    examples: Sequence[Stretch], guesses: Sequence[str | None], likeness: Singles
) -> Iterator[str]:
    """`guesses` are the examples' labels as guessed from the other examples, and `likeness` compares them."""
    labels = np.array([example.label for example in examples])
    counts, mix_ups = Counter(labels.tolist()), Counter(zip(labels.tolist(), guesses, strict=True))
    for one, other in itertools.combinations(counts, 2):
        mixed = mix_ups[one, other] + mix_ups[other, one]
        confused = mixed > 1 and mixed >= CONFUSED_SHARE * (counts[one] + counts[other])
        ones, others = np.flatnonzero(labels == one), np.flatnonzero(labels == other)
        within = sum(usual_likeness(likeness[np.ix_(some, some)]) for some in (ones, others)) / 2
        if confused or np.median(likeness[np.ix_(ones, others)]) > within - LEAST_GAP:
            yield f"{one} and {other} look alike, and will be mixed up. Change one of them, or record more."


def usual_likeness(likeness: Singles) -> float:
    """Of two examples of one gesture, from the table of all of them."""
    pairs = likeness[np.triu_indices(len(likeness), 1)]
    return float(np.median(pairs)) if len(pairs) else LONE_EXAMPLE_LIKENESS


def about_examples(examples: Sequence[Stretch]) -> Iterator[str]:
    counts = Counter(str(example.label) for example in examples)
    for label, count in counts.items():
        if sum(one.moving_s < LEAST_MOVING_S for one in examples if one.label == label) > count / 2:
            yield (
                f"{label} hardly moves, and will be missed. "
                "Label it from leaving rest to being back at rest, or make it larger."
            )
    if few := [label for label, count in counts.items() if count < ENOUGH_EXAMPLES]:
        yield f"There are fewer than {ENOUGH_EXAMPLES} examples of {', '.join(few)}. Five of each work well."


def about_natural_movement(
    labels: Sequence[str], alike: Sequence[float], closest: Sequence[float]
) -> Iterator[str]:
    """For each gesture, how `alike` its examples are, and how like one of them the `closest` call was."""
    for label, own, other in zip(labels, alike, closest, strict=True):
        if other >= max(own, JUST_LIKE):
            yield (
                f"Something unlabelled looks just like {label}. "
                "Label it in Replay if it is one; if not, choose a more distinct gesture."
            )


def about_the_base(examples: Sequence[Stretch], mistakes: Sequence[BaseMistake]) -> Iterator[str]:
    counts = Counter(example.label for example in examples)
    for (made, said), count in Counter((one.made, one.said) for one in mistakes).items():
        if made and count > counts[made] / 2:
            yield f"{made} looks like the base model's {said}, which may now be missed more often."
