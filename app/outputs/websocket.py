"""Events as JSON, for web pages and programs on this computer that connect to a WebSocket."""

import errno
import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from http import HTTPStatus
from typing import TYPE_CHECKING
from weakref import WeakSet

from app.outputs.output import LOOPBACK, Option, Output, OutputError, Send, Values, parse_port

if TYPE_CHECKING:
    import asyncio

    from websockets.asyncio.server import Server, ServerConnection
    from websockets.http11 import Request, Response

MAX_CLIENTS = 64
MAX_UNREAD_BYTES = 64_000
"""A client that is this far behind, beyond what the operating system holds for it, is cut off."""
MAX_INCOMING_BYTES = 4096
CLOSE_S = 0.3
FILE_ORIGIN = "null"
_SHOWN_CHARACTERS = 100

type Clients = WeakSet[ServerConnection]
"""With those in mid handshake, which the server does not list."""


class WebSocketOutput(Output):
    name = "websocket"
    title = "WebSocket"
    purpose = "For web pages on this computer"
    options = (
        Option("websocket", "Port", "PORT", f"Serve events at ws://{LOOPBACK}:PORT.", suggested=("8765",)),
        Option(
            "origin",
            "Allowed pages",
            "http://HOST[:PORT]",
            "Let web pages from there use the WebSocket. All others are refused.",
        ),
    )

    def __init__(self, values: Values) -> None:
        if len(values["websocket"]) != 1:
            raise OutputError("The WebSocket needs one port to listen on, such as 8765.")
        self._port = parse_port(values["websocket"][0].strip())
        self._origins = set(map(_parse_origin, values["origin"]))

    @contextmanager
    def connect(self, tell: Callable[[str], None]) -> Iterator[Send]:
        import asyncio

        clients: Clients = WeakSet()
        with closing(asyncio.new_event_loop()) as loop:
            server = loop.run_until_complete(self._listen(clients, tell))
            tell(f"Listening at ws://{LOOPBACK}:{self._port}.")
            thread = threading.Thread(target=loop.run_forever, name="websocket", daemon=True)
            thread.start()
            try:
                yield lambda event: asyncio.run_coroutine_threadsafe(
                    _broadcast(server, json.dumps(asdict(event))), loop
                ).result()
            finally:
                loop.call_soon_threadsafe(loop.stop)
                thread.join()
                loop.run_until_complete(_shut_down(server, clients))

    async def _listen(self, clients: Clients, tell: Callable[[str], None]) -> Server:
        from websockets.asyncio.server import ServerConnection, serve

        class Client(ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                clients.add(self)

        def admit(client: ServerConnection, request: Request) -> Response | None:
            # Browsers always name the page's origin. A program that names none could name any.
            for origin in set(request.headers.get_all("Origin")) - self._origins:
                tell(
                    f"Refused a page from {origin[:_SHOWN_CHARACTERS]!a}. If it is yours, allow that origin."
                )
                return client.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed.\n")
            if len(client.server.connections) >= MAX_CLIENTS:
                tell(f"Refused a client, as {MAX_CLIENTS} are connected to the WebSocket. Close some.")
                return client.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many clients.\n")
            return None

        try:
            return await serve(
                _attend,
                LOOPBACK,
                self._port,
                process_request=admit,
                create_connection=Client,
                compression=None,
                max_size=MAX_INCOMING_BYTES,
                close_timeout=CLOSE_S,
            )
        except OSError as error:
            cause = "another program uses it" if error.errno == errno.EADDRINUSE else "it is not permitted"
            raise OutputError(
                f"The WebSocket cannot listen on port {self._port}: {cause}. Choose another port."
            ) from error


async def _attend(client: ServerConnection) -> None:
    """What a client sends is read and dropped, or its goodbye would never be reached."""
    from websockets.exceptions import ConnectionClosed

    try:
        async for _ in client:
            pass
    except ConnectionClosed:
        return


async def _broadcast(server: Server, message: str) -> None:
    from websockets.asyncio.server import broadcast

    for client in server.connections:
        if client.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            client.transport.abort()
        else:
            broadcast([client], message)


async def _shut_down(server: Server, clients: Clients) -> None:
    """Say goodbye, but wait for nobody who is stalled or half connected."""
    import asyncio

    server.close()
    _, unfinished = await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()}, timeout=CLOSE_S)
    for client in clients:
        client.transport.abort()
    await asyncio.gather(*unfinished, return_exceptions=True)


def _parse_origin(text: str) -> str:
    """A page's address as a browser names its origin: no path, and no port if it is the usual one."""
    if text.strip() == FILE_ORIGIN:
        return FILE_ORIGIN
    found = re.fullmatch(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?(/.*)?", text.strip().lower())
    if not found:
        raise OutputError(f"{text!r} is not a web page's origin. Give one such as http://localhost:8000.")
    scheme, host, port, _ = found.groups("")
    return f"{scheme}://{host}" + ("" if (scheme, port) in (("http", ":80"), ("https", ":443")) else port)
