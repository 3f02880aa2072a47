"""What lies under the 3D view in Replay: open, play, the time, and the timeline."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QFrame

from app.window.panels.parts import Line, button, column, row
from app.window.panels.timeline import Timeline
from app.window.state.playhead import Playhead
from app.window.state.settings import recordings_folder
from app.window.state.wording import clock
from app.window.state.workspace import Workspace

_KEYS: dict[str, Callable[[Playhead], None]] = {
    "Space": Playhead.toggle,
    "Left": lambda playhead: playhead.step(-1),
    "Right": lambda playhead: playhead.step(1),
    "Shift+Left": lambda playhead: playhead.seek(playhead.time_s - 1),
    "Shift+Right": lambda playhead: playhead.seek(playhead.time_s + 1),
    "Home": lambda playhead: playhead.seek(0),
    "End": lambda playhead: playhead.seek(playhead.end_s),
}
_KEYS_HELP = "Space plays · arrows step, with Shift by a second · the wheel zooms"


class ReplayControls(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.open_button = button("Open…", self.choose_file, "Open a .mkv recording (Ctrl+O)")
        self.play_button = button("Play", lambda: self._steer(Playhead.toggle))
        self.play_button.setFixedWidth(76)
        self.position = Line()
        self._keys = Line(Qt.AlignmentFlag.AlignRight)
        self.timeline = Timeline(workspace)
        self.controls = QFrame()
        row(self.controls, self.open_button, self.play_button, self.position, self._keys)
        column(self, self.controls, self.timeline, margins=(14, 10))
        for key, action in _KEYS.items():  # they work anywhere in the window while this panel shows
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._steer, action))

    def refresh(self) -> None:
        replay = self._workspace.replay
        self.play_button.setEnabled(replay is not None)
        self.timeline.refresh()
        if replay:
            playhead = replay.playhead
            self.play_button.setText("Pause" if playhead.playing else "Play")
            self.position.say(f"{clock(playhead.time_s)} of {clock(playhead.end_s)} · frame {playhead.index}")
            self._keys.say(_KEYS_HELP)

    def choose_file(self) -> None:
        replay = self._workspace.replay
        folder = replay.path.parent if replay else recordings_folder()
        kinds = "Recordings (*.mkv);;All files (*)"
        path, _ = QFileDialog.getOpenFileName(self, "Open a recording", str(folder), kinds)
        if path:
            self._workspace.open_file(Path(path))

    def _steer(self, action: Callable[[Playhead], None]) -> None:
        if self._workspace.replay:
            action(self._workspace.replay.playhead)
