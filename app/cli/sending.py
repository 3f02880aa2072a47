"""Runs outputs without the window, and says on standard error how they stand."""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from app.cli.common import tell
from app.cli.watching import MAX_UNREAD
from app.outputs.courier import Courier
from app.outputs.dispatcher import Dispatcher
from app.outputs.output import Output, OutputError
from app.outputs.spot import Spot
from recognizer.stream.events import Event

if TYPE_CHECKING:
    from recognizer.stream.pipeline import Step


class Sending:
    def __init__(self, outputs: Sequence[Output], spot: Spot | None) -> None:
        """With no spot, everybody's events go out."""
        self._outputs, self._spot = outputs, spot
        self._dispatcher = Dispatcher(self._on_change)
        self._dispatcher.everyone = spot is None
        self._held_back: deque[Event] = deque(maxlen=MAX_UNREAD)
        self._started = False

    def __enter__(self) -> Self:
        """Raises OutputError for an output that cannot start. One that fails later is tried again."""
        with ExitStack() as failing:
            failing.callback(self._dispatcher.close)
            for output in self._outputs:
                courier = self._dispatcher.start(output)
                courier.tried.wait()
                if courier.failed:
                    raise OutputError(courier.status)
            failing.pop_all()
        self._started = True
        for courier in self._dispatcher.couriers.values():
            tell(courier.status)
        if spot := self._spot:
            tell(
                f"Sending the events of whoever stands at the spot: {spot.x_m:g} m aside, {spot.z_m:g} m "
                f"ahead, {spot.width_m:g} m wide and {spot.depth_m:g} m deep."
            )
        return self

    def __exit__(self, *_: object) -> None:
        couriers = self._dispatcher.couriers.values()
        self._dispatcher.close()
        for courier in couriers:
            if courier.undelivered:
                tell(f"{courier.output.title}: {courier.undelivered} events could not be delivered in time.")

    def push(self, step: Step) -> None:
        self._held_back.extend(self._dispatcher.push(step, self._spot or Spot()))

    def held_back(self, event: Event) -> bool:
        return event in self._held_back.copy()  # a copy, as another thread may push

    def _on_change(self, courier: Courier, _before: str) -> None:
        if self._started:
            tell(courier.status)
