"""Takes the manual's pictures from the real window, with the virtual Kinect and the shipped models.

Run: xvfb-run -s "-screen 0 1920x1080x24" python docs/images/make.py [NAME ...]

The virtual Kinect is stepped frame by frame, so that a slow machine makes the same pictures. The status
line would then show the pace of this program and not Kinesic's, so it is cut off.
"""

import os
import queue
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QTimer

import sensors.thread
from app.window.launch import start_qt
from app.window.state.workspace import Workspace
from sensors.virtual import scenes

FOLDER = Path(__file__).parent
FPS = 15
ANIMATION_PX, ANIMATION_QUALITY = 768, 45


class Sitting:
    """A window whose stream moves only when it is told to."""

    def __init__(self, model):
        from app.window.main_window import MainWindow
        from app.window.panels import gestures

        self._permits, self.time_s = queue.SimpleQueue(), 0.0
        sensors.thread.paced = self._permitted
        gestures.time = SimpleNamespace(monotonic=lambda: self.time_s)
        self.workspace = Workspace(None, model)
        self.workspace.cloud_shown.set()
        self.window = MainWindow(self.workspace)
        self.window.setGeometry(0, 0, 1280, 800)
        self.window.show()
        self.window.activateWindow()
        until(lambda: self.workspace.live and self.workspace.live.worker and self.workspace.previews)

    def _permitted(self, frames, stop):
        for frame in frames:
            while not stop.is_set():
                try:
                    self._permits.get(timeout=0.05)
                    break
                except queue.Empty:
                    continue
            yield frame
            self.time_s = frame.timestamp_us / 1e6

    def step(self):
        before_s, live = self.time_s, self.workspace.live
        self._permits.put(None)
        until(lambda: self.time_s != before_s or not before_s)
        until(lambda: live.worker.frame and live.worker.frame.timestamp_us / 1e6 > self.time_s - 0.09)

    def play(self, done):
        while not done():
            self.step()

    def grab(self):
        until(lambda: self.window.stage.picture is self.workspace.picture)
        self.window.refresh()
        self.window.repaint()
        height = self.window.height() - self.window.status.height() * self.window.status.isVisible()
        shot = self.window.screen().grabWindow(self.window.winId(), 0, 0, -1, height)
        return ImageQt.fromqpixmap(shot).convert("RGB")

    def save(self, name):
        """Once the view has glided to its place."""
        until(lambda: False, patience_ms=4000)
        self.grab().quantize(256, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)

    def close(self):
        self.window.close()
        self.workspace.close()


def until(condition, patience_ms=300_000):
    loop, poll, limit = QEventLoop(), QTimer(interval=2), QTimer(interval=patience_ms)
    poll.timeout.connect(lambda: loop.quit() if condition() else None)
    limit.timeout.connect(loop.quit)
    for timer in (poll, limit):
        timer.start()
    loop.exec()
    for timer in (poll, limit):
        timer.stop()


@contextmanager
def sitting(model="gestures"):
    """On settings of its own."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_VIDEOS_DIR=home, WAKEPY_FAKE_SUCCESS="yes")
        with closing(Sitting(model)) as made:
            yield made


def named(sitting, label):
    """Until the figure, asked for this gesture, has made it and been recognised."""
    sitting.workspace.live.request(label)
    sitting.play(lambda: label in [event.label for event in sitting.workspace.readout().events[-1:]])


def demo():
    with sitting() as sat:
        kinect, pictures = sat.workspace.live.source, []
        kinect.request("circle_clockwise")  # after the scene's own first gesture
        while len(kinect.acts) < 3:
            sat.step()
            if sat.time_s > 0.4 and round(sat.time_s * FPS) % 3:
                pictures.append(sat.grab())
    size = ANIMATION_PX, ANIMATION_PX * pictures[0].height // pictures[0].width
    first, *rest = (picture.resize(size, Image.Resampling.LANCZOS) for picture in pictures)
    first.save(
        FOLDER / "demo.webp",
        append_images=rest,
        duration=100,
        quality=ANIMATION_QUALITY,
        loop=0,
        method=4,
        kmax=0,
    )


def live():
    with sitting() as sat:
        for label in ("knock", "clap", "wave"):
            named(sat, label)
        sat.save("live")


def interactions():
    with sitting(model="interactions") as sat:
        named(sat, "handshake")
        sat.save("interactions")


def japanese():
    with sitting(model="japanese") as sat:
        sat.window.set_demo(True)
        named(sat, "peace")
        sat.save("japanese")


def zones():
    with sitting() as sat:
        sat.play(lambda: sat.time_s > 1)
        sat.window.toolbar.zones.click()
        sat.window.zones.add_button.click()
        sat.save("zones")


def outputs():
    with sitting() as sat:
        sat.workspace.outputs.switch("osc", True)
        sat.workspace.outputs.switch("keys", True, {"key": ["swipe_left=right", "swipe_right=left"]})
        sat.play(lambda: sat.workspace.outputs.performer)
        sat.window.toolbar.outputs.click()
        sat.save("outputs")


def main(names):
    application = start_qt()
    open_scene = scenes.open_scene
    scenes.open_scene = lambda *named, seed: open_scene(*named, seed=seed, fps=FPS)
    pictures = {picture.__name__: picture for picture in (demo, live, interactions, japanese, zones, outputs)}
    for name in names or pictures:
        pictures[name]()
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
