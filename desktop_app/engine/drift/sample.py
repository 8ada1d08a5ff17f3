"""One value for each of some patients, with their censoring weights."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.measures import wilson
from desktop_app.engine.learning.scorers import Floats

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sample:
    values: Floats
    weights: Floats
    patients: NDArray[np.intp]
    """Shared by the rows of one patient, which are not independent."""

    def __len__(self) -> int:
        return len(self.values)

    def where(self, rows: Mask) -> "Sample":
        return Sample(self.values[rows], self.weights[rows], self.patients[rows])

    def of(self, values: Floats | Mask) -> "Sample":
        return replace(self, values=np.asarray(values, float))

    @cached_property
    def size(self) -> float:
        """Kish's effective number of patients."""
        own = np.bincount(self.patients, self.weights)
        return float(own.sum() ** 2 / (own @ own)) if len(self) else 0.0

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def error(self) -> float:
        """The mean's standard error, clustered by patient."""
        pulls = np.bincount(self.patients, self.weights * (self.values - self.mean)) / self.weights.sum()
        return math.sqrt(pulls @ pulls * self.size / max(self.size - 1, 1))

    def mean_estimate(self) -> Estimate:
        from scipy.special import stdtrit

        half = self.error * float(stdtrit(max(self.size - 1, 1), 0.975))
        return Estimate(self.mean, self.mean - half, self.mean + half)

    def share_estimate(self) -> Estimate:
        """For values of 1 and 0."""
        low, high = wilson(np.array(self.mean), np.array(self.size))
        return Estimate(self.mean, float(low), float(high)).within(0, 1)
