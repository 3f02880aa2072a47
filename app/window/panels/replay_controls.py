"""What lies under the 3D view in Replay: open, play, the time, and the timeline."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QFrame

from app.settings import recordings_folder
from app.window.panels.label_bar import LabelBar
from app.window.panels.parts import Line, button, column, row
from app.window.panels.timeline import Timeline
from app.window.state.playhead import Playhead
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
_KEYS_HELP = "Space plays · drag in Labels to draw, move or resize · the wheel zooms"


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
        self.labels = LabelBar(workspace, self.timeline)
        self.timeline.rename_asked.connect(self.labels.rename)
        self.convert_button = button("", self._convert, "Copy the depth and the labels. No depth is lost")
        playing, self.controls = QFrame(), QFrame()
        buttons = self.open_button, self.convert_button, self.play_button
        layout = row(playing, *buttons)
        layout.addWidget(self.position, 1)
        layout.addWidget(self._keys, 2)
        column(self.controls, playing, self.labels)
        column(self, self.controls, self.timeline, margins=(14, 10))
        for key, action in _KEYS.items():  # they work anywhere in the window while this panel shows
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._steer, action))

    def refresh(self) -> None:
        replay = self._workspace.replay
        self.play_button.setEnabled(replay is not None)
        self.timeline.refresh()
        self.labels.refresh()
        share, compact = self._workspace.converter.share, replay and replay.recording.compact
        self.convert_button.setEnabled(replay is not None)
        copy = f"{'Uncompressed' if compact else 'Compact'} copy…"
        self.convert_button.setText(copy if share is None else f"Cancel the copy: {share:.0%}")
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

    def _convert(self) -> None:
        replay, converter = self._workspace.replay, self._workspace.converter
        if converter.share is not None:
            converter.cancel()
        elif replay:
            kind = "uncompressed" if replay.recording.compact else "compact"
            dialog = QFileDialog(self, "Save a copy", str(replay.path.parent), "Recordings (*.mkv)")
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix("mkv")
            dialog.selectFile(f"{replay.path.stem}-{kind}.mkv")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.fileSelected.connect(lambda out: converter.start(replay.path, Path(out)))
            dialog.open()

    def _steer(self, action: Callable[[Playhead], None]) -> None:
        if self._workspace.replay:
            action(self._workspace.replay.playhead)
