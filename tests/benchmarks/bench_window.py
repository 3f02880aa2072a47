"""The window, under software GL at 1280x800.

Beside a bare pyqtgraph view of the same virtual Kinect. Each is a process of its own, since start-up is
mostly imports. Needs a display.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS = 10
SETTLE_S = 2


def kinesic(started, folder):
    """`kinesic virtual`, with sensor, recogniser and every panel running. It records once it recognises."""
    from app.window import launch
    from app.window.state import new_files

    new_files.recordings_folder = lambda: Path(folder)
    start_qt = launch.start_qt

    def start_watched_qt():
        application = start_qt()
        from PySide6.QtCore import QTimer

        def watch():
            (window,) = (widget for widget in application.topLevelWidgets() if hasattr(widget, "stage"))
            stage, workspace = window.stage, window.workspace
            asked = []

            def ready():
                recognising = workspace.readout().scores and workspace.previews
                if recognising and not asked:
                    asked.append(workspace.live.toggle_recording())
                return recognising

            measure(stage, lambda: stage.picture, ready, started)

        QTimer.singleShot(0, watch)
        return application

    launch.start_qt = start_watched_qt
    launch.launch("virtual", "gestures", fullscreen=False)


def bare(started, _folder):
    """Every point in one colour, as fast as it will go: no shading, no recogniser, no panels."""
    import pyqtgraph as pg
    import pyqtgraph.opengl as gl

    from sensors.catalog import open_source

    frames = open_source("virtual").frames()
    application = pg.mkQApp()
    view, points = gl.GLViewWidget(), gl.GLScatterPlotItem(glOptions="opaque", size=2)
    view.addItem(points)
    view.setCameraPosition(pg.Vector(0, 2.5, 0), distance=3, elevation=9, azimuth=-90)
    view.resize(1280, 800)

    def show_next():
        points.setData(pos=next(frames).cloud()[:, [0, 2, 1]] * (-1, 1, -1))

    show_next()
    measure(view, lambda: points.pos, lambda: True, started)
    view.frameSwapped.connect(show_next, pg.QtCore.Qt.ConnectionType.QueuedConnection)
    view.show()
    application.exec()


def measure(view, drawn, ready, started):
    """Counts different clouds that reach the screen, prints the figures and ends the application."""
    from PySide6.QtCore import QCoreApplication

    figures, swaps, last = {}, [], [None]

    def swapped():
        if drawn() is None or drawn() is last[0]:
            return
        last[0], age_s = drawn(), time.time() - started
        figures.setdefault("cloud_s", age_s)
        if ready():
            figures.setdefault("ready_s", age_s)
        if age_s > figures.get("ready_s", age_s) + SETTLE_S:
            swaps.append((age_s, time.process_time()))
            (first_s, first_cpu_s), (last_s, last_cpu_s) = swaps[0], swaps[-1]
            if last_s - first_s > SECONDS:
                view.frameSwapped.disconnect(swapped)
                count = len(swaps) - 1
                figures.update(
                    fps=count / (last_s - first_s), cpu_ms=1000 * (last_cpu_s - first_cpu_s) / count
                )
                print(json.dumps(figures), flush=True)
                QCoreApplication.exit()

    view.frameSwapped.connect(swapped)


def run(contestant):
    """Its figures, and the times of the frames that it recorded."""
    from sensors.mkv.reader import Recording

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", __spec__.name, contestant, str(time.time()), folder]
        figures = json.loads(subprocess.check_output(command, timeout=300))
        for path in Path(folder).glob("*.mkv"):
            with Recording(path) as recording:
                figures["times_s"] = recording.times_s
    return figures


def rows():
    from tests.benchmarks.timing import Row, figure

    run("kinesic")  # fills the caches
    ours, peer = run("kinesic"), run("bare")
    for what, key, unit in (
        ("Start to the first cloud", "cloud_s", " s"),
        ("Clouds drawn a second, while recognising and recording", "fps", ""),
        ("Processor's time for a cloud, all threads", "cpu_ms", " ms"),
    ):
        yield Row(what, f"{figure(ours[key])}{unit}", f"A bare pyqtgraph view: {figure(peer[key])}{unit}")
    yield Row("Start to the first scores", f"{figure(ours['ready_s'])} s", "")
    due = round(30 * ours["times_s"][-1]) + 1
    yield Row("Frames missing from that recording", f"{due - len(ours['times_s'])} of {due}", "")


if __name__ == "__main__":  # one contestant
    {"kinesic": kinesic, "bare": bare}[sys.argv[1]](float(sys.argv[2]), sys.argv[3])
