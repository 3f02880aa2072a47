"""Events as Open Sound Control messages over UDP."""

import re
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from app.outputs.output import LOOPBACK, Option, Output, OutputError, Send, Values, parse_port

if TYPE_CHECKING:
    from recognizer.stream.events import Event

ADDRESS = "/kinesic/event"


class OscOutput(Output):
    name = "osc"
    title = "OSC"
    purpose = "For TouchDesigner, Max and Unity"
    options = (
        Option("osc", "Send to", "[HOST:]PORT", "Send events there as OSC.", suggested=(f"{LOOPBACK}:9000",)),
    )

    def __init__(self, values: Values) -> None:
        self._receivers = list(dict.fromkeys(map(_parse_receiver, values["osc"])))
        if not self._receivers:
            raise OutputError("OSC has nowhere to go. Give the receiver's port, such as 9000.")

    @contextmanager
    def connect(self, tell: Callable[[str], None]) -> Iterator[Send]:
        from pythonosc.udp_client import SimpleUDPClient

        with ExitStack() as stack:
            clients = {
                f"{host}:{port}": stack.enter_context(closing(SimpleUDPClient(_look_up(host), port)))
                for host, port in self._receivers
            }

            def send(event: Event) -> None:
                numbers = map(float, (event.start, event.end, event.at, event.confidence))
                arguments: list[str | float] = [event.label, *numbers, int(event.track), event.zone or ""]
                failures = []
                for receiver, client in clients.items():
                    try:
                        client.send_message(ADDRESS, arguments)
                    except OSError as error:
                        failures.append(f"{receiver} ({error.strerror})")
                # Not raised: the pause before connecting again would cost the other receivers their events.
                tell(
                    f"OSC cannot be sent to {', '.join(failures)}. Check the network." if failures else usual
                )

            usual = f"Sending {ADDRESS} to {', '.join(clients)}."
            tell(usual)
            yield send


def _parse_receiver(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    if not re.fullmatch(r"[\w.-]{0,253}", host):
        raise OutputError(f"{text!r} is not an OSC receiver. Give a port, or HOST:PORT with a name or IPv4.")
    return host or LOOPBACK, parse_port(port)


def _look_up(host: str) -> str:
    """As IPv4, which is what OSC programs listen on: `localhost` would often be ::1."""
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise OutputError(f"OSC: no computer called {host} was found. Check the name and network.") from error
