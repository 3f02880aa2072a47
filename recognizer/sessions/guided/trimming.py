"""When a take began and ended, and whether it is over."""

from collections.abc import Iterable, Sequence

from recognizer.sessions.guided.movement import LOOK_BACK_S, Movement

PAUSE_S = 0.21
"""A shorter pause lies within one movement."""
MARGIN_S = 0.5
"""How far a movement counts before the body has left its rest, and after it is back."""
STILL_S = 0.5
BACK_S = 1.2
"""Someone who is back at rest for this long has finished, however much they fidget."""
HELD_S = 2.5
"""So has someone who holds another pose for this long."""
KEPT_HOLD_S = 0.6
SHORTEST_S = 0.3


def is_over(steps: Sequence[Movement]) -> bool:
    """Whether a gesture was made in these steps and has ended."""
    away_s = [step.time_s for step in steps if step.away]
    if len(away_s) < 2:
        return False
    now = steps[-1]
    still_s = now.time_s - max((step.time_s for step in steps if step.moving), default=away_s[0])
    if now.away:
        return still_s >= HELD_S
    back_s = now.time_s - away_s[-1]
    return min(still_s, back_s) >= STILL_S or back_s >= BACK_S


def trim(steps: Sequence[Movement]) -> tuple[float, float] | None:
    """From leaving the rest to being back in it, or to early in a last pose. None if nothing moved."""
    away = [index for index, step in enumerate(steps) if step.away]
    if len(away) < 2:
        return None
    moved_s = _run_end(reversed(steps[: away[0] + 1]))
    # A movement shows only after it began: on a busy machine, a whole step after.
    before_s = max((step.time_s for step in steps if step.time_s < moved_s), default=moved_s)
    start_s = min(moved_s - LOOK_BACK_S, before_s)
    if steps[-1].away:
        end_s = max((step.time_s for step in steps if step.moving), default=start_s) + KEPT_HOLD_S
    else:
        end_s = _run_end(steps[away[-1] :])
    return max(start_s, steps[0].time_s), min(max(end_s, start_s + SHORTEST_S), steps[-1].time_s)


def _run_end(steps: Iterable[Movement]) -> float:
    """How far the movement goes on from the first of these steps, forwards or backwards in time."""
    first, *others = steps
    end_s = first.time_s
    for step in others:
        if step.moving:
            end_s = step.time_s
        if abs(step.time_s - end_s) > PAUSE_S or abs(step.time_s - first.time_s) > MARGIN_S:
            break
    return min(max(end_s, first.time_s - MARGIN_S), first.time_s + MARGIN_S)
