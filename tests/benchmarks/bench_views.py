"""The Record, Replay and Train views, from an action to its result on screen.

In one window under software GL at 1280x800. Needs a display, and 13 GB of disk.
"""

import itertools
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import platformdirs
from PySide6.QtCore import QCoreApplication, QEventLoop, Qt

from app.window.launch import start_qt, tune_process
from app.window.state.workspace import View, Workspace
from recognizer.sessions.labels import Span, labels_path, write_labels
from recognizer.sessions.session import find_sessions
from recognizer.stream.pipeline import Pipeline, run
from sensors.mkv.reader import Recording
from sensors.virtual.acting.scripts import GESTURES
from tests.benchmarks.subjects import write_show
from tests.benchmarks.timing import Row, each_ms, figure

RECORDINGS = (10, 3), (600, 2000)
"""Seconds, and labels."""
SESSIONS = 10, 1000
TRIES = 20
PATIENCE_S = 300


def until_ms(action, done):
    """From the action until the window, once repainted, has that result."""
    began_s = time.perf_counter()
    action()
    while not done():
        if time.perf_counter() > began_s + PATIENCE_S:
            raise TimeoutError
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QCoreApplication.processEvents()
    return 1000 * (time.perf_counter() - began_s)


def once_ms(work):
    return each_ms(lambda _: work(), [0], time.perf_counter)[0]


def repainted_ms(window, action):
    """For an action whose result is there at once. Qt may put off a `repaint`, but not a `grab`."""
    return once_ms(lambda: (action(), window.refresh(), window.grab()))


def usual(times_ms):
    return f"{figure(np.median(times_ms))} ms; at worst {figure(max(times_ms))} ms"


def label(path, seconds, count):
    edges_s = np.linspace(0, seconds, 2 * count + 1).round(3).tolist()
    spans = zip(edges_s[:-1:2], edges_s[1::2], itertools.cycle(GESTURES), itertools.cycle("123"))
    write_labels(labels_path(path), [Span(*span) for span in spans])


def record(window):
    form, booth, prompter = window.record.form, window.workspace.booth, window.stage.prompter
    form.gestures.setText(", ".join(GESTURES))
    shown_ms = until_ms(lambda: window.workspace.show(View.RECORD), form.isVisible)
    started_ms = until_ms(form.start, lambda: prompter.headline.text and booth.studio)
    until_ms(lambda: None, lambda: booth.studio.recorder.duration_s > 3)
    stopped_ms = until_ms(window.record.stop, form.resume_button.isVisible)
    times = ", ".join(map(figure, (shown_ms, started_ms, stopped_ms)))
    yield Row("Record: open the view; start to the first prompt; stop to saved", f"{times} ms", "")


def replay(window, path, seconds, labels):
    workspace, stage, what = window.workspace, window.stage, f"Replay, {seconds} s with {labels} labels"
    label(write_show(path, seconds), seconds, labels)

    def opened():
        return workspace.replay and workspace.replay.path == path

    opened_ms = until_ms(
        lambda: workspace.open_file(path), lambda: opened() and stage.picture is workspace.picture is not None
    )
    own = workspace.replay
    analysed_ms = opened_ms + until_ms(lambda: None, lambda: own.analysis and not own.analysis.running)
    own.playhead.pause()
    with Recording(path) as recording:
        pipeline = Pipeline(workspace.model)
        bare_ms = once_ms(lambda: sum(1 for _ in run(pipeline, recording.frames(pipeline.wants))))
    yield Row(
        f"{what}: first cloud; all predictions, while playing",
        f"{figure(opened_ms)} ms; {figure(analysed_ms / 1000)} s",
        f"The pipeline alone: {figure(bare_ms / 1000)} s",
    )

    def seek_ms(time_s):
        before = stage.picture
        return until_ms(lambda: own.playhead.seek(time_s), lambda: stage.picture is not before)

    def edit_ms(span):
        own.labelling.select(span)
        shown_ms = repainted_ms(window, window.replay.labels.delete)
        assert len(own.spans) == labels - 1
        until_ms(own.labelling.editor.undo, lambda: own.labelling.saved)
        return shown_ms

    times_s = np.random.default_rng(0).permutation(np.linspace(0.1, seconds - 1, TRIES))
    repaint = f"A repaint alone: {figure(np.median([once_ms(window.grab) for _ in times_s]))} ms"
    yield Row(f"{what}: seek", usual([seek_ms(time_s) for time_s in times_s]), repaint)
    yield Row(f"{what}: delete one", usual([edit_ms(own.spans[1]) for _ in times_s]), repaint)


def train(window, session, folder, count):
    workspace, sessions = window.workspace, window.train.sessions
    folder.mkdir()
    for number in range(count):
        path = shutil.copy(session, folder / f"{number}.mkv")
        label(path, 0.1, 1)
    until_ms(
        lambda: workspace.show(View.TRAIN), lambda: workspace.school.shelf.looked and sessions.isVisible()
    )
    window.refresh()
    before = sessions.list.count()
    listed_ms = until_ms(
        lambda: workspace.school.look(folder), lambda: sessions.list.count() >= before + count
    )
    ticked_ms = repainted_ms(window, lambda: sessions.list.item(0).setCheckState(Qt.CheckState.Unchecked))
    peer = f"Reading them alone: {figure(once_ms(lambda: find_sessions([folder])))} ms"
    yield Row(
        f"Train: add {count} sessions; untick one", f"{figure(listed_ms)}, {figure(ticked_ms)} ms", peer
    )


def rows():
    tune_process()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        platformdirs.user_videos_path = lambda: folder / "videos"
        workspace, _application = Workspace("virtual", "gestures"), start_qt()
        from app.window.main_window import MainWindow

        window = MainWindow(workspace)
        window.resize(1280, 800)
        try:
            until_ms(window.show, lambda: workspace.readout().scores and workspace.previews)
            yield from record(window)
            for seconds, labels in RECORDINGS:
                yield from replay(window, folder / f"{seconds}.mkv", seconds, labels)
            for count in SESSIONS:
                yield from train(
                    window, write_show(folder / f"clip{count}.mkv", 0.1), folder / str(count), count
                )
        finally:
            window.close()
            workspace.close()
