"""Keeps the screen from blanking during a demo."""

import threading

from app.window.state.notices import Notices


class KeepAwake:
    def __init__(self, notices: Notices) -> None:
        self.active = False
        self._notices = notices
        self._release = threading.Event()
        self._threads: list[threading.Thread] = []

    def hold(self) -> None:
        self.release()
        self._release = threading.Event()
        # The desktop may be slow to answer, and Windows ties the request to the thread that made it.
        thread = threading.Thread(target=self._hold_until, args=(self._release,), name="keep-awake")
        self._threads = [*(earlier for earlier in self._threads if earlier.is_alive()), thread]
        thread.start()

    def release(self) -> None:
        self._release.set()

    def close(self) -> None:
        self.release()
        for thread in self._threads:
            thread.join()

    def _hold_until(self, release: threading.Event) -> None:
        with self._notices.reporting():
            from wakepy import keep

            with keep.presenting(on_fail="pass") as mode:
                self.active = bool(mode.active)
                if not self.active:
                    self._notices.tell(
                        "This desktop cannot be kept awake. Turn off screen blanking in its settings."
                    )
                release.wait()
        self.active = False
