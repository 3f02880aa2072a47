"""How the learning rate moves during training, and when training ends."""

import math
from dataclasses import dataclass
from enum import Enum

WARM_UP_SHARE = 0.04
COOL_DOWN_SHARE = 0.4
RATES_WHEN_HALVING = 9
PLATEAU_FACTOR = 0.3
PATIENCE_EPOCHS = 3


class Schedule(Enum):
    COOLING = "cooling"
    """Ours: warm up, hold, cool down to zero, and keep a running average of the weights."""
    PLATEAU = "plateau"
    """The gesture paper's: see `Plateau`."""
    HALVING = "halving"
    """The interaction paper's: halved after each ninth of the run, which is every 10 of its 90 epochs."""

    def rate_share(self, done_share: float) -> float:
        """The share of the recipe's learning rate that applies this far into the run."""
        if self is Schedule.COOLING:
            return min(done_share / WARM_UP_SHARE, 1, (1 - done_share) / COOL_DOWN_SHARE)
        return 0.5 ** int(done_share * RATES_WHEN_HALVING) if self is Schedule.HALVING else 1.0


@dataclass
class Plateau:
    """Lowers the rate after three epochs without a better validation loss, and stops after three more.

    The paper gives both a patience of 3. Counted from the same epoch, the rate would never fall.
    """

    best_loss: float = math.inf
    stale_epochs: int = 0
    rate_share: float = 1.0

    @property
    def stopped(self) -> bool:
        return self.stale_epochs >= 2 * PATIENCE_EPOCHS

    def end_epoch(self, validation_loss: float) -> bool:
        """Returns whether this epoch is the best so far."""
        better = validation_loss < self.best_loss
        self.best_loss = min(self.best_loss, validation_loss)
        self.stale_epochs = 0 if better else self.stale_epochs + 1
        if self.stale_epochs == PATIENCE_EPOCHS:
            self.rate_share *= PLATEAU_FACTOR
        return better
