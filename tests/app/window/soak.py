"""Hours of an exhibition through the real window, as fast as the recogniser can take them.

Run on Linux, with a display: python -m tests.app.window.soak [--minutes 120] [--draw-every 30]

Every round is the same: each shipped model has a turn, in which visitors come and go, a recording is made,
the camera drops out, and events go out by OSC and WebSocket. Then a recording is opened in Replay and all
are deleted. Only the camera is faked: it loops a film that the virtual Kinect rendered beforehand.
"""

import argparse
import itertools
import os
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import platformdirs
from PySide6.QtCore import QEventLoop, QObject, QTimer
from websockets.sync.client import connect

import sensors.thread
from app.settings import recordings_folder
from app.window.launch import start_qt, tune_process
from app.window.state.live import Live
from app.window.state.workspace import View, Workspace
from recognizer.stream.pipeline import Pipeline
from sensors import catalog
from sensors.errors import SourceError
from sensors.mkv.reader import Recording
from sensors.virtual.acting.duet_routines import passing_by
from sensors.virtual.acting.performer import Performer
from sensors.virtual.body.actor import Actor
from sensors.virtual.mesh import Placement
from sensors.virtual.scenes import open_scene
from tests.app.receivers import OscReceiver, free_port

FPS, MODE = 15, "NFOV_2X2BINNED"
MODELS = ("interactions", "japanese", "gestures")
FILM_S = 60
WARM_UP_ROUNDS = 3
MAX_GROWTH, MAX_SLOWING = 0.05, 0.25
PATIENCE_S = 300


class Reading(NamedTuple):
    """At the end of a round."""

    memory_mb: float
    threads: int
    files: int
    widgets: int
    step_ms: float
    """The mean of the CPU time from frame to decision, which other programs' load does not stretch."""
    slow_step_ms: float
    osc_messages: int
    websocket_messages: int


def make_film(seconds):
    """An empty room, a performer, passers-by behind the performer, and a pair."""
    stage = open_scene("interactions", MODE).stage
    pair, alone = stage.performers, open_scene("gestures", MODE).stage.performers
    walks = passing_by(1, [Performer()] * 2, seconds)
    passing = [Actor(one.figure, walk, Placement(0, 3.6)) for one, walk in zip(pair, walks, strict=True)]
    film = []
    for share, cast in ((0.1, []), (0.4, alone), (0.15, [*alone, *passing]), (0.35, pair)):
        scene = replace(stage, performers=cast)
        film += [scene.frame_at((len(film) + n) / FPS) for n in range(round(share * seconds * FPS))]
    return film


