"""What training says about itself while it runs."""

from dataclasses import dataclass

from recognizer.training.validation import Validation


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    total: float
    loss: float | None = None
    """The mean of the last few updates."""
    validation: Validation | None = None
    validation_loss: float | None = None
    """After each epoch of the gesture paper's schedule."""

    def describe(self) -> str | None:
        """A line for a log, at each tenth of a stage and at each validation."""
        same_tenth = self.done * 10 // self.total == (self.done - 1) * 10 // self.total
        if same_tenth and not self.validation and self.validation_loss is None:
            return None
        line = f"{self.stage} {self.done}/{self.total}"
        if self.loss is not None:
            line += f", loss {self.loss:.3f}"
        if self.validation_loss is not None:
            line += f", validation loss {self.validation_loss:.3f}"
        if scores := self.validation:
            line += f", validation: clip accuracy {scores.clip_accuracy:.1%}, event F1 {scores.f1:.3f}"
        return line
