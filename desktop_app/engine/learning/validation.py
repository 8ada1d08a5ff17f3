"""Repeated nested cross-validation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning import measures
from desktop_app.engine.learning.calibration import fit_line
from desktop_app.engine.learning.fitting import fit
from desktop_app.engine.learning.learners import Learner
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.resampling import FOLDS, bootstrap_counts, held_out
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.stored import Array
from desktop_app.engine.threads import map_threads

REPEATS = 5
SAMPLES = 400
ROC_POINTS = 201


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


@dataclass(frozen=True, eq=False)
class Validation:
    method: str
    auc: Estimate
    brier: Estimate
    mean_risk: Estimate
    observed_rate: Estimate
    calibration_slope: Estimate
    roc: Array
    """Rows of false and true positive rate."""
    calibration: Array
    """For groups of similar risk, rows of mean risk, observed rate, and its interval's two ends."""

    @property
    def informative(self) -> bool:
        return self.auc.low > 0.5

    def estimates(self) -> dict[str, Estimate]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Estimate)}


def validate(cohort: Cohort, learner: Learner, progress: Progress = SILENT) -> Validation:
    def predict(held: NDArray[np.bool_]) -> Floats:
        fitted = fit(cohort.rows(~held), learner, progress, precise=False)
        return fitted.calibration.log_odds(fitted.score(cohort.values[held]))

    folds = [(repeat, held) for repeat in range(REPEATS) for held in held_out(cohort, repeat)]
    results = map_threads(predict, [held for _, held in folds], progress.part(0, 0.95), "cross-validating")
    log_odds = np.empty((REPEATS, len(cohort)))
    for (repeat, held), result in zip(folds, results, strict=True):
        log_odds[repeat, held] = result
    return summarise(f"{FOLDS}-fold nested cross-validation, repeated {REPEATS} times", log_odds, cohort)


def summarise(method: str, log_odds: Floats, cohort: Cohort) -> Validation:
    """The measures of held-out log odds, (repeats, rows), averaged over the repeats."""
    outcomes, risks = cohort.outcomes, sigmoid(log_odds)
    # The first row of weights is the cohort itself, and the others resample its patients.
    weights = np.vstack([np.ones(len(cohort)), bootstrap_counts(cohort, SAMPLES, seed=1)]) * cohort.weights
    shares = weights / weights.sum(axis=1, keepdims=True)
    slopes = [fit_line(log_odds[at % len(log_odds)], outcomes, row).slope for at, row in enumerate(weights)]
    slopes[0] = float(np.mean([fit_line(row, outcomes, cohort.weights).slope for row in log_odds]))
    false_rates = np.linspace(0, 1, ROC_POINTS)
    curves = [np.interp(false_rates, *measures.roc(row, outcomes, cohort.weights)) for row in risks]
    return Validation(
        method,
        auc=_estimate(np.array([measures.auc(row, outcomes, weights) for row in risks])),
        brier=_estimate((risks - outcomes) ** 2 @ shares.T),
        mean_risk=_estimate(risks @ shares.T),
        observed_rate=_estimate(outcomes[None] @ shares.T),
        calibration_slope=_estimate(np.array([slopes])),
        roc=np.array([np.append(0, false_rates), np.append(0, np.mean(curves, axis=0))]),
        calibration=_calibration_groups(risks, cohort),
    )


def _estimate(values: Floats) -> Estimate:
    """From (repeats, 1 + samples). The interval spans both the choice of patients and the choice of folds."""
    value = float(values[:, 0].mean())
    low, high = np.percentile(values[:, 1:], [2.5, 97.5])
    return Estimate(value, min(float(low), value), max(float(high), value))


def _calibration_groups(risks: Floats, cohort: Cohort) -> Floats:
    groups = int(np.clip(min(cohort.events, len(cohort) - cohort.events) // 8, 3, 10))
    rows = []
    for members in np.array_split(np.argsort(risks, axis=1, kind="stable"), groups, axis=1):
        weights = cohort.weights[members]
        predicted = np.average(np.take_along_axis(risks, members, axis=1), weights=weights)
        observed = np.average(cohort.outcomes[members], weights=weights)
        effective = weights.sum() ** 2 / (weights**2).sum() / len(risks)
        rows.append((predicted, observed, *measures.wilson(observed, effective)))
    return np.array(rows).T
