import threading
from contextlib import contextmanager

import pytest

from app.outputs import courier
from app.outputs.dispatcher import Dispatcher
from app.outputs.osc import OscOutput
from app.outputs.output import Output, OutputError
from app.outputs.spot import Spot
from tests.app.receivers import event, step
from tests.sensors.samples import wait_until

PLACES = {1: (1.5, 2.0), 2: (0.0, 2.0), 3: (-1.5, 2.0)}


class Awkward(Output):
    """Hangs in `send` until it is let go, and fails to connect while it has a problem."""

    name = title = purpose = "awkward"
    options = ()

    def __init__(self, problem=None):
        self.problem, self.got, self.let_go = problem, [], threading.Event()

    @contextmanager
    def connect(self, tell):
        if self.problem:
            raise self.problem
        tell("Connected.")
        yield lambda event: (self.got.append(event), self.let_go.wait())


@pytest.fixture
def dispatcher(osc):
    statuses = []
    made = Dispatcher(
        lambda courier, _: statuses.append((courier.output.name, courier.status, courier.failed))
    )
    made.statuses = statuses
    made.start(OscOutput({"osc": [osc.port]})).tried.wait()
    made.push(step(0, PLACES), Spot())
    yield made
    made.close()
    wait_until(lambda: not any(thread.name.startswith("output") for thread in threading.enumerate()))


def test_only_the_performer_and_their_pairs_are_heard_unless_everyone_is(dispatcher, osc):
    actors = {
        event("crowd", 1): (1,),
        event("solo", 2): (2,),
        event("pair", 1): (1, 2),
        event("other pair", 1): (1, 3),
    }
    held_back = dispatcher.push(step(1, PLACES, actors), Spot())
    assert [event.label for event in held_back] == ["crowd", "other pair"]
    dispatcher.everyone = True
    dispatcher.push(step(2, PLACES, {event("anybody", 3): (3,)}), Spot())
    dispatcher.close()
    assert [message[1] for message in osc.messages()] == ["solo", "pair", "anybody"]


def test_a_hung_output_holds_up_nothing_and_keeps_no_backlog(dispatcher, osc, monkeypatch):
    hung = Awkward()
    carrier = dispatcher.start(hung)
    count = 3 * courier.MAX_WAITING
    for number in range(count):
        dispatcher.push(step(1 + number, PLACES, {event(str(number), 2): (2,)}), Spot())
        wait_until(lambda number=number: len(osc.messages()) > number and hung.got)
    assert (carrier.undelivered, len(carrier._waiting)) == (count, courier.MAX_WAITING)

    monkeypatch.setattr(courier, "STALE_S", 0)
    dispatcher.stop("awkward")
    hung.let_go.set()
    wait_until(lambda: not carrier._waiting)
    assert [event.label for event in hung.got] == ["0"]


@pytest.mark.parametrize(
    ("problem", "message"),
    [(OutputError("Busy."), "Busy."), (KeyError(1), "awkward failed with KeyError: 1.")],
)
def test_a_failure_is_told_once_and_the_output_comes_back_by_itself(
    dispatcher, monkeypatch, problem, message
):
    monkeypatch.setattr(courier, "RETRY_S", 0.001)
    output = Awkward(problem)
    output.let_go.set()
    carrier = dispatcher.start(output)
    carrier.tried.wait()
    output.problem = None
    wait_until(lambda: len(dispatcher.statuses) == 3)
    dispatcher.push(step(1, PLACES, {event(track=2): (2,)}), Spot())
    wait_until(lambda: output.got)
    assert dispatcher.statuses[1:] == [("awkward", message, True), ("awkward", "Connected.", False)]
