import errno
import socket

import pytest

from app.outputs.osc import OscOutput
from app.outputs.output import OutputError
from tests.app.receivers import OscReceiver, event
from tests.sensors.samples import wait_until


def test_each_receiver_gets_each_event_once_though_another_is_absent(osc):
    absent = OscReceiver()
    absent.close()
    output = OscOutput({"osc": [absent.port, osc.port, f"127.0.0.1:{osc.port}"]})
    with output.connect(print) as send:
        send(event("おいで /*", track=3, zone="Stage"))
        send(event())
    wait_until(lambda: len(osc.messages()) >= 2)
    assert osc.messages() == [
        ("/kinesic/event", "おいで /*", 1.0, 2.25, 2.5, 0.75, 3, "Stage"),
        ("/kinesic/event", "wave", 1.0, 2.25, 2.5, 0.75, 1, ""),
    ]


def test_localhost_reaches_a_receiver_on_ipv4(osc):
    with OscOutput({"osc": [f"localhost:{osc.port}"]}).connect(print) as send:
        send(event())
    wait_until(osc.messages)


@pytest.mark.parametrize(
    "texts", [[], ["0"], ["65536"], ["localhost"], ["-1"], ["²"], ["udp://a:1"], ["::1:9"]]
)
def test_a_bad_receiver_is_refused(texts):
    with pytest.raises(OutputError, match="port"):
        OscOutput({"osc": texts})


def test_an_unknown_computer_is_named(monkeypatch):
    def look_up(_host):
        raise socket.gaierror

    monkeypatch.setattr(socket, "gethostbyname", look_up)
    with pytest.raises(OutputError, match="called studio"), OscOutput({"osc": ["studio:9"]}).connect(print):
        pass


def test_a_receiver_out_of_reach_is_named_and_costs_the_others_nothing(osc, monkeypatch):
    told, send_to = [], socket.socket.sendto

    def unplugged(self, datagram, to):
        if to[1] != int(osc.port):
            raise OSError(errno.ENETUNREACH, "Network is unreachable")
        return send_to(self, datagram, to)

    monkeypatch.setattr(socket.socket, "sendto", unplugged)
    with OscOutput({"osc": ["9", osc.port]}).connect(told.append) as send:
        send(event())
    wait_until(osc.messages)
    assert "127.0.0.1:9 (Network is unreachable)" in told[-1]
