import json
import socket
import threading
from contextlib import ExitStack, suppress
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosedOK, InvalidStatus
from websockets.sync.client import connect

from app.outputs import websocket
from app.outputs.output import OutputError
from app.outputs.websocket import WebSocketOutput
from tests.app.receivers import event, free_port

HANDSHAKE = (
    b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


@pytest.fixture
def served():
    port, told, before = free_port(), [], set(threading.enumerate())
    origins = ["HTTP://Localhost:8000/show/index.html", "https://museum.example:443"]
    output = WebSocketOutput({"websocket": [str(port)], "origin": origins})
    with ExitStack() as clients, ExitStack() as server:
        send = server.enter_context(output.connect(told.append))

        def client(origin=None):
            return clients.enter_context(connect(f"ws://127.0.0.1:{port}", origin=origin, proxy=None))

        yield SimpleNamespace(
            output=output, port=port, send=send, told=told, client=client, stop=server.close
        )
    assert "websocket" not in {thread.name for thread in set(threading.enumerate()) - before}


def test_listed_pages_and_programs_get_each_event_and_a_goodbye(served):
    served.send(event("before anybody came"))
    clients = [served.client(origin) for origin in ("http://localhost:8000", "https://museum.example", None)]
    for _ in range(100):
        clients[0].send("chatter")
    served.send(event("おいで"))
    served.stop()
    for client in clients:
        assert json.loads(client.recv(30)) == asdict(event("おいで"))
        with pytest.raises(ConnectionClosedOK):
            client.recv(30)


@pytest.mark.parametrize(
    "origin", ["http://localhost:8001", "https://localhost:8000", "https://museum.example.net", "null", ""]
)
def test_unlisted_origins_are_refused_and_named(served, origin):
    with pytest.raises(InvalidStatus, match="403"):
        served.client(origin)
    assert f"Refused a page from '{origin}'" in served.told[-1]


def test_it_listens_on_loopback_alone(monkeypatch):
    bound, bind = [], socket.socket.bind
    port = free_port()
    monkeypatch.setattr(socket.socket, "bind", lambda self, to: (bound.append(to), bind(self, to)))
    with WebSocketOutput({"websocket": [str(port)], "origin": []}).connect(print):
        assert {host for host, *_ in bound} == {"127.0.0.1"}
        assert ("127.0.0.1", port) in bound


def test_a_client_that_does_not_read_is_cut_off_and_costs_the_others_nothing(served):
    with socket.create_connection(("127.0.0.1", served.port), timeout=30) as stalled:
        stalled.sendall(HANDSHAKE)
        assert b" 101 " in stalled.recv(4096)
        reader, large = served.client(), event("x" * 50_000)
        for _ in range(600):
            served.send(large)
            assert len(reader.recv(30)) > 50_000
        received = 0
        with suppress(ConnectionResetError):
            while block := stalled.recv(1 << 20):
                received += len(block)
    assert received < 600 * 50_000 / 2


@pytest.mark.timeout(8)  # the library alone would wait ten seconds for the silent one
def test_stopping_waits_for_no_client_and_frees_the_port(served):
    address = "127.0.0.1", served.port
    with socket.create_connection(address), socket.create_connection(address) as deaf:
        deaf.sendall(HANDSHAKE)
        deaf.recv(4096)
        served.stop()
    with served.output.connect(print) as send:
        client = served.client()
        send(event())
        assert client.recv(5)


def test_clients_are_limited(served, monkeypatch):
    monkeypatch.setattr(websocket, "MAX_CLIENTS", 1)
    served.client()
    with pytest.raises(InvalidStatus, match="503"):
        served.client()


def test_a_busy_port_is_named(served):
    with pytest.raises(OutputError, match=f"{served.port}: another program"), served.output.connect(print):
        pass


@pytest.mark.parametrize(
    ("ports", "origins"),
    [([], []), (["1", "2"], []), (["0.0.0.0:80"], []), (["80"], ["*"]), (["80"], ["localhost:8000"])],
)
def test_bad_values_are_refused(ports, origins):
    with pytest.raises(OutputError):
        WebSocketOutput({"websocket": ports, "origin": origins})
