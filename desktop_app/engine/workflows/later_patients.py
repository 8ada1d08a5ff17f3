"""The patients of a later table, coded as a model's cohort is.

Unlike a prediction, it keeps what does not fit.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.column import Column, category_key
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.labels import NO_OUTCOME, Labels, read_labels
from desktop_app.engine.cohort.predictors import NOT_RECORDED, REFUSAL_SDS, Predictor, from_numbers
from desktop_app.engine.cohort.rules import Criterion
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import CaseSource, Wanted
from desktop_app.engine.workflows.sigma_sources import header_of
from desktop_app.engine.workflows.training_table import Cases, eligible_rows

FEWEST_PATIENTS = 10
MOST_CHANCE_MATCHES = 0.05
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Later:
    table: Table
    id_column: str | None
    values: Floats
    """Coded, with a row for each of the table's.

    NaN is missing, and infinity is a value that the cohort never had.
    """
    unseen: tuple[Counter[str] | None, ...]
    """Those values, for each predictor. None if the predictor could not be read."""

    @property
    def patients(self) -> NDArray[np.intp]:
        return np.unique(list(map(key, self.table.ids(self.id_column))), return_inverse=True)[1]

    def rows(self, chosen: Mask) -> "Later":
        return replace(
            self, table=self.table.only(np.flatnonzero(chosen).tolist()), values=self.values[chosen]
        )

    def scorable(self, model: Model) -> Mask:
        """As in validation, a missing number is imputed.

        What a prediction refuses as out of range is not scored.
        """
        fits: Mask = np.asarray(~np.isinf(self.values).any(axis=1))
        for predictor, values in zip(model.cohort.predictors, self.values.T, strict=True):
            reach = REFUSAL_SDS * predictor.sd + 1e-12 * abs(predictor.high)
            far = (values < predictor.low - reach) | (values > predictor.high + reach)
            fits &= ~(np.isnan(values) if predictor.levels else far)
        return fits

    def labelled(self, model: Model, date_column: str | None) -> tuple[Cohort, Flow]:
        """Those with a known outcome whom the model can score, weighted for censoring."""
        flow, like = Flow(self.table, self.id_column), model.cohort
        outcome = model.recipe.outcome.model_copy(update={"kind": like.task})
        if like.task == "multi-class":
            labels = _classes(self.table.column(outcome.column or ""), like.labels, flow)
        else:
            labels = read_labels(outcome, flow, date_column)
        rows = np.searchsorted(self.table.lines, flow.table.lines)
        cohort = replace(
            like,
            values=self.values[rows],
            targets=labels.targets,
            weights=labels.weights,
            patients=self.patients[rows],
        )
        refused = ~self.scorable(model)[rows]
        return cohort.rows(flow.leave_out(refused, "A value that the model refuses")), flow


def _classes(column: Column, names: tuple[str, ...], flow: Flow) -> Labels:
    """Training drops its rare classes. Here a class counts however few have it."""
    keys = np.array([category_key(text) for text in column.texts()])
    keys = keys[flow.leave_out(keys == "", NO_OUTCOME)]
    targets = keys[:, None] == list(map(category_key, names))
    targets = targets[flow.leave_out(~targets.any(axis=1), "A class that the model never names")]
    return Labels("multi-class", names, targets.astype(float), np.ones(len(targets)))


def with_known_values(model: Model, table: Table) -> Table:
    """What the recipe says that odd values mean holds here too, unless this table's reading differs."""
    values = {name: dict(own) for name, own in by_key(model.recipe.reading.values).items()}
    for name, own in by_key(table.reading.values).items():
        values[name] = values.get(name, {}) | own
    return replace(table, reading=table.reading.model_copy(update={"values": values}))