class Exhibition:
    def __init__(self, film, draw_every):
        self.film, self.draw_every = film, draw_every
        self.shown = self.allowed = 0
        self.plugged_in = True
        self.step_ms = []
        self.taken, self.to_draw = threading.Event(), threading.Event()

    def camera(exhibition):  # noqa: N805
        class Camera:
            kind, title, name, modes, numbered = "azure", "Film", "Film", (), False
            fps, live, camera_id, count = FPS, True, "film", staticmethod(lambda: 1)

            def __init__(self, *_):
                self.frames = exhibition.frames

        return Camera

    def frames(self):
        """Each when the recogniser has taken the last. Between the turns a frame is repeated, slowly."""
        for number in itertools.count():
            if not self.plugged_in:
                raise SourceError("The camera was unplugged.")
            frame = self.film[self.shown % len(self.film)]
            self.taken.clear()
            yield replace(frame, depth_mm=frame.depth_mm.copy(), timestamp_us=round(number * 1e6 / FPS))
            if self.shown >= self.allowed:
                time.sleep(1 / FPS)
            elif self.taken.wait(1):
                self.shown += 1
                if self.shown % self.draw_every == 0 or self.shown == self.allowed:
                    self.to_draw.set()

    def patches(self, folder):
        push, next_moment = Pipeline.push, Live.next_moment

        def timed_push(pipeline, frame):
            began = time.thread_time()
            step = push(pipeline, frame)
            if step and self.shown < self.allowed:
                self.step_ms.append(1000 * (time.thread_time() - began))
            self.taken.set()
            return step

        def rare_moment(live, timeout_s):
            if not self.to_draw.wait(timeout_s):
                return None
            self.to_draw.clear()
            return next_moment(live, timeout_s)

        return (
            patch.object(catalog, "CAMERAS", (self.camera(),)),
            patch.object(Pipeline, "push", timed_push),
            patch.object(Live, "next_moment", rare_moment),
            patch.object(sensors.thread, "RETRY_S", 0.1),
            patch.object(platformdirs, "user_videos_path", lambda: folder),
            patch.dict(os.environ, XDG_CONFIG_HOME=str(folder), WAKEPY_FAKE_SUCCESS="yes"),
        )

    def until(self, condition):
        """The window's own clock is stopped, and it ticks only when there is a new picture."""
        loop, poll, deadline_s = QEventLoop(), QTimer(interval=15), time.monotonic() + PATIENCE_S

        def look():
            if self.workspace.picture is not self.window.stage.picture:
                self.window._tick()
            if condition() or time.monotonic() > deadline_s:
                loop.quit()

        poll.timeout.connect(look)
        poll.start()
        loop.exec()
        poll.stop()
        poll.timeout.disconnect()
        assert time.monotonic() <= deadline_s, f"Stuck. The window says: {self.workspace.notices.current}"
        self.window._tick()

    def play(self, frames):
        self.allowed += frames
        self.until(lambda: self.shown == self.allowed)

    def turn(self, model, frames):
        workspace, live, record = self.workspace, self.workspace.live, self.window.live.record
        workspace.choose_model(model)
        self.until(
            lambda: (
                not workspace.loading and live._model is workspace.model and live.readout().time_s < np.inf
            )
        )
        self.window.set_demo(model == "japanese")
        self.play(frames - frames // 4)
        record.click()
        self.until(lambda: live.recorder)
        recorder = live.recorder
        self.play(frames // 4)
        if model == "gestures":  # the others' recordings are ended by the drop-out
            record.click()
            self.until(lambda: not live.recorder)
        self.plugged_in = False
        self.until(lambda: live.trouble and not live.recorder)
        self.plugged_in = True
        self.until(lambda: not live.trouble)
        with Recording(recorder.path) as recording:
            assert recording.complete
            assert len(recording) + recorder.dropped >= frames // 4
        return recorder.path

    def round(self, frames, osc, port):
        workspace, heard = self.workspace, 0
        self.step_ms.clear()
        with connect(f"ws://127.0.0.1:{port}", proxy=None, max_queue=None, ping_interval=None) as page:
            paths = [self.turn(model, frames) for model in MODELS]
            with suppress(TimeoutError):
                while page.recv(timeout=0.1):
                    heard += 1
        earlier = workspace.replay
        workspace.open_file(paths[-1])
        self.until(
            lambda: (new := workspace.replay) is not earlier and new.analysis and not new.analysis.running
        )
        workspace.show(View.LIVE)
        self.play(1)
        for path in recordings_folder().iterdir():
            path.unlink()
        messages = osc.messages()
        reading = Reading(
            (resident_bytes() - sum(frame.depth_mm.nbytes for frame in self.film)) / 1e6,
            len(list(Path("/proc/self/task").iterdir())),
            len(list(Path("/proc/self/fd").iterdir())),
            len(self.window.findChildren(QObject)) - len(self.window.stage.tags),  # a tag is kept for reuse
            statistics.mean(self.step_ms),
            float(np.percentile(self.step_ms, 99)),
            len(messages),
            heard,
        )
        messages.clear()
        return reading

    def readings(self, rounds, turn_frames):
        from app.window.main_window import MainWindow  # after `start_qt`, which configures OpenGL

        with ExitStack() as stack:
            for change in self.patches(Path(stack.enter_context(tempfile.TemporaryDirectory()))):
                stack.enter_context(change)
            osc, port = stack.enter_context(closing(OscReceiver())), free_port()
            self.workspace = workspace = stack.enter_context(closing(Workspace("azure", MODELS[-1])))
            self.window = MainWindow(workspace)
            stack.callback(self.window.deleteLater)
            stack.enter_context(closing(self.window))
            self.window._clock.stop()
            self.window.resize(960, 600)
            self.window.show()
            workspace.outputs.switch("osc", True, {"osc": [osc.port]})
            workspace.outputs.switch("websocket", True, {"websocket": [str(port)]})
            self.until(lambda: workspace.live and "Listening" in workspace.outputs.status("websocket")[0])
            for _ in range(rounds):
                yield self.round(turn_frames, osc, port)


def leaked(warm, later):
    """One reading may catch a thread or a file just before its end, so it takes the last two."""
    counts = ("threads", "files", "widgets")
    return [name for name in counts if all(getattr(one, name) > getattr(warm, name) for one in later[-2:])]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=120, help="of stream")
    parser.add_argument("--turn", type=int, default=2 * FILM_S, help="seconds of stream for each model")
    parser.add_argument("--draw-every", type=int, default=30, help="frames")
    options = parser.parse_args()
    tune_process()
    _application, before = start_qt(), set(threading.enumerate())
    exhibition = Exhibition(make_film(min(options.turn, FILM_S)), options.draw_every)
    rounds, readings = round(options.minutes * 60 / options.turn / len(MODELS)), []
    print("minutes", *Reading._fields)
    for reading in exhibition.readings(rounds, options.turn * FPS):
        readings.append(reading)
        print(f"{exhibition.shown / FPS / 60:.0f}", *(round(value, 2) for value in reading), flush=True)

    warm, later = readings[WARM_UP_ROUNDS - 1], readings[WARM_UP_ROUNDS:]
    growth = max(reading.memory_mb for reading in later) / warm.memory_mb - 1
    first, *_, last = np.array_split([reading.step_ms for reading in later], min(3, len(later)))
    slowing = last.mean() / first.mean() - 1
    checks = {
        f"memory at most {growth:+.1%} of {warm.memory_mb:.0f} MB after warm-up": growth <= MAX_GROWTH,
        f"decisions {slowing:+.1%} from the first third to the last": slowing <= MAX_SLOWING,
        "no more threads, files or widgets": not leaked(warm, later),
        "no thread left after closing": set(threading.enumerate()) <= before,
        "events went out in every round": all(one.osc_messages and one.websocket_messages for one in later),
    }
    for words, passed in checks.items():
        print("ok  " if passed else "FAIL", words)
    print(f"{time.process_time() / 60:.1f} minutes of CPU")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
