"""From a recipe, a table and measured cases to the cohort that a model learns from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.predictors import Coded, from_categories, from_numbers
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.dosimetry.metrics import split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.recipe import Recipe


@dataclass(frozen=True, eq=False)
class TrainingTable:
    cohort: Cohort
    """In the table's order."""
    ids: list[str]
    cases: list[Measured]
    findings: list[Finding]
    """They may name patients."""


def column_name(recipe: Recipe, predictor: str) -> str:
    return by_key(recipe.columns).get(key(predictor), predictor)


def training_table(
    recipe: Recipe, table: Table, cases: Mapping[str, Measured] | None = None
) -> TrainingTable:
    """`cases` are by the key of the patient id. With them, dose predictors come from DICOM."""
    id_column = recipe.id or table.id_column()
    ids, events = table.ids(id_column), recipe.outcome.events(table)
    findings = list(table.findings)
    kept = ~np.isnan(events)
    findings += _left_out(ids, ~kept, "no outcome")
    if cases is not None:
        if not id_column:
            remedy = "Name the column of DICOM patient ids as 'id'."
            raise InputError(table.name, "No column is known to hold the patients' ids.", remedy)
        matched = np.array([key(patient) in cases for patient in ids])
        if not matched.any():
            cause = (
                f"None of its ids, such as {listed(ids[:2])}, is that of a case with a dose and structures."
            )
            raise InputError(
                table.column(id_column).subject, cause, "Check the id column and its leading zeros."
            )
        findings += _left_out(ids, kept & ~matched, "no single case with a dose")
        kept &= matched
    if not kept.any():
        raise InputError(str(recipe.outcome), "No patient has an outcome.")
    rows = table.only(np.flatnonzero(kept).tolist())
    ids = rows.ids(id_column)
    measured = [cases[key(patient)] for patient in ids] if cases else []
    reserved = {key(recipe.outcome.column): "the outcome", key(id_column or ""): "the patient id"}
    coded = []
    for name in recipe.predictors:
        if role := reserved.get(key(column_name(recipe, name))):
            raise InputError(name, f"It is {role}, so it cannot be a predictor.")
        from_dicom = measured and split_predictor(name)
        coded.append(
            _dose(recipe, name, rows, measured, findings)
            if from_dicom
            else _clinical(recipe, name, rows, findings)
        )
    _, patients = np.unique([key(patient) for patient in ids], return_inverse=True)
    if repeats := len(ids) - patients.max() - 1:
        cause = f"It repeats a patient's id in {counted(repeats, 'row')}. A patient's rows stay in one fold."
        findings.append(info(table.name, cause))
    predictors, columns = zip(*coded, strict=True)
    cohort = Cohort(predictors, np.column_stack(columns), events[kept], np.ones(len(ids)), patients)
    return TrainingTable(cohort, ids, measured, findings)


def _left_out(ids: list[str], left: NDArray[np.bool_], reason: str) -> list[Finding]:
    names = [ids[row] for row in np.flatnonzero(left)]
    return [
        warning("Cohort", f"Left out for {reason}: {counted(len(names), 'row')}, {listed(names)}.")
    ] * bool(names)


def _is_log(recipe: Recipe, name: str) -> bool:
    return key(name) in map(key, recipe.log)


def _clinical(recipe: Recipe, name: str, table: Table, findings: list[Finding]) -> Coded:
    source = column_name(recipe, name)
    if source not in table and split_predictor(name):
        remedy = "Open the patients' DICOM, name its folder as 'dicom', or say which column holds the metric."
        raise InputError(name, f"It is not a column of {table.name}, and no cases were given.", remedy)
    column = table.column(source)
    if column.kind == "date":
        raise InputError(name, "It holds dates, which cannot be predictors.", "Use an age or a duration.")
    if _is_log(recipe, name) or (column.kind == "number" and key(name) not in map(key, recipe.categorical)):
        return from_numbers(name, column.numbers(), _is_log(recipe, name))
    categories = column.categories()
    if respelled := sorted(set(column.texts()) - set(categories)):
        findings.append(info(name, f"{listed(respelled)} was read as the category spelled like it."))
    return from_categories(name, categories)


def _dose(recipe: Recipe, name: str, table: Table, cases: list[Measured], findings: list[Finding]) -> Coded:
    values = np.array([case.readings[name].value for case in cases], dtype=float)
    if lacking := [case for case in cases if case.readings[name].value is None]:
        reason = lacking[0].readings[name].findings[0]
        cause = f"It cannot be computed for {listed(case.patient for case in lacking)}. {reason.cause}"
        if 2 * len(lacking) > len(cases):
            raise InputError(name, cause, reason.remedy)
        findings.append(warning(name, cause, reason.remedy))
    if (source := column_name(recipe, name)) in table:
        gaps = np.abs(values - table.column(source).numbers())
        if not np.isnan(gaps).all():
            cause = f"The table differs from DICOM by {np.nanmean(gaps):.3g} on average, and {np.nanmax(gaps):.3g}"
            findings.append(info(name, f"{cause} at most. The model is trained on DICOM."))
    return from_numbers(name, values, _is_log(recipe, name), "dicom")
