"""From a recipe, a table and measured cases to the cohort that a model learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.column import category_key
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.labels import CENSORED, read_labels
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.predictors import Coded, Predictor, from_categories, from_numbers
from desktop_app.engine.cohort.rules import Criterion
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.spatial.names import map_of, split_computed
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.recipe import Recipe

Cases = Mapping[str, Measured]
"""By the key of the patient id."""


@dataclass(frozen=True, eq=False)
class TrainingTable:
    cohort: Cohort
    flow: Flow
    """Its table has the cohort's rows, in the same order."""
    cases: list[Measured]
    findings: list[Finding]
    """They may name patients."""


def eligible_rows(
    table: Table, id_column: str | None, eligibility: tuple[str, ...], include: tuple[str, ...]
) -> Flow:
    flow = Flow(table, id_column or table.id_column())
    for word, texts in (("Not included", include), ("Not eligible", eligibility)):
        for criterion in map(Criterion.parse, texts):
            flow.leave_out(
                criterion.rule.apply(flow.table.column(criterion.column)) != 1, f"{word} (needs {criterion})"
            )
    return flow


def training_table(
    recipe: Recipe, table: Table, cases: Cases | None = None, unmeasured: bool = False
) -> TrainingTable:
    """With `cases`, dose predictors come from DICOM. If `unmeasured`, they are left empty, to be counted."""
    flow = eligible_rows(table, recipe.id, recipe.eligibility, recipe.include)
    if cases is not None:
        _join(flow, cases)
    labels = read_labels(recipe.outcome, flow, recipe.date)
    findings = list(table.findings)
    for reason, ids in flow.left_out.items():
        expected = reason == CENSORED or reason.startswith(("Not ", "A later visit"))
        findings.append(
            (info if expected else warning)(
                "Cohort", f"{reason}: {counted(len(ids), 'row')} left out, {listed(ids)}."
            )
        )
    if not (recipe.outcome.kind or recipe.outcome.positive):
        findings.append(
            info(
                str(recipe.outcome),
                f"It was read as a {labels.task} outcome.",
                "State 'kind' or 'positive' to change that.",
            )
        )
    keys = [key(patient) for patient in flow.ids]
    measured = [cases[patient] for patient in keys] if cases else []
    reader = _Reader(recipe, flow.table, measured, findings)
    reserved = {key(flow.id_column or ""): "the patient id"} | dict.fromkeys(
        map(key, recipe.outcome.used_columns()), "part of the outcome"
    )
    for name in recipe.predictors:
        if role := reserved.get(key(reader.source(name))):
            raise InputError(name, f"It is {role}, so it cannot be a predictor.")
    coded = [reader.read(name, unmeasured) for name in recipe.predictors]
    _, patients = np.unique(keys, return_inverse=True)
    if repeats := len(keys) - patients.max() - 1:
        cause = f"It repeats a patient's id in {counted(repeats, 'row')}. A patient's rows stay in one fold."
        findings.append(info(table.name, cause))
    return TrainingTable(labels.cohort(coded, patients), flow, measured, findings)


def _join(flow: Flow, cases: Cases) -> None:
    if not flow.id_column:
        remedy = "Name the column of DICOM patient ids as 'id'."
        raise InputError(flow.table.name, "No column is known to hold the patients' ids.", remedy)
    unmatched = [key(patient) not in cases for patient in flow.ids]
    if all(unmatched):
        cause = f"None of its ids, such as {listed(flow.ids[:2])}, is that of a case with one dose."
        raise InputError(
            flow.table.column(flow.id_column).subject, cause, "Check the ids and their leading zeros."
        )
    flow.leave_out(unmatched, "No single case with a dose")


