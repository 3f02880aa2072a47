"""Opens the window, or says what this machine lacks for one."""

import ctypes
import os
import platform
import signal
import sys
import threading
from typing import TYPE_CHECKING, NoReturn

from app.log import logging_crashes

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from app.window.state.workspace import Workspace

_WITHOUT_WINDOW = "`kinesic recognize SOURCE` works without a window."
_LIBRARIES = "Install the system libraries: see docs/install.md."
_GIL_TURN_S = 0.0005
_SIGNAL_POLL_MS = 100
_M_ARENA_MAX = -8
PATIENCE_S = 1.0
"""At the end, for threads that hold nothing to be saved. An import or a compilation cannot be stopped."""


def launch(source: str | None, model: str, fullscreen: bool) -> NoReturn:
    tune_process()
    shown, interrupted = threading.Event(), threading.Event()

    def on_signal(*_: object) -> None:
        # Only noted here: an exception would be lost in the imports of Qt and OpenGL, or in the event loop.
        interrupted.set()
        if not shown.is_set():  # so there is nothing to save
            threading.Timer(PATIENCE_S, os._exit, [0]).start()

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, on_signal)
    from app.window.state.workspace import Workspace

    with logging_crashes():
        workspace = Workspace(source, model)  # first, so that the camera starts while Qt loads
        try:
            application = start_qt()
            _show(application, workspace, fullscreen, shown, interrupted)
        finally:
            workspace.close(PATIENCE_S)
    # Mesa has a thread of the lowest priority. Left to free the memory on a busy machine, it takes seconds.
    application.shutdown()
    os._exit(0)  # Python's own way out would wait for every thread


def tune_process() -> None:
    """For a program of many threads. Call it before they start."""
    # Each OpenGL call gives up the GIL. At the default turn of 5 ms, winning it back from a thread that
    # imports torch would make one redraw take a second.
    sys.setswitchinterval(_GIL_TURN_S)
    # glibc gives each thread a heap of its own and shrinks none. Every change of model starts a thread,
    # and memory would grow by tens of MB each time.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _show(
    application: QApplication,
    workspace: Workspace,
    fullscreen: bool,
    shown: threading.Event,
    stop: threading.Event,
) -> None:
    from PySide6.QtCore import QTimer

    from app.window.main_window import MainWindow

    window = MainWindow(workspace)
    watch = QTimer(window, interval=_SIGNAL_POLL_MS)
    watch.timeout.connect(lambda: application.exit() if stop.is_set() else None)
    watch.start()
    if fullscreen:  # a kiosk often has no window manager to do this
        window.setGeometry(window.screen().geometry())
    window.set_demo(fullscreen)
    window.show()
    shown.set()
    with workspace.notices.reporting_uncaught():
        application.exec()
    window.close()


def start_qt() -> QApplication:
    """The themed application, once it is sure that OpenGL can draw."""
    try:
        import OpenGL
        from PySide6.QtCore import Qt, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QOpenGLContext
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise SystemExit(f"Qt cannot be loaded ({error}). {_LIBRARIES} {_WITHOUT_WINDOW}") from error
    from app.window.theme import apply_theme

    def give_up(kind: QtMsgType, _context: object, _text: str) -> None:
        # Qt aborts the process when it finds no display, so no exception can carry this message.
        if kind == QtMsgType.QtFatalMsg:
            print(f"{_why_no_display()} {_WITHOUT_WINDOW}", file=sys.stderr, flush=True)
            os._exit(1)

    OpenGL.ERROR_CHECKING = False  # it doubles the calls of a redraw
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    qInstallMessageHandler(give_up)
    application = QApplication(["kinesic"])
    context = QOpenGLContext.globalShareContext()
    qInstallMessageHandler(None)
    if not (context and context.isValid() and context.format().majorVersion() >= 2):
        raise SystemExit(
            "The window needs OpenGL 2.1, which this display lacks. Install the graphics driver "
            f"(on Debian and Ubuntu: libgl1-mesa-dri and libglx-mesa0). {_WITHOUT_WINDOW}"
        )
    application.setApplicationName("Kinesic")
    apply_theme(application)
    return application


def _why_no_display() -> str:
    if display := os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return (
            f"The window cannot open on the display {display}. Either nothing answers there, "
            f"or a library such as libxcb-cursor0 is missing. {_LIBRARIES}"
        )
    return "There is no display to open the window on. Start Kinesic from a desktop, or use `ssh -X`."
