"""Faults of a cohort that are caught before training."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.censoring import Floats
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.labels import FEWEST_PER_CLASS
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import names_patients
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.spelling import listed, percent

FEW_VALUES = 10
MOST_NAMED = 20
LARGE_COHORT = 100
"""In a smaller one, an honest measurement may part the classes, or count upwards, by chance."""
FAR, ABSURD = 15, 1e5
"""How far a value lies beyond the middle 80% of a predictor's values, in widths of that span."""
STRAY = "If it is a slip, or a code for a missing value, correct it in the table."


def require_enough(cohort: Cohort, among: str = "", folds: int = FEWEST_PER_CLASS) -> None:
    for head in cohort.heads():
        _require_enough(head, f"{head.labels[0]}, among {among}" if among else head.labels[0], folds)


def _require_enough(head: Cohort, subject: str, folds: int) -> None:
    fewest = max(FEWEST_PER_CLASS, folds)
    if head.continuous:
        if head.patient_count < 2 * fewest or not np.ptp(head.outcomes):
            raise InputError(subject, f"It must vary, among at least {2 * fewest} patients.")
        return
    having, lacking = (len(np.unique(head.patients[head.outcomes == label])) for label in (1, 0))
    if min(having, lacking) < fewest:
        raise InputError(
            subject,
            f"Patients with this outcome: {having:,}. Patients without it: {lacking:,}. "
            + (
                f"Validation needs at least {fewest} of each, one for each fold."
                if having * lacking
                else "That is one class only."
            ),
            "Check the rule for a positive outcome, or add patients.",
        )


def check_cohort(cohort: Cohort, folds: int = FEWEST_PER_CLASS) -> list[Finding]:
    """Raise for what makes training meaningless, and return the lesser caveats."""
    heads = cohort.heads()
    require_enough(cohort, folds=folds)
    findings, incomplete, constant, strays = [], [], [], []
    for predictor, values in zip(cohort.predictors, cohort.values.T, strict=True):
        known = ~np.isnan(values)
        distinct = np.unique(values[known])
        if len(distinct) == 1:
            constant.append(predictor.name)
            continue
        _refuse_identifier(predictor, distinct, len(cohort))
        strays += _strays(predictor, distinct)
        if cohort.continuous:
            _refuse_copy(predictor, values[known], cohort.outcomes[known], cohort.labels[0])
        elif cohort.task == "multi-class":
            _refuse_class_code(predictor, values[known], cohort.targets[known].argmax(axis=1), len(distinct))
        else:
            for head in heads:
                findings += _check_leak(
                    predictor, values[known], head.outcomes[known], len(distinct), head.labels[0]
                )
        if not known.all():
            share = 1 - known.mean()
            cause = f"It is missing for {(~known).sum():,} rows ({percent(share)}), which take the median."
            incomplete.append((warning if share > 0.2 else info)(predictor.name, cause))
    if len(constant) == len(cohort.predictors):
        raise InputError(listed(constant), "Every patient has the same value.", "Choose other predictors.")
    if len(incomplete) > MOST_NAMED:
        cause = f"{len(incomplete):,} of them have missing values, which take the median."
        incomplete = [warning("Predictors", cause)]
    findings += incomplete
    if strays:
        cause = "That lies far from the other values, and may decide the fit."
        findings.append(warning(listed(strays), cause, STRAY))
    if constant:
        findings.append(warning(listed(constant), "Every patient has the same value, so it adds nothing."))
    return findings


def _strays(predictor: Predictor, distinct: Floats) -> list[str]:
    if len(distinct) < FEW_VALUES or predictor.levels or predictor.log:
        return []
    low, high = distinct[[len(distinct) // 10, -1 - len(distinct) // 10]]
    gap, value = max((low - distinct[0], distinct[0]), (distinct[-1] - high, distinct[-1]))
    if gap > ABSURD * (high - low):
        cause = f"It has a value of {value:g}, and most are from {low:g} to {high:g}."
        raise InputError(predictor.name, cause, f"{STRAY} Otherwise take its logarithm.")
    return [f"{predictor.name} = {value:g}"] * bool(gap > FAR * (high - low))


def _refuse_identifier(predictor: Predictor, distinct: Floats, rows: int) -> None:
    counts_rows = len(distinct) == rows >= LARGE_COHORT and np.mean(np.diff(distinct) == 1) > 0.9
    if counts_rows or (names_patients(predictor.name) and len(distinct) > FEW_VALUES):
        raise InputError(
            predictor.name, "It identifies patients and does not describe them.", "Leave it out."
        )


def _check_leak(
    predictor: Predictor,
    values: Floats,
    outcomes: Floats,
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


def _refuse_copy(predictor: Predictor, values: Floats, outcomes: Floats, outcome: str) -> None:
    along = np.diff(outcomes[np.lexsort((outcomes, values))])
    against = np.diff(outcomes[np.lexsort((-outcomes, values))])
    if len(values) >= 2 * FEW_VALUES and ((along >= 0).all() or (against <= 0).all()):
        cause = f"It gives the outcome away: it ranks every patient as '{outcome}' does."
        raise InputError(predictor.name, cause, "Use only what is known before treatment.")


def _refuse_class_code(
    predictor: Predictor, values: Floats, classes: NDArray[np.intp], distinct: int
) -> None:
    pairs = len(np.unique(np.column_stack([values, classes]), axis=0))
    if pairs == distinct <= len(values) / FEWEST_PER_CLASS:
        cause = "It gives the outcome away: its value alone tells the class of every patient."
        raise InputError(predictor.name, cause, "Use only what is known before treatment.")
