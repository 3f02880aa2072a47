"""Free mode: no prompts. A number key says which gesture comes now."""

from recognizer.sessions.guided.guide import EARLY_S, Guide
from recognizer.sessions.guided.plan import Plan
from recognizer.sessions.guided.prompt import Phase, Verdict
from recognizer.sessions.guided.trimming import SHORTEST_S
from recognizer.sessions.guided.watching import Sample

SETTLE_EVERY_S = 5.0
FORGOTTEN_S = 60.0


class FreeGuide(Guide):
    """A take ends when the performer comes to rest, or at the next key. All other time is "no gesture"."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, 0)
        self._enter(Phase.WAITING)

    def press(self, number: int) -> None:
        if not 1 <= number <= len(self._plan.gestures):
            return
        label, running = self._plan.gestures[number - 1], self.prompt.label
        if running:
            self._end_take(Verdict.KEPT if self._now_s - self._since_s >= SHORTEST_S else Verdict.NONE)
        if label != running:
            self._enter(Phase.GO, label)

    def redo(self) -> None:
        if self.prompt.phase is Phase.GO:
            self._end_take(Verdict.REDONE)
        elif self.marks.takes:
            self.marks = self.marks.without_last_take()
            self._enter(Phase.WAITING, verdict=Verdict.REDONE)

    def _advance(self, sample: Sample) -> None:
        if self.prompt.phase is Phase.GO:
            # Whoever holds the keys decides: a slight or a long gesture waits for the second press.
            if (verdict := self._judge_take()) in (Verdict.KEPT, Verdict.LEFT):
                self._end_take(verdict)
            elif self._now_s - self._since_s > FORGOTTEN_S:
                self._end_take(Verdict.NO_REST)
        elif self._now_s - EARLY_S - self.marks.settled_s > SETTLE_EVERY_S:
            self.marks = self.marks.settled(self._now_s - EARLY_S)

    def _end_take(self, verdict: Verdict) -> None:
        if verdict is Verdict.KEPT:
            self.marks = self.marks.with_take(self._take())
        elif verdict is not Verdict.NONE:
            self.marks = self.marks.settled(self._since_s - EARLY_S).ignoring(self._now_s)
        self._enter(Phase.WAITING, verdict=verdict)
