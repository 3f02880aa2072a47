"""When a taught gesture is named: as its match has peaked, unless a longer one is under way, and once."""

import numba
import numpy as np

from models.probes import Singles

RISE_PER_S = 0.15
RISING_SHARE = 0.4
"""A match that may still improve scores this much: too little for an event, too much to end one."""
SETTLE_S = 0.15
FRESH_S = 0.5
"""A match stays good while the body rests, so its score is withdrawn after this time."""
LEAD_S, GROWTH = 0.03, 0.2
"""An unfinished match is waited for while it has this much more merit, and gains it this fast."""
OVERLAP_SHARE = 0.3
SPENT_STEPS = 3
"""As many as confirm an event."""
PEAK_NUMBERS, SPENT_NUMBERS = 4, 3


@numba.njit(cache=True, nogil=True)
def at_peaks(
    named: Singles, tops: Singles, merits_s: Singles, unfinished_s: Singles, peak: Singles, step_hz: float
) -> Singles:
    """The (steps, gestures) scores of the last peak, from each step's own, its top likeness and its best
    merits. A match that explains more of the movement takes over, even if it is less alike.

    `peak` holds the peak's likeness and merit, the steps since it rose, the last unfinished merit, and
    then the peak's scores.
    """
    scores, held = np.empty_like(named), peak[PEAK_NUMBERS:]
    top, merit_s, since, before_s = peak[0], peak[1], peak[2], peak[3]
    for step in range(len(named)):
        since += 1
        longer = merits_s[step] > max(merit_s, 0)
        if tops[step] > top + RISE_PER_S / step_hz or (longer and named[step].argmax() != held.argmax()):
            since = 0
        stale = since - FRESH_S * step_hz
        if tops[step] > top or longer or stale > 0:
            top, merit_s, held[:] = tops[step], merits_s[step], named[step]
        if stale <= 0 and unfinished_s[step] > max(before_s + GROWTH / step_hz, merit_s + LEAD_S):
            since = 0
        before_s = unfinished_s[step]
        scores[step] = held * (0.5 ** max(stale, 0) if since > SETTLE_S * step_hz else RISING_SHARE)
    peak[0], peak[1], peak[2], peak[3] = top, merit_s, since, before_s
    return scores


@numba.njit(cache=True, nogil=True)
def once_only(scores: Singles, ages: Singles, spent: Singles, step_hz: float) -> None:
    """A gesture that repeats itself matches again as it goes on: silence a match that takes in the last one.

    `spent` holds the steps for which a gesture has scored, 1 + the last that scored for long, and the
    steps since then.
    """
    for step in range(len(scores)):
        spent[2] += 1
        if spent[1] and spent[2] > 1 and (1 - OVERLAP_SHARE) * ages[step] > spent[2] + SETTLE_S * step_hz:
            scores[step, int(spent[1]) - 1] = 0
        leader = scores[step].argmax()
        spent[0] = spent[0] + 1 if scores[step, leader] > 0.5 else 0
        if spent[0] >= SPENT_STEPS:
            spent[1], spent[2] = 1 + leader, 0
