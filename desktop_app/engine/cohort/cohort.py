"""The patients that a model learns from. It holds no identifiers and no dates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.stored import Array


@dataclass(frozen=True, eq=False)
class Cohort:
    predictors: tuple[Predictor, ...]
    values: Array
    """Coded values, (rows, predictors), NaN where missing."""
    outcomes: Array
    """1 or 0 for each row."""
    weights: Array
    patients: Array
    """A number for each row, shared by the rows of one patient."""

    def __post_init__(self) -> None:
        rows = (len(self.values),)
        columns = {self.outcomes.shape, self.weights.shape, self.patients.shape}
        if self.values.shape != (*rows, len(self.predictors)) or columns != {rows}:
            raise ValueError("the cohort's arrays do not fit together")

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def patient_count(self) -> int:
        return len(np.unique(self.patients))

    @property
    def events(self) -> int:
        return int(self.outcomes.sum())

    @property
    def event_rate(self) -> float:
        return float(np.average(self.outcomes, weights=self.weights))

    def rows(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Cohort":
        columns = (self.values, self.outcomes, self.weights, self.patients)
        return Cohort(self.predictors, *(column[chosen] for column in columns))

    def shuffled(self) -> "Cohort":
        """The rows in an order, and the patients under numbers, that say nothing of the table's order."""
        by_content = np.lexsort((self.weights, self.outcomes, *self.values.T))
        mixed = self.rows(by_content[np.random.default_rng(0).permutation(len(self))])
        _, first, patient = np.unique(mixed.patients, return_index=True, return_inverse=True)
        return Cohort(
            self.predictors, mixed.values, mixed.outcomes, mixed.weights, first.argsort().argsort()[patient]
        )
