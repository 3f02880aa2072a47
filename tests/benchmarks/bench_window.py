"""The window's start-up and frame rate, beside a bare pyqtgraph view of the same virtual Kinect.

Run, with a display: python -m tests.benchmarks.bench_window [MODEL]
Each contestant is a process of its own, since start-up is mostly imports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

SECONDS = 6
SETTLE_S = 2


def kinesic(model, started):
    """`kinesic virtual`, with sensor, recogniser and every panel running."""
    from app.window import launch

    start_qt = launch.start_qt

    def start_watched_qt():
        application = start_qt()
        from PySide6.QtCore import QTimer

        def watch():
            (window,) = (widget for widget in application.topLevelWidgets() if hasattr(widget, "stage"))
            stage, workspace = window.stage, window.workspace
            measure(
                stage,
                lambda: stage.picture,
                lambda: workspace.readout().scores and workspace.previews,
                started,
            )

        QTimer.singleShot(0, watch)
        return application

    launch.start_qt = start_watched_qt
    launch.launch("virtual", model, fullscreen=False)


def bare(_model, started):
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
        figures.setdefault("cloud_cpu_s", time.process_time())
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


def run(contestant, model):
    with tempfile.TemporaryDirectory() as settings:
        command = [sys.executable, "-m", __spec__.name, model, contestant, str(time.time())]
        environment = os.environ | {"XDG_CONFIG_HOME": settings}
        return json.loads(subprocess.check_output(command, env=environment, timeout=120))


def main(model="gestures", contestant=None, started=None):
    if contestant:
        return {"kinesic": kinesic, "bare": bare}[contestant](model, float(started))
    run("kinesic", model)  # fills numba's cache
    ours, peer = run("kinesic", model), run("bare", model)
    print(f"{'virtual:gestures, 1280x800':<34}{'Kinesic':>9}{'bare':>9}{'ratio':>8}")
    for key, name in (
        ("cloud_s", "first cloud, s"),
        ("cloud_cpu_s", "first cloud, s of CPU"),
        ("fps", "clouds drawn a second"),
        ("cpu_ms", "ms of CPU a cloud, all threads"),
    ):
        print(f"{name:<34}{ours[key]:9.2f}{peer[key]:9.2f}{ours[key] / peer[key]:8.2f}")
    return print(f"{'recognising, s':<34}{ours['ready_s']:9.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
