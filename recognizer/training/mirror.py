"""What each gesture becomes in a mirror, which teaches the hand that was not recorded."""

import re
from collections.abc import Sequence

OPPOSITES = {
    "left": "right",
    "right": "left",
    "clockwise": "counterclockwise",
    "counterclockwise": "clockwise",
}
SAME_IN_A_MIRROR = frozenset(
    {"wave", "clap", "cross_arms", "draw_x", "draw_triangle", "push", "knock"}
    | {"come", "me", "no_thank_you", "money", "peace", "not_allowed", "ok", "sorry", "got_it"}
    | {"approach", "depart", "handshake", "hug", "give", "point", "punch", "kick"}
    | {"pat_on_back", "touch_pocket"}
)


def mirror_images(labels: Sequence[str]) -> dict[str, str]:
    """Each label's mirror image, or nothing if any label's is unknown.

    A user's "next" may be the mirror image of their "back": mirroring would then teach both as both.
    """
    images = {
        label: re.sub("[a-z]+", lambda word: OPPOSITES.get(word[0], word[0]), label) for label in labels
    }
    known = (
        image in labels if image != label else label in SAME_IN_A_MIRROR for label, image in images.items()
    )
    return images if all(known) else {}
