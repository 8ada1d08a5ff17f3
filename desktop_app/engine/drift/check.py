"""What the drift test did for patients whom the model had not seen."""

from dataclasses import dataclass

from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.learning.held_out import Estimate


@dataclass(frozen=True)
class Calls:
    """One strategy's. A share is None where there was nobody to count."""

    undecided: Estimate
    wrong: Estimate | None
    """Of the calls that it made."""
    missed: Estimate | None
    """Of the patients with the harmful outcome, those whom it cleared."""


@dataclass(frozen=True)
class Level:
    multiple: float
    """Of every σ."""
    strategies: dict[Strategy, Calls]
    """The cautious calls are the unanimous ones."""
    wrong_if_split: Estimate | None
    """The model's own call, where the worlds disagreed."""
    wrong_if_far: Estimate | None
    """Its own call, after setting aside as many patients, nearest the threshold."""
    excess: Estimate | None
    """The unanimous calls' error less `wrong_if_far`, paired by patient."""


@dataclass(frozen=True)
class DriftCheck:
    patients: int
    threshold: float | None
    """That of the calls. None among classes."""
    with_records: bool
    """False for a learner whose record worlds are too slow to refit in every fold."""
    linear: bool
    """Otherwise the population worlds were searched more briefly than for a prediction."""
    levels: tuple[Level, ...]

    @property
    def stated(self) -> Level:
        return next(level for level in self.levels if level.multiple == 1)
