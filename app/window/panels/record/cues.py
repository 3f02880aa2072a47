"""Tones and speech for a performer who is not looking at the screen."""

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QLoggingCategory
from PySide6.QtWidgets import QApplication

from app import prompts
from recognizer.sessions.guided.prompt import Phase, Prompt, Verdict
from recognizer.sessions.guided.studio import Studio

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSink
    from PySide6.QtTextToSpeech import QTextToSpeech

type Tune = tuple[tuple[float, float], ...]
"""Each note's hertz and seconds."""

TICK: Tune = ((660, 0.07),)
GO: Tune = ((1320, 0.25),)
KEPT: Tune = ((880, 0.07), (1175, 0.11))
WRONG: Tune = ((311, 0.14), (233, 0.22))
DONE: Tune = ((784, 0.12), (988, 0.12), (1175, 0.3))
RATE_HZ = 48_000


def cue_for(before: Prompt | None, now: Prompt) -> tuple[Tune, str]:
    """What to play and to say when the prompt has changed so."""
    if before is None or (before.phase, before.label, before.made) != (now.phase, now.label, now.made):
        if now.phase is Phase.DONE:
            return DONE, prompts.headline(now)
        if now.phase in (Phase.GO, Phase.NATURAL):
            return GO, ""
        failure = "" if now.verdict in (Verdict.NONE, Verdict.KEPT) else f"{now.verdict.value}. "
        tune = WRONG if failure else KEPT if now.verdict is Verdict.KEPT else ()
        return tune, failure + ("" if now.phase is Phase.WAITING else prompts.headline(now))
    if now.warning and not before.warning:
        return WRONG, now.warning
    return TICK if now.phase is Phase.READY and now.seconds != before.seconds else (), ""


def samples_of(tune: Tune) -> bytes:
    """16-bit mono. Each note swells and fades within 10 ms, or it would click."""
    notes = []
    for hertz, length_s in tune:
        times_s = np.arange(round(length_s * RATE_HZ)) / RATE_HZ
        swell = np.minimum(np.minimum(times_s, length_s - times_s) / 0.01, 1)
        notes.append(12_000 * swell * np.sin(2 * np.pi * hertz * times_s))
    return np.concatenate(notes).astype(np.int16).tobytes()


class Cues:
    """Qt's sound and speech are loaded at the first cue. Without them, the system's bell marks each start."""

    def __init__(self) -> None:
        self.voice: QTextToSpeech | None = None
        self._speaker: QAudioSink | None = None
        self._buffer = QBuffer()
        self._loaded = False
        self._last: tuple[Studio, Prompt] | None = None

    def follow(self, studio: Studio | None, *, audible: bool) -> None:
        if studio is None:
            return
        before = self._last[1] if self._last and self._last[0] is studio else None
        self._last = studio, studio.prompt
        if audible:
            self.give(*cue_for(before, self._last[1]))

    def give(self, tune: Tune, words: str) -> None:
        if not self._loaded:
            self._load()
        if tune and self._speaker:
            self._speaker.reset()
            self._buffer.close()
            self._buffer.setData(samples_of(tune))
            self._buffer.open(QBuffer.OpenModeFlag.ReadOnly)
            self._speaker.start(self._buffer)
        elif tune == GO:
            QApplication.beep()
        if words and self.voice:
            self.voice.say(words.replace("<", " ").replace(">", " "))  # some engines obey markup

    def _load(self) -> None:
        self._loaded = True
        QLoggingCategory.setFilterRules("qt.multimedia*=false\nqt.speech*=false")
        with suppress(ImportError):  # on Linux both need libpulse and libva
            from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
            from PySide6.QtTextToSpeech import QTextToSpeech

            if not QMediaDevices.defaultAudioOutput().isNull():
                mono = QAudioFormat()
                mono.setSampleRate(RATE_HZ)
                mono.setChannelCount(1)
                mono.setSampleFormat(QAudioFormat.SampleFormat.Int16)
                self._speaker = QAudioSink(mono)
                self.voice = QTextToSpeech()
