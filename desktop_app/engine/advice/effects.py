"""The average effects of therapies that were not assigned at random.

The adjusted means are doubly robust: augmented inverse-probability weighting (Robins, Rotnitzky and Zhao
1994), with both models fitted without the patients whom they are applied to.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.sample import Mask, Sample
from desktop_app.engine.learning.fitting import Method, fit
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.preparation import NUMBER, Preparation
from desktop_app.engine.learning.resampling import held_out
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress

Arms = NDArray[np.intp]
LEAST_PROPENSITY = 0.05
LEAST_OF_SHARE = 0.25
"""For a rare therapy, the least propensity is this much of its share instead."""
FEWEST_COMPARABLE = 15
"""In each arm."""
MOST_IMBALANCE = 0.5
"""In SDs. If weighting leaves more, the arms do not overlap, whatever the propensities say."""
COST = 30
"""A stronger penalty would make up propensities for patients whom no arm shares."""


@dataclass(frozen=True, eq=False)
class Propensity:
    """Each therapy's probability given the predictors, by multinomial ridge logistic regression."""

    preparation: Preparation
    coefficients: Floats
    intercepts: Floats
    least: Floats
    """For each therapy, the propensity below which a patient has no counterparts in its arm."""

    @classmethod
    def fit(cls, cohort: Cohort, arms: Arms) -> "Propensity":
        from sklearn.linear_model import LogisticRegression

        preparation = Preparation.fit(cohort)
        line = LogisticRegression(C=COST, max_iter=1000).fit(
            preparation.apply(cohort.values), arms, cohort.weights
        )
        # Of two classes, the first has no terms of its own.
        blank = int(len(line.classes_) == 2)
        shares = np.bincount(arms, cohort.weights) / cohort.weights.sum()
        coefficients, intercepts = (
            np.pad(line.coef_, ((blank, 0), (0, 0))),
            np.pad(line.intercept_, (blank, 0)),
        )
        return cls(
            preparation, coefficients.T, intercepts, np.minimum(LEAST_PROPENSITY, LEAST_OF_SHARE * shares)
        )

    def of(self, values: Floats) -> Floats:
        """(rows, therapies)"""
        from scipy.special import softmax

        return np.asarray(
            softmax(self.preparation.apply(values) @ self.coefficients + self.intercepts, axis=1)
        )


@dataclass(frozen=True)
class Effect:
    """One therapy's mean outcome, and its difference from the first therapy's."""

    mean: Estimate
    difference: Estimate | None


@dataclass(frozen=True)
class Balance:
    """The largest standardised difference of a predictor's mean from that in the first arm."""

    name: str
    crude: float
    weighted: float


@dataclass(frozen=True, eq=False)
class Effects:
    propensity: Propensity
    crude: tuple[Effect, ...]
    adjusted: tuple[Effect, ...]
    """Among the patients with counterparts in every arm. None of them if the arms do not overlap."""
    comparable: int
    """The number of those patients."""
    balance: tuple[Balance, ...]


def average_effects(cohort: Cohort, arms: Arms, method: Method, progress: Progress = SILENT) -> Effects:
    """`arms` gives each row's therapy, from 0.

    The cohort's weights are those for censoring within each arm.
    """
    given = arms[:, None] == np.arange(arms.max() + 1)
    everyone, propensity = (
        Sample(cohort.outcomes, cohort.weights, cohort.patients),
        Propensity.fit(cohort, arms),
    )
    crude = _effects(everyone, given, np.zeros(given.shape))
    kept = (propensity.of(cohort.values) - propensity.least).min(axis=1) >= 0
    comparable = len(np.unique(cohort.patients[kept]))
    if given[kept].sum(axis=0).min() < FEWEST_COMPARABLE:
        return Effects(propensity, crude, (), comparable, ())
    chances, expected = _cross_fitted(cohort, arms, given, method, progress)
    inverse = (given / np.maximum(chances, propensity.least))[kept]
    adjusted = _effects(everyone.where(kept), inverse, expected[kept])
    balance = _balance(cohort, given, kept, inverse)
    alike = all(each.weighted <= MOST_IMBALANCE for each in balance)
    return Effects(propensity, crude, adjusted if alike else (), comparable, balance)


def _cross_fitted(
    cohort: Cohort, arms: Arms, given: Mask, method: Method, progress: Progress
) -> tuple[Floats, Floats]:
    """Each row's propensity and expected outcome under each therapy."""
    chances, expected = np.empty(given.shape), np.empty(given.shape)
    strata = given if cohort.continuous else np.hstack([given & (cohort.targets == side) for side in (0, 1)])
    dealt = replace(cohort, targets=strata * 1.0, task="multi-class", labels=("",) * strata.shape[1])
    for held in progress.over(held_out(dealt, seed=0), "estimating average effects"):
        chances[held] = Propensity.fit(cohort.rows(~held), arms[~held]).of(cohort.values[held])
        for arm, members in enumerate(given.T):
            expected[held, arm] = fit(cohort.rows(~held & members), method, progress).risk(
                cohort.values[held]
            )
    return chances, expected


def _effects(rows: Sample, inverse: Floats | Mask, expected: Floats) -> tuple[Effect, ...]:
    """Each mean is that of the expected outcomes, plus the weighted mean of its arm's residuals."""
    pulls = []
    for weights, own in zip(inverse.T, expected.T, strict=True):
        weights = weights / rows.of(weights).mean
        bias = rows.of(weights * (rows.values - own)).mean
        pulls.append(rows.of(own + bias + weights * (rows.values - own - bias)))
    first = pulls[0]
    return tuple(
        Effect(
            each.mean_estimate(),
            None if each is first else each.of(each.values - first.values).mean_estimate(),
        )
        for each in pulls
    )


def _balance(cohort: Cohort, given: Mask, kept: Mask, inverse: Floats) -> tuple[Balance, ...]:
    preparation = Preparation.fit(cohort)
    features = preparation.apply(cohort.values)

    def gaps(rows: Floats, weights: Floats) -> list[float]:
        means = (weights / weights.sum(axis=0)).T @ rows
        return list(np.abs(means - means[0]).max(axis=0).tolist())

    names = [
        cohort.predictors[owner].name
        + ("" if level == NUMBER else f" = {cohort.predictors[owner].levels[level]}")
        for owner, level in zip(preparation.owners.tolist(), preparation.levels.tolist(), strict=True)
    ]
    weights = cohort.weights[:, None]
    return tuple(
        map(Balance, names, gaps(features, weights * given), gaps(features[kept], weights[kept] * inverse))
    )
