"""From coded values to standardised features: imputation, one-hot encoding, scaling, and any rotation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort, Rows
from desktop_app.engine.learning.learners.base import Examples
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.stored import Array

NUMBER = -1


@dataclass(frozen=True, eq=False)
class Preparation:
    """Arrays with an entry per feature. A category has a feature per level, or just one for two levels."""

    owners: Array
    """The predictor that the feature comes from."""
    levels: Array
    """The level that the feature marks, or `NUMBER`."""
    medians: Array
    means: Array
    scales: Array
    rotation: Array | None = None
    """(features, principal components)"""

    @classmethod
    def fit(cls, cohort: Cohort) -> "Preparation":
        pairs = [
            (owner, level)
            for owner, predictor in enumerate(cohort.predictors)
            for level in range(len(predictor.levels) == 2, len(predictor.levels)) or [NUMBER]
        ]
        owners, levels = np.array(pairs).T
        ordered, known = np.sort(cohort.values, axis=0), (~np.isnan(cohort.values)).sum(axis=0)
        middle = np.take_along_axis(ordered, np.array([(known - 1) // 2, known // 2]), axis=0)
        medians = np.nan_to_num(middle.mean(axis=0))[owners]
        raw = cls(owners, levels, medians, np.zeros(len(owners)), np.ones(len(owners))).apply(cohort.values)
        return cls(
            owners, levels, medians, raw.mean(axis=0), np.where(np.ptp(raw, axis=0), raw.std(axis=0), 1)
        )

    def standardised(self, values: Floats) -> Floats:
        raw = values[:, self.owners]
        raw = np.where(self.levels == NUMBER, np.where(np.isnan(raw), self.medians, raw), raw == self.levels)
        return (raw - self.means) / self.scales

    def rotated(self, standardised: Floats) -> Floats:
        return standardised if self.rotation is None else standardised @ self.rotation

    def apply(self, values: Floats) -> Floats:
        """(rows, predictors) to (rows, features)."""
        return self.rotated(self.standardised(values))

    def steps(self, moves: Floats) -> Floats:
        """What each row of changes to numeric predictors adds to the features."""
        return self.rotated(moves[:, self.owners] / self.scales)

    def examples(self, head: Cohort) -> Examples:
        names = [head.predictors[owner].name for owner in self.owners.tolist()]
        origins = tuple(zip(names, self.means.tolist(), self.scales.tolist(), strict=True))
        return Examples(self.apply(head.values), head.outcomes, head.weights, head.continuous, origins)

    def only(self, predictors: Rows) -> "Preparation":
        kept = np.isin(self.owners, predictors)
        return Preparation(
            *(part[kept] for part in (self.owners, self.levels, self.medians, self.means, self.scales))
        )

    def renumbered(self, predictors: Sequence[int]) -> "Preparation":
        """For a cohort that has only these predictors, which are in rising order."""
        return replace(self, owners=np.searchsorted(predictors, self.owners))
