"""Faults of a cohort that are caught before training."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import names_patients
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.spelling import listed, percent

FEWEST_PER_CLASS = 5
FEW_VALUES = 10
LARGE_COHORT = 100
"""In a smaller one, an honest measurement may part the classes, or count upwards, by chance."""


def check_cohort(cohort: Cohort, outcome: str) -> list[Finding]:
    """Raise for what makes training meaningless, and return the lesser caveats."""
    having, lacking = (len(np.unique(cohort.patients[cohort.outcomes == label])) for label in (1, 0))
    if min(having, lacking) < FEWEST_PER_CLASS:
        raise InputError(
            outcome,
            f"Patients with this outcome: {having:,}. Patients without it: {lacking:,}. "
            f"Validation needs at least {FEWEST_PER_CLASS} of each.",
            "Check the rule for a positive outcome, or add patients.",
        )
    findings, constant = [], []
    for predictor, values in zip(cohort.predictors, cohort.values.T, strict=True):
        known = ~np.isnan(values)
        distinct = np.unique(values[known])
        if len(distinct) == 1:
            constant.append(predictor.name)
            continue
        _refuse_identifier(predictor, distinct, len(cohort))
        findings += _check_leak(predictor, values[known], cohort.outcomes[known], len(distinct), outcome)
        if not known.all():
            share = 1 - known.mean()
            cause = f"It is missing for {(~known).sum():,} rows ({percent(share)}), which take the median."
            findings.append((warning if share > 0.2 else info)(predictor.name, cause))
    if len(constant) == len(cohort.predictors):
        raise InputError(listed(constant), "Every patient has the same value.", "Choose other predictors.")
    if constant:
        findings.append(warning(listed(constant), "Every patient has the same value, so it adds nothing."))
    return findings


def _refuse_identifier(predictor: Predictor, distinct: NDArray[np.float64], rows: int) -> None:
    counts_rows = len(distinct) == rows >= LARGE_COHORT and np.mean(np.diff(distinct) == 1) > 0.9
    if counts_rows or (names_patients(predictor.name) and len(distinct) > FEW_VALUES):
        raise InputError(
            predictor.name, "It identifies patients and does not describe them.", "Leave it out."
        )


def _check_leak(
    predictor: Predictor,
    values: NDArray[np.float64],
    outcomes: NDArray[np.float64],
    distinct: int,
    outcome: str,
) -> list[Finding]:
    positive, negative = values[outcomes == 1], values[outcomes == 0]
    if not len(positive) or not len(negative):
        cause = f"Whether it is recorded gives away '{outcome}': only one class has values."
        raise InputError(predictor.name, cause, "Leave it out.")
    if predictor.levels:
        parted = not np.intersect1d(positive, negative).size
    else:
        parted = positive.min() > negative.max() or negative.min() > positive.max()
    if not parted or min(len(positive), len(negative)) < FEWEST_PER_CLASS:
        return []
    cause = f"It gives the outcome away: its value alone tells '{outcome}' for every patient."
    if distinct <= min(FEW_VALUES, len(values) / 3) or len(values) >= LARGE_COHORT:
        raise InputError(predictor.name, cause, "Use only what is known before treatment.")
    return [warning(predictor.name, cause, "Check that it is known before treatment.")]
