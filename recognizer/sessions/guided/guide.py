"""Leads a performer through the takes. It knows only stream time, so it runs as fast as frames come."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from recognizer.sessions.guided.plan import Plan
from recognizer.sessions.guided.prompt import Marks, Phase, Prompt, Verdict
from recognizer.sessions.guided.trimming import MARGIN_S, is_over, trim
from recognizer.sessions.guided.watching import Sample
from recognizer.sessions.labels import Span

STEP_BACK_S = 3.0
SETTLE_S = 1.0
SETTLED_M = 0.15
WALKED_M = 0.7
COUNTDOWN_S = 3.0
EARLY_S = 0.8
"""People set off before the countdown has ended."""
NO_MOVEMENT_S = 6.0
LONGEST_TAKE_S = 15.0
MAX_FAILURES = 4
"""In a row. Then the session stops, rather than fill the disk."""
DESERTED_S = 90.0
LONGEST_STEP_S = 0.5
_GIVING_UP = {
    Verdict.NO_MOVEMENT: "No movement was seen. For very small gestures, use free mode.",
    Verdict.NO_REST: "The performer never came to rest. Stand still after each gesture, or use free mode.",
    Verdict.LEFT: "The performer left their spot in each take. For gestures that walk, use free mode.",
    Verdict.DROPPED_FRAMES: "The disk is too slow. Record compactly, or to a faster disk.",
}


class Guide(ABC):
    """Used from one thread. `prompt` and `marks` are immutable, and may be read from any."""

    def __init__(self, plan: Plan, made: int) -> None:
        self.prompt = Prompt(made=made)
        self.marks = Marks(plan.person)
        self.problem: str | None = None
        """Why it gave up."""
        self._plan, self._made_before = plan, made
        self._samples: deque[Sample] = deque()
        self._now_s = self._since_s = 0.0

    @property
    def resting(self) -> bool:
        return self.prompt.phase is not Phase.GO

    def push(self, sample: Sample, *, losing_frames: bool = False) -> None:
        self._now_s = sample.movement.time_s
        self._samples.append(sample)
        while self._samples[0].movement.time_s < min(self.marks.settled_s, self._now_s - SETTLE_S):
            self._samples.popleft()
        if losing_frames and self.prompt.phase is Phase.GO:
            self._end_take(Verdict.DROPPED_FRAMES)
        elif self.prompt.phase is not Phase.DONE:
            self._advance(sample)
        self.prompt = replace(self.prompt, warning=sample.framing.value)

    @abstractmethod
    def redo(self) -> None:
        """Drop the last finished take, and whatever is under way."""

    @abstractmethod
    def press(self, number: int) -> None:
        """A number key, from 1."""

    @abstractmethod
    def _advance(self, sample: Sample) -> None: ...

    @abstractmethod
    def _end_take(self, verdict: Verdict) -> None: ...

    def _enter(self, phase: Phase, label: str | None = None, verdict: Verdict = Verdict.NONE) -> None:
        takes = self.marks.takes
        made, redoable = self._made_before + len(takes), takes[-1].label if takes else None
        self._since_s = self._now_s
        self.prompt = Prompt(phase, label, 0, verdict, self.prompt.warning, made, redoable)

    def _since(self, time_s: float) -> list[Sample]:
        return [sample for sample in self._samples if sample.movement.time_s >= time_s]

    def _take_samples(self) -> list[Sample]:
        return self._since(max(self._since_s - EARLY_S, self.marks.settled_s))

    def _judge_take(self) -> Verdict:
        """NONE while the take goes on."""
        steps = [sample.movement for sample in self._since(self._since_s)]
        if self._samples[-1].place is None:
            return Verdict.LEFT
        if is_over(steps):
            return Verdict.KEPT
        if self._now_s - self._since_s > NO_MOVEMENT_S and trim(steps) is None:
            return Verdict.NO_MOVEMENT
        return Verdict.NO_REST if self._now_s - self._since_s > LONGEST_TAKE_S else Verdict.NONE

    def _take(self) -> Span:
        """The take under way: trimmed to its movement, or whole if none shows."""
        samples = self._take_samples()
        whole = max(self._since_s, self.marks.settled_s), self._now_s
        start_s, end_s = trim([sample.movement for sample in samples]) or whole
        x, z = next((s.place for s in samples if s.among_others and s.place), (None, None))
        return Span(start_s, end_s, self.prompt.label or "", self._plan.person, x, z)


class PromptingGuide(Guide):
    """Counts down to each of the `owed` takes, and then asks for natural movement."""

    def __init__(self, plan: Plan, owed: Sequence[str], natural_s: float) -> None:
        super().__init__(plan, plan.takes - len(owed))
        self._owed = deque(owed)
        self._natural_s = self._natural_left_s = natural_s
        self._spot = 0.0, 0.0
        self._failures = 0

    def redo(self) -> None:
        if self.prompt.phase is Phase.DONE or not self.marks.takes:
            return
        self._owed.appendleft(self.marks.takes[-1].label)
        self.marks = self.marks.without_last_take().ignoring(self._now_s)
        self._enter(Phase.STEP_BACK, verdict=Verdict.REDONE)

    def press(self, number: int) -> None:
        """The prompts choose the labels."""

    def _give_up(self, problem: str) -> None:
        self.problem = problem
        self._enter(Phase.DONE)

    def _advance(self, sample: Sample) -> None:
        elapsed_s = self._now_s - self._since_s
        match self.prompt.phase:
            case Phase.STEP_BACK if elapsed_s >= STEP_BACK_S and sample.place and self._stands(sample.place):
                self._spot = sample.place
                self.marks = self.marks.ignoring(self._now_s)
                self._count_down(Verdict.NONE)
            case Phase.STEP_BACK if elapsed_s > DESERTED_S:
                self._give_up(f"Nobody stood still in the camera's view for {DESERTED_S:.0f} s.")
            case Phase.READY if self._has_left(sample):
                self._enter(Phase.STEP_BACK)
            case Phase.READY if elapsed_s < COUNTDOWN_S:
                self.prompt = replace(self.prompt, seconds=math.ceil(COUNTDOWN_S - elapsed_s))
            case Phase.READY:
                self._go()
            case Phase.GO if (verdict := self._judge_take()) is not Verdict.NONE:
                self._end_take(Verdict.LEFT if self._has_left(sample) else verdict)
            case Phase.NATURAL:
                self._watch_natural(sample, elapsed_s)

    def _stands(self, place: tuple[float, float]) -> bool:
        lately = self._since(self._now_s - SETTLE_S)
        return all(sample.place and math.dist(sample.place, place) < SETTLED_M for sample in lately)

    def _has_left(self, sample: Sample) -> bool:
        """Whoever walks to the keyboard is not making the gesture. A pair may well walk."""
        return sample.place is None or (
            not self._plan.pair and math.dist(sample.place, self._spot) > WALKED_M
        )

    def _count_down(self, verdict: Verdict) -> None:
        if self._owed or self._natural_s:
            self._enter(Phase.READY, self._owed[0] if self._owed else None, verdict)
            self.prompt = replace(self.prompt, seconds=math.ceil(COUNTDOWN_S))
        else:
            self.marks = self.marks.settled(self._now_s)
            self._enter(Phase.DONE, verdict=verdict)

    def _go(self) -> None:
        if self._owed:
            self._enter(Phase.GO, self._owed[0])
        else:
            self._settle_pause(self._now_s)
            self._natural_left_s = self._natural_s
            self._enter(Phase.NATURAL)
            self.prompt = replace(self.prompt, seconds=math.ceil(self._natural_s))

    def _watch_natural(self, sample: Sample, elapsed_s: float) -> None:
        """Its clock runs only while someone is in view."""
        if sample.place:
            self._natural_left_s -= min(elapsed_s, LONGEST_STEP_S)
            self._since_s = self._now_s
        elif elapsed_s > DESERTED_S:
            self._give_up(f"Nobody was in the camera's view for {DESERTED_S:.0f} s.")
        self.prompt = replace(self.prompt, seconds=math.ceil(self._natural_left_s))
        if self._natural_left_s <= 0:
            self.marks = replace(self.marks.settled(self._now_s), natural_end_s=self._now_s)
            self._enter(Phase.DONE)

    def _end_take(self, verdict: Verdict) -> None:
        if verdict is Verdict.KEPT:
            take = self._take()
            self._settle_pause(take.start_s)
            self.marks = self.marks.with_take(take)
            if self._samples[-1].movement.away:  # still in the gesture's pose
                self.marks = self.marks.ignoring(self._now_s)
            self._owed.popleft()
            self._failures = 0
        else:
            self.marks = self.marks.ignoring(self._now_s)
            self._failures += 1
        if self._failures == MAX_FAILURES:
            self._give_up(f"{MAX_FAILURES} takes in a row failed. {_GIVING_UP[verdict]}")
        elif verdict is Verdict.LEFT:
            self._enter(Phase.STEP_BACK, verdict=verdict)
        else:
            self._count_down(verdict)

    def _settle_pause(self, until_s: float) -> None:
        """Standing still before a take is "no gesture". Moving may be a rehearsal, and is left out."""
        steps = (s.movement for s in self._samples if self.marks.settled_s < s.movement.time_s < until_s)
        stirs_s = [step.time_s for step in steps if step.moving and step.away]
        if stirs_s:
            self.marks = self.marks.settled(stirs_s[0] - MARGIN_S).ignoring(
                min(stirs_s[-1] + MARGIN_S, until_s)
            )
        self.marks = self.marks.settled(until_s)
