"""The guided half of `kinesic record`: prompts in the terminal, and Enter to redo."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from app import prompts
from app.cli.common import tell
from models.clouds import Subject
from recognizer.errors import DataError
from recognizer.scene.finder import UPDATE_HZ
from recognizer.scene.zones import load_zones
from recognizer.sessions.guided.prompt import Phase, Prompt
from recognizer.sessions.guided.studio import Studio
from recognizer.stream.bodies import BodyWatcher
from sensors.frame import Frame
from sensors.ring import RingBuffer
from sensors.source import Source

_BELL = "\a"
_POLL_S = 0.1
_PATIENCE_S = 1.0
"""On a first start the finder compiles for a minute, and an end must not wait for that."""


class Terminal:
    def __init__(self, studio: Studio, source: Source) -> None:
        self._studio, self._source = studio, source
        self._watcher = BodyWatcher(Subject.PERSON, UPDATE_HZ)
        self._told: Prompt | None = None

    @contextmanager
    def following(self) -> Iterator[Callable[[Frame], None]]:
        """Yields what to call with each frame that the recorder has been given.

        A camera does not wait, so its frames are followed on a thread, which skips ahead when it is behind.
        """
        if not self._source.live:
            yield self._follow
            return
        ring, ended, errors = RingBuffer(seconds=0), threading.Event(), list[Exception]()

        def follow_newest() -> None:
            count = 0
            try:
                while not ended.is_set():
                    if newest := ring.wait_newer(count, _POLL_S):
                        count, frame = newest
                        self._follow(frame)
            except Exception as error:
                errors.append(error)
                self._studio.stop()

        thread = threading.Thread(target=follow_newest, name="guide", daemon=True)
        thread.start()
        try:
            yield ring.push
        finally:
            ended.set()
            thread.join(_PATIENCE_S)
        if errors:
            raise errors[0]

    def _follow(self, frame: Frame) -> None:
        if self._told is None:  # not sooner: a camera tells its serial number only once it runs
            self._watcher.finder.zones = tuple(load_zones(self._source.camera_id))
            _explain_keys(self._studio)
            threading.Thread(target=_read_keys, args=(self._studio,), name="keys", daemon=True).start()
        if seen := self._watcher.push(frame):
            self._studio.push(frame, seen.scene)
            _announce(self._studio, self._told)
            self._told = self._studio.prompt

    def conclude(self, problem: str | None) -> None:
        outcome = prompts.summary(self._studio)
        if outcome and self._studio.resumable:
            outcome += f" To carry on, record to {self._studio.course.recordings[0]} again with --resume."
        if problem:
            raise DataError(f"{problem} {outcome}".strip())
        tell(outcome)


def _explain_keys(studio: Studio) -> None:
    if studio.plan.free:
        tell(", ".join(f"{number}: {label}" for number, label in enumerate(studio.plan.gestures, 1)))
        tell("A number and Enter begin a take. Enter alone drops the last one. Ctrl+C ends.")
    else:
        tell("Enter redoes the last take. Ctrl+C stops.")


def _read_keys(studio: Studio) -> None:
    # Not sys.stdin, whose lock this thread would still hold when Python exits.
    with suppress(OSError):
        while typed := os.read(0, 1024):
            for line in typed.splitlines():
                if not line.strip():
                    studio.redo()
                elif line.strip().isdigit():
                    studio.press(int(line))


def _announce(studio: Studio, told: Prompt | None) -> None:
    prompt, bell = studio.prompt, _BELL * sys.stderr.isatty()
    if prompt.warning and prompt.warning != (told and told.warning):
        tell(f"{bell}{prompt.warning}.")
    if told and (prompt.phase, prompt.label, prompt.made) == (told.phase, told.label, told.made):
        if prompt.phase is Phase.READY and prompt.seconds != told.seconds:
            tell(f"  {prompt.seconds}")
        return
    if prompt.verdict.value:
        count = f"{prompt.made}" if studio.plan.free else f"{prompt.made} of {studio.plan.takes}"
        tell(f"{prompt.verdict.value}. Takes: {count} · {prompts.storage(studio.recorder)}")
    if prompt.phase is Phase.READY:
        tell(f"Next: {prompts.headline(prompt)}\n  {prompt.seconds}")
    elif prompt.phase is not Phase.DONE:
        tell(f"{bell}{prompts.headline(prompt).upper()}. {prompts.detail(prompt)}.")
