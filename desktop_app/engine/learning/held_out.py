"""Predictions for patients whom the model had not seen, and the estimates that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort, Rows
from desktop_app.engine.learning import measures
from desktop_app.engine.learning.resampling import bootstrap_counts
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.stored import Array

T = TypeVar("T")
SAMPLES = 500


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"

    @classmethod
    def of(cls, values: Floats, widening: float = 1.0) -> "Estimate":
        """From (repeats, 1 + samples), where the first of each row is the patients as they are."""
        value = float(values[:, 0].mean())
        low, high = value + widening * (np.nanpercentile(values[:, 1:], [2.5, 97.5]) - value)
        return cls(value, min(float(low), value), max(float(high), value))

    def moved_to(self, value: float) -> "Estimate":
        return Estimate(value, self.low + value - self.value, self.high + value - self.value)

    def within(self, least: float, most: float) -> "Estimate":
        return Estimate(*(min(max(part, least), most) for part in (self.value, self.low, self.high)))


@dataclass(frozen=True, eq=False)
class HeldOut:
    predicted: Array
    """(repeats, rows, labels)"""
    folds: Array
    """(repeats, rows): which model made each prediction."""
    testing: Cohort
    """Their outcomes and weights. It has no predictors."""

    def __post_init__(self) -> None:
        repeats = len(self.folds)
        shapes = (repeats, *self.testing.targets.shape), (repeats, len(self.testing))
        if (self.predicted.shape, self.folds.shape) != shapes or not np.isfinite(self.predicted).all():
            raise ValueError("the held-out predictions do not fit their patients")

    @cached_property
    def _weights(self) -> list[Floats]:
        """Each repeat resamples the patients anew, so an interval spans the choice of folds too."""
        repeats, testing = len(self.predicted), self.testing
        counts = bootstrap_counts(testing, repeats * -(-SAMPLES // repeats), seed=1)
        return [
            np.vstack([np.ones(len(testing)), part]) * testing.weights for part in np.split(counts, repeats)
        ]

    def each_repeat(self, measure: Callable[[Floats, Floats, np.ndarray], T]) -> list[T]:
        """`measure` gets one repeat's predictions (rows, labels), weights (1 + samples, rows) and folds."""
        return [measure(*parts) for parts in zip(self.predicted, self._weights, self.folds, strict=True)]

    def measured(self, label: int) -> dict[str, Floats]:
        outcomes, continuous = self.testing.targets[:, label], self.testing.continuous
        repeats = self.each_repeat(
            lambda predicted, weights, folds: measures.all_measures(
                predicted[:, label], outcomes, weights, continuous, folds
            )
        )
        return {name: np.array([repeat[name] for repeat in repeats]) for name in repeats[0]}

    def discrimination(self, other: Floats | None = None) -> Floats:
        """The AUC or R², averaged over the labels. `other` are other predictions for the same patients."""

        def measure(predicted: Floats, weights: Floats, folds: np.ndarray) -> Floats:
            pairs, continuous = zip(predicted.T, self.testing.targets.T, strict=True), self.testing.continuous
            return np.mean(
                [measures.discrimination(*pair, weights, continuous, folds) for pair in pairs], axis=0
            )

        predicted = self.predicted if other is None else other
        return np.array([measure(*parts) for parts in zip(predicted, self._weights, self.folds, strict=True)])

    def among(self, rows: Rows) -> "HeldOut":
        """A subgroup, whose folds are pooled since each may hold few of it."""
        return HeldOut(self.predicted[:, rows], 0 * self.folds[:, rows], self.testing.rows(rows))
