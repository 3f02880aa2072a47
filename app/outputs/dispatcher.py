"""Decides which events go out, and hands them to the outputs that are on."""

from typing import TYPE_CHECKING

from app.outputs.courier import Courier, OnChange
from app.outputs.output import Output
from app.outputs.spot import Spot, Spotlight
from recognizer.stream.events import Event

if TYPE_CHECKING:
    from recognizer.stream.pipeline import Step


class Dispatcher:
    """`push` never waits, and may run on another thread than the rest."""

    def __init__(self, on_change: OnChange) -> None:
        self.couriers: dict[str, Courier] = {}
        """By the output's name. Replaced on each change, so that other threads can go through it."""
        self.everyone = False
        self.spotlight = Spotlight()
        self._on_change = on_change

    def start(self, output: Output) -> Courier:
        """In place of any output of its kind."""
        self.stop(output.name)
        courier = Courier(output, self._on_change)
        self.couriers = self.couriers | {output.name: courier}
        return courier

    def stop(self, name: str) -> None:
        if courier := self.couriers.get(name):
            self.couriers = {other: kept for other, kept in self.couriers.items() if other != name}
            courier.close()

    def close(self) -> None:
        for name in self.couriers:
            self.stop(name)

    def push(self, step: Step, spot: Spot, *, may_act_as_user: bool = True) -> list[Event]:
        """Returns the events that were held back, as their performers do not hold the spot."""
        self.spotlight.update(step.scene.people, spot, step.time_s)
        held_back = []
        for event in step.events:
            if self.everyone or self.spotlight.performer in step.actors[event]:
                for courier in self.couriers.values():
                    if may_act_as_user or not courier.output.acts_as_user:
                        courier.post(event)
            else:
                held_back.append(event)
        return held_back