class _Reader:
    def __init__(self, recipe: Recipe, table: Table, cases: list[Measured], findings: list[Finding]) -> None:
        self._table, self._cases, self._findings = table, cases, findings
        self._columns = by_key(recipe.columns)
        self._logs, self._categorical = set(map(key, recipe.log)), set(map(key, recipe.categorical))

    def source(self, name: str) -> str:
        return self._columns.get(key(name), name)

    def read(self, name: str, unmeasured: bool) -> Coded:
        if unmeasured and self.source(name) not in self._table and split_computed(name):
            return Predictor(name, "dicom"), np.full(len(self._table.rows), np.nan)
        return self._dose(name) if self._cases and name in self._cases[0].readings else self._clinical(name)

    def _clinical(self, name: str) -> Coded:
        if self.source(name) not in self._table and split_computed(name):
            remedy = (
                "Open the patients' DICOM, name its folder as 'dicom', or say which column holds the metric."
            )
            raise InputError(
                name, f"It is not a column of {self._table.name}, and no cases were given.", remedy
            )
        column, log = self._table.column(self.source(name)), key(name) in self._logs
        if column.kind == "date":
            raise InputError(name, "It holds dates, which cannot be predictors.", "Use an age or a duration.")
        if log or (column.kind == "number" and key(name) not in self._categorical):
            return from_numbers(name, column.numbers(), log)
        categories = column.categories()
        if respelled := sorted(set(column.texts()) - set(categories)):
            self._findings.append(
                info(name, f"{listed(respelled)} was read as the category spelled like it.")
            )
        return from_categories(name, categories)

    def _dose(self, name: str) -> Coded:
        values = np.array([case.readings[name].value for case in self._cases], dtype=float)
        if lacking := [case for case in self._cases if case.readings[name].value is None]:
            reason = lacking[0].readings[name].findings[0]
            cause = f"It cannot be computed for {listed(case.patient for case in lacking)}. {reason.cause}"
            if 2 * len(lacking) > len(values):
                raise InputError(name, cause, reason.remedy)
            block = map_of(name)
            if not block or all(each.subject != block for each in self._findings):
                self._findings.append(warning(block or name, cause, reason.remedy))
        if self.source(name) in self._table:
            gaps = np.abs(values - self._table.column(self.source(name)).numbers())
            if not np.isnan(gaps).all():
                sizes = f"{np.nanmean(gaps):.3g} on average and {np.nanmax(gaps):.3g} at most"
                self._findings.append(info(name, f"The table differs from DICOM by {sizes}. DICOM is used."))
        return from_numbers(name, values, key(name) in self._logs, "dicom")


def other_cohort(recipe: Recipe, like: Cohort, table: Table, cases: Cases | None = None) -> TrainingTable:
    """Another table's patients, coded as a model's cohort is. One with an unseen category is left out."""
    names = [predictor.name for predictor in like.predictors]
    own = {
        "predictors": tuple(names),
        "categorical": tuple(predictor.name for predictor in like.predictors if predictor.levels),
        "columns": {name: column for name, column in recipe.columns.items() if column in table},
        "outcome": recipe.outcome.model_copy(update={"kind": like.task}),
        "id": table.id_column(recipe.id),
        "date": recipe.date if recipe.date and recipe.date in table else None,
        "include": (),
    }
    found = training_table(recipe.model_copy(update=own), table, cases)
    cohort, pairs = found.cohort, zip(found.cohort.predictors, like.predictors, strict=True)
    values = np.column_stack(
        [_recoded(column, *pair) for column, pair in zip(cohort.values.T, pairs, strict=True)]
    )
    targets = cohort.targets
    if like.task == "multi-class":
        targets = targets @ np.equal.outer(
            *([category_key(name) for name in c.labels] for c in (cohort, like))
        )
    unseen = np.isinf(values).any(axis=1) | (like.task == "multi-class") * ~targets.any(axis=1)
    staying = found.flow.leave_out(unseen, "A category that the model's cohort lacks")
    if unseen.any():
        which = listed(name for name, column in zip(names, values.T, strict=True) if np.isinf(column).any())
        rows = counted(int(unseen.sum()), "row")
        cause = f"{rows} left out for a category that the cohort lacks, in {which or 'the outcome'}."
        found.findings.append(warning(table.name, cause))
    recoded = replace(cohort, predictors=like.predictors, values=values, targets=targets, labels=like.labels)
    return replace(found, cohort=recoded.rows(staying))


def _recoded(column: np.ndarray, own: Predictor, like: Predictor) -> np.ndarray:
    """Infinite where the category is unseen."""
    if not like.levels:
        if own.levels:
            raise InputError(
                own.name, f"It holds text such as {listed(own.levels[:2])}, but was a number in the cohort."
            )
        return column
    places = {category_key(level): place for place, level in enumerate(like.levels)}
    return np.array([places.get(category_key(level), np.inf) for level in own.levels])[column.astype(int)]
