"""How far each predictor may have drifted: a recorded value v lies, today, within v ± 2σ."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from desktop_app.engine.cohort.timing import DAYS_A_YEAR
from desktop_app.engine.learning.scorers import Floats

REACH = 2.0
ASSUMED_SDS = 0.1


def year_of(day: date) -> float:
    """On the scale of `years_of`."""
    return 1970 + (day - date(1970, 1, 1)).days / DAYS_A_YEAR


@dataclass(frozen=True)
class Trend:
    """A straight line through a predictor's coded values over the cohort's dates."""

    slope: float
    """A year."""
    error: float
    """The slope's standard error."""
    middle_year: float
    """The cohort's mean date."""

    @property
    def per_year(self) -> float:
        """The root mean square of the slope, so that an uncertain trend does not pass for none."""
        return math.hypot(self.slope, self.error)

    @property
    def clear(self) -> bool:
        return abs(self.slope) > 1.96 * self.error


@dataclass(frozen=True)
class Sigma:
    steady: float
    """The part that does not grow, in the predictor's coded unit."""
    source: str
    trend: Trend | None = None
    """Only if the user has confirmed that the measure itself changes."""

    def on(self, day: date) -> float:
        grown = self.trend.per_year * max(year_of(day) - self.trend.middle_year, 0) if self.trend else 0
        return math.hypot(self.steady, grown)

    @property
    def value(self) -> float:
        """Today's."""
        return self.on(date.today())


@dataclass(frozen=True, eq=False)
class Box:
    """The S ways in which values drift.

    A point of the box is S numbers from -1 to 1, and a corner is all ±1.
    """

    moves: Floats
    """What +2σ along each adds to the coded values, (S, predictors)."""

    @classmethod
    def of(cls, sigmas: Sequence[Sigma], groups: Iterable[Sequence[int]] | None = None) -> "Box":
        """The predictors of a group drift together. By default each drifts on its own."""
        reach = REACH * np.array([sigma.value for sigma in sigmas])
        drifting = [
            list(group) for group in groups or np.arange(len(reach))[:, None] if reach[list(group)].any()
        ]
        moves = np.zeros((len(drifting), len(reach)))
        for move, group in zip(moves, drifting, strict=True):
            move[group] = reach[group]
        return cls(moves)

    @property
    def size(self) -> int:
        return len(self.moves)


def all_corners(size: int) -> Floats:
    return 2.0 * (np.arange(2**size)[:, None] >> np.arange(size) & 1) - 1


def random_corners(size: int, count: int, random: np.random.Generator) -> Floats:
    return random.choice([-1.0, 1.0], (count, size))
