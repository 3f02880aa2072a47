"""The other ends of the outputs: real sockets on loopback, and a window on an X server of its own."""

import os
import socket
import subprocess
from contextlib import contextmanager

import numpy as np
from pythonosc.osc_message import OscMessage

from recognizer.scene.level import Level
from recognizer.scene.scene import Person, Scene
from recognizer.stream.events import Event
from recognizer.stream.pipeline import Step


def event(label="wave", track=1, zone=None):
    return Event(label, 1.0, 2.25, 2.5, 0.75, track, zone)


def people(places):
    return tuple(Person(track, (x, 0.3, z), None, True) for track, (x, z) in places.items())


def step(time_s, places, actors=None):
    """`places` is {track: (x, z)} and `actors` is {event: tracks}."""
    scene = Scene(Level(np.eye(3), 1.2), people(places), {})
    return Step(time_s, scene, {}, tuple(actors or ()), actors or {})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class OscReceiver:
    def __init__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.port = str(self._socket.getsockname()[1])
        self._messages = []

    def messages(self):
        """All so far, as (address, *arguments)."""
        while True:
            try:
                message = OscMessage(self._socket.recv(65536))
            except BlockingIOError:
                return self._messages
            self._messages.append((message.address, *message.params))

    def close(self):
        self._socket.close()


@contextmanager
def own_x_server():
    """Yields its DISPLAY. Tests never press keys on a display that somebody may be using."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "64x64x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with open(read) as announced:  # noqa: PTH123 (a descriptor)
                yield f":{int(announced.readline())}"
        finally:
            server.terminate()


class FocusedWindow:
    def __init__(self, display_name):
        from Xlib import X
        from Xlib.display import Display

        self.display = Display(display_name)
        root = self.display.screen().root
        window = root.create_window(0, 0, 64, 64, 0, 0, event_mask=X.KeyPressMask | X.KeyReleaseMask)
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.display.sync()
        self._strokes = []

    def strokes(self):
        """All so far, by X11's names for the unshifted keys: `+Right` is a press, `-Right` a release."""
        from Xlib import XK, X

        XK.load_keysym_group("xf86")
        names = {number: name[3:] for name, number in reversed(vars(XK).items()) if name.startswith("XK_")}
        self.display.sync()
        while self.display.pending_events():
            stroke = self.display.next_event()
            if sign := {X.KeyPress: "+", X.KeyRelease: "-"}.get(stroke.type):
                self._strokes.append(sign + names[self.display.keycode_to_keysym(stroke.detail, 0)])
        return self._strokes

    def close(self):
        self.display.close()
