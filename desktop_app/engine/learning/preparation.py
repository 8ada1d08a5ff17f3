"""From coded values to standardised features: imputation, one-hot encoding and scaling."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.learners import Examples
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

    def apply(self, values: Floats) -> Floats:
        """(rows, predictors) to (rows, features)."""
        raw = values[:, self.owners]
        raw = np.where(self.levels == NUMBER, np.where(np.isnan(raw), self.medians, raw), raw == self.levels)
        return (raw - self.means) / self.scales

    def examples(self, cohort: Cohort) -> Examples:
        return Examples(self.apply(cohort.values), cohort.outcomes, cohort.weights)
