"""Makes a compact or an uncompressed copy of a session, in the background."""

from pathlib import Path

from app.window.state.chores import Chores
from app.window.state.notices import Notices
from recognizer.errors import DataError
from recognizer.sessions.convert import convert_session
from recognizer.sessions.labels import labels_path
from sensors.mkv.reader import Recording


class Converter:
    def __init__(self, notices: Notices) -> None:
        self.share: float | None = None
        """How far the copy is; None when none is being made."""
        self._cancelled = False
        self._notices = notices
        self._chores = Chores("converter", notices)

    def start(self, path: Path, out: Path) -> None:
        """The user has agreed to replace `out`, if it exists."""
        self.share, self._cancelled = 0.0, False
        self._chores.do(lambda: self._convert(path, out))

    def cancel(self) -> None:
        self._cancelled = True

    def close(self) -> None:
        self.cancel()
        self._chores.close()

    def _convert(self, path: Path, out: Path) -> None:
        try:
            if labels_path(out).exists() and not out.exists():
                raise DataError(f"{labels_path(out)} already exists. Choose another name.")
            with Recording(path) as recording:
                convert_session(recording, out, compact=not recording.compact, on_progress=self._advance)
            self._notices.tell(f"The copy is in {out}. Keep only one of the two among what you train on.")
        except InterruptedError:
            self._notices.tell("No copy was made.")
        finally:
            self.share = None

    def _advance(self, done: float, total: float) -> None:
        self.share = done / total
        if self._cancelled:
            raise InterruptedError
