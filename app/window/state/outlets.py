"""The outputs as the window keeps them: what was chosen, how each stands, and each camera's spot."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from app.outputs.catalog import OUTPUTS
from app.outputs.courier import Courier
from app.outputs.dispatcher import Dispatcher
from app.outputs.output import OutputError, Values
from app.outputs.spot import Spot, default_spot
from app.settings import OutputChoice, Settings, update_settings
from app.window.state.chores import Chores
from app.window.state.notices import Notices

if TYPE_CHECKING:
    from app.window.state.live import Live
    from recognizer.stream.pipeline import Step


class Outlets:
    """Only Live feeds it, so nothing in Replay ever goes out. All but `close` returns at once."""

    def __init__(
        self, settings: Settings, saves: Chores, notices: Notices, why_hands_off: Callable[[], str]
    ) -> None:
        """`why_hands_off` gives the reason, if there is one, why no output may act as the user just now."""
        self._choices, self._spots = settings.outputs, settings.spots
        self._saves, self._notices, self._why_hands_off = saves, notices, why_hands_off
        self._refusals: dict[str, str] = {}
        self._dispatcher = Dispatcher(self._on_change)
        self._dispatcher.everyone = settings.everyone
        self._chores = Chores("outputs", notices)
        for name in OUTPUTS:
            if self.is_on(name):
                self._apply_later(name)

    @property
    def any_on(self) -> bool:
        return any(map(self.is_on, OUTPUTS))

    @property
    def everyone(self) -> bool:
        return self._dispatcher.everyone

    @property
    def performer(self) -> int | None:
        """The track of whoever holds the spot."""
        return self._dispatcher.spotlight.performer

    def is_on(self, name: str) -> bool:
        return name in self._choices and self._choices[name].on

    def values(self, name: str) -> dict[str, tuple[str, ...]]:
        chosen = self._choices.get(name, OutputChoice()).options
        return {option.name: chosen.get(option.name, option.suggested) for option in OUTPUTS[name].options}

    def status(self, name: str) -> tuple[str, bool]:
        """How an output stands, and whether that is a problem."""
        if refusal := self._refusals.get(name):
            return refusal, True
        courier = self._dispatcher.couriers.get(name)
        if courier is None or courier.failed:
            return (courier.status, True) if courier else ("", False)
        paused = courier.output.acts_as_user and self._why_hands_off()
        words = [f"Paused while {paused}." if paused else courier.status]
        words += [f"{courier.sent} sent."] if courier.sent else []
        return " ".join(words), False

    def switch(self, name: str, on: bool, values: Values | None = None) -> None:
        """Turn an output on or off, with any of its options changed, and remember that."""
        options = self.values(name) | {option: tuple(texts) for option, texts in (values or {}).items()}
        if (on, options) != (self.is_on(name), self.values(name)):
            self._choices = self._choices | {name: OutputChoice(on=on, options=options)}
            self._apply_later(name)
            self._saves.do(lambda: update_settings(outputs=self._choices))

    def set_everyone(self, everyone: bool) -> None:
        self._dispatcher.everyone = everyone
        self._saves.do(lambda: update_settings(everyone=everyone))

    def spot_of(self, live: Live) -> Spot:
        return self._spots.get(live.source.camera_id) or default_spot(live.zones.zones)

    def move_spot(self, live: Live, spot: Spot | None, *, remember: bool = True) -> None:
        """None puts it back where it was at first."""
        camera_id = live.source.camera_id
        others = {other: kept for other, kept in self._spots.items() if other != camera_id}
        self._spots = others | ({camera_id: spot} if spot else {})
        if remember:
            self._saves.do(lambda: update_settings(spots=self._spots))

    def push(self, live: Live, step: Step) -> None:
        self._dispatcher.push(step, self.spot_of(live), may_act_as_user=not self._why_hands_off())

    def close(self) -> None:
        self._chores.close()
        self._dispatcher.close()

    def _apply_later(self, name: str) -> None:
        self._chores.do(lambda: self._apply(name))

    def _apply(self, name: str) -> None:
        self._notices.withdraw(self.status(name)[0])
        self._dispatcher.stop(name)
        self._refusals.pop(name, None)
        if self.is_on(name):
            try:
                self._dispatcher.start(OUTPUTS[name](self.values(name)))
            except OutputError as error:
                self._refusals[name] = str(error)
                raise

    def _on_change(self, courier: Courier, before: str) -> None:
        self._notices.withdraw(before)
        if courier.failed:
            self._notices.report(OutputError(courier.status))