def read_later(
    model: Model,
    table: Table,
    include: tuple[str, ...] = (),
    source: CaseSource | None = None,
    progress: Progress = SILENT,
) -> tuple[Later, list[Finding]]:
    """The eligible patients who meet `include`.

    Predictors that were learned from DICOM come from `source`.
    """
    for text in include:
        try:
            Criterion.parse(text)
        except ValueError as problem:
            raise InputError("Rows to include", str(problem)) from problem
    table = with_known_values(model, table)
    flow, findings = eligible_rows(table, table.id_column(model.recipe.id), (), include), list(table.findings)
    for criterion in model.criteria:
        if criterion.column not in table:
            cause = (
                f"The model is meant for patients with {criterion}, and this table does not say who they are."
            )
            findings.append(warning(table.name, cause, "All its patients are compared."))
            continue
        column = flow.table.column(criterion.column)
        cells = list(map(str, column.dates())) if column.kind == "date" else column.values()
        flow.leave_out([not criterion.rule.holds(cell) for cell in cells], f"Not eligible: needs {criterion}")
    cases = _measure(model, flow, source, findings, progress)
    findings += [
        info(table.name, f"{step.reason}: {counted(step.left_out, 'row')} left out.")
        for step in flow.steps[1:]
    ]
    if (count := len(set(map(key, flow.ids)))) < FEWEST_PATIENTS:
        cause = f"It has {counted(count, 'patient')} to compare, and the monitor needs {FEWEST_PATIENTS}."
        raise InputError(table.name, cause)
    values = np.full((len(flow.ids), len(model.cohort.predictors)), np.nan)
    unseen, problems = list[Counter[str] | None](), []
    for place, predictor in enumerate(model.cohort.predictors):
        try:
            values[:, place], new = _read(model, predictor, flow, cases)
            unseen.append(new)
        except InputError as problem:
            problems.append(problem)
            unseen.append(None)
    if len(problems) == len(unseen):
        raise problems[0]
    later = Later(flow.table, flow.id_column, values, tuple(unseen))
    peak = model.recipe.outcome.peak
    if peak and not peak.visits:
        later = _with_first_values(later)
    return later, [*findings, *(problem.finding for problem in problems)]


def _with_first_values(later: Later) -> Later:
    """A table of visits often gives a patient's predictors on one row alone."""
    values, patients = later.values.copy(), later.patients
    for column in values.T:
        rows = np.flatnonzero(~np.isnan(column))
        owners, first = np.unique(patients[rows], return_index=True)
        own = np.full(patients.max() + 1, np.nan)
        own[owners] = column[rows[first]]
        column[:] = np.where(np.isnan(column), own[patients], column)
    return replace(later, values=values)


def _measure(
    model: Model, flow: Flow, source: CaseSource | None, findings: list[Finding], progress: Progress
) -> Cases:
    names = [each.name for each in model.cohort.predictors if each.source == "dicom"]
    if not (names and source and flow.id_column):
        return {}
    cases, found = source.measure(Wanted.among(names, model.recipe.aliases), flow.ids, progress)
    if cases:
        findings += found
        flow.leave_out([key(patient) not in cases for patient in flow.ids], "No single case with a dose")
    return cases


def _read(model: Model, predictor: Predictor, flow: Flow, cases: Cases) -> tuple[Floats, Counter[str]]:
    name, table = predictor.name, flow.table
    if cases and predictor.source == "dicom":
        numbers = np.array([cases[key(patient)].readings[name].value for patient in flow.ids], float)
        return _coded(predictor, numbers), Counter()
    if not (header := header_of(model.recipe, name, table)):
        remedy = (
            "Give the patients' DICOM too." if predictor.source == "dicom" else nearest(name, table.header)
        )
        raise InputError(table.name, f"There is no column '{name}', so it is not compared.", remedy)
    column = table.column(header)
    if column.kind == "number" and not predictor.levels:
        numbers = column.numbers()
        coded = _coded(predictor, numbers)
        if not predictor.two_valued:
            return coded, Counter()
        new = ~np.isnan(coded) & (coded != predictor.low) & (coded != predictor.high)
        return np.where(new, np.inf, coded), Counter(np.array(column.categories())[new].tolist())
    texts = column.categories()
    codes = {category_key(level): float(place) for place, level in enumerate(predictor.levels)}
    codes[""] = codes.get(category_key(NOT_RECORDED), np.nan)
    own = {text: codes.get(category_key(text), np.inf) for text in set(texts)}
    return np.array([own[text] for text in texts]), Counter(text for text in texts if own[text] == np.inf)


def _coded(predictor: Predictor, numbers: Floats) -> Floats:
    return numbers if np.isnan(numbers).all() else from_numbers(predictor.name, numbers, predictor.log)[1]


def cohort_members(model: Model, later: Later) -> Mask:
    """The rows that hold the very values of one of the cohort's, if there are too many for chance.

    A model stores no ids. Where the cohort's own rows often agree, equal values prove nothing.
    """
    own, others = (
        [row.tobytes() for row in np.nan_to_num(values, nan=np.pi).clip(-1e38, 1e38).astype(np.float32)]
        for values in (model.cohort.values, later.values)
    )
    counts = Counter(own)
    chance = sum(count for count in counts.values() if count > 1) / len(own)
    found = np.array([row in counts for row in others])
    unlikely = bdtrc(found.sum() - 1, len(found), min(chance + 3 / len(own), 1)) < 1e-6
    return found & (unlikely and chance <= MOST_CHANCE_MATCHES)


def unseen_finding(predictor: Predictor, unseen: Counter[str]) -> Finding:
    cause = f"The cohort never had {listed(unseen)}, found in {counted(unseen.total(), 'row')}."
    return warning(predictor.name, cause, "The model refuses such patients.")
