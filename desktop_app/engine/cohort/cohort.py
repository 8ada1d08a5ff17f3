"""The patients that a model learns from. It holds no identifiers and no dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.outcome import Task
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.stored import Array

Rows = NDArray[np.intp] | NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Cohort:
    predictors: tuple[Predictor, ...]
    values: Array
    """Coded values, (rows, predictors), NaN where missing."""
    targets: Array
    """(rows, labels): 1 or 0 for the outcome, or for each class or label; or a continuous outcome's value."""
    weights: Array
    """For censoring. 1 where there is none."""
    patients: Array
    """A number for each row, shared by the rows of one patient."""
    task: Task = "binary"
    labels: tuple[str, ...] = ("outcome",)

    def __post_init__(self) -> None:
        rows = len(self.values)
        shapes = (self.values.shape, self.targets.shape, self.weights.shape, self.patients.shape)
        if shapes != ((rows, len(self.predictors)), (rows, len(self.labels)), (rows,), (rows,)):
            raise ValueError("the cohort's arrays do not fit together")

    def __len__(self) -> int:
        return len(self.values)

    @property
    def continuous(self) -> bool:
        return self.task == "continuous"

    @property
    def outcomes(self) -> NDArray[np.float64]:
        """The first target, which is the only one of a binary or continuous outcome."""
        return self.targets[:, 0]

    @property
    def patient_count(self) -> int:
        return len(np.unique(self.patients))

    @property
    def parameters(self) -> int:
        return sum(max(len(predictor.levels) - 1, 1) for predictor in self.predictors)

    @property
    def events(self) -> int:
        return int(self.outcomes.sum())

    @property
    def event_rate(self) -> float:
        """Or the mean of a continuous outcome."""
        return float(np.average(self.outcomes, weights=self.weights))

    def heads(self) -> list["Cohort"]:
        """The cohort once for each label, against the rest. Each head is learned on its own."""
        if len(self.labels) == 1:
            return [self]
        return [
            replace(self, targets=self.targets[:, [place]], task="binary", labels=(label,))
            for place, label in enumerate(self.labels)
        ]

    def rows(self, chosen: Rows) -> "Cohort":
        names = ("values", "targets", "weights", "patients")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def columns(self, places: Sequence[int]) -> "Cohort":
        return replace(
            self, predictors=tuple(self.predictors[at] for at in places), values=self.values[:, places]
        )

    def shuffled(self, seed: int = 0) -> tuple["Cohort", NDArray[np.intp]]:
        """The rows in an order, and under numbers, that say nothing of the table's; and that order."""
        order = np.lexsort((self.weights, *self.targets.T, *self.values.T[:64]))
        order = order[np.random.default_rng(seed).permutation(len(self))]
        mixed = self.rows(order)
        _, first, patient = np.unique(mixed.patients, return_index=True, return_inverse=True)
        return replace(mixed, patients=first.argsort().argsort()[patient]), order
