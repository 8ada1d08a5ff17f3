"""Comparing later patients with a model's cohort, to one verdict."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.drift.monitor import performance
from desktop_app.engine.drift.monitor.differences import holm
from desktop_app.engine.drift.monitor.flag import Flag
from desktop_app.engine.drift.monitor.performance import Score
from desktop_app.engine.drift.monitor.periods import split_by_date
from desktop_app.engine.drift.monitor.shift import Shift, compare, summary
from desktop_app.engine.drift.sample import Sample
from desktop_app.engine.drift.sigma import REACH
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.learning.validation import summarise
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.later_patients import (
    FEWEST_PATIENTS,
    Later,
    cohort_members,
    read_later,
    unseen_finding,
)
from desktop_app.engine.workflows.sigma_sources import calendar_years

FALSE_ALARMS = 0.05
PERFORMANCE_SHARE = 0.4
"""Of the false alarms, once outcomes are known. The predictors have the rest."""
FEW_PATIENTS = 50
MOST_STRAYS = 0.05
ONLY_LATER = "Include only the later patients, with a rule such as 'year > 2020'."


@dataclass(frozen=True)
class PredictorResult:
    predictor: Predictor
    sigma: float
    shift: Shift | None
    """None if the table does not give the predictor."""
    p_value: float | None
    """Adjusted for everything that was tested."""

    @property
    def drifted(self) -> bool | None:
        return None if self.p_value is None else self.p_value <= FALSE_ALARMS

    @property
    def outgrown(self) -> bool | None:
        """Whether it drifted, and its mean moved by more than the ±2σ that predictions are tested against."""
        if not (self.shift and self.shift.move and self.predictor.continuous):
            return None
        return bool(self.drifted) and abs(self.shift.move.value) > REACH * self.sigma


@dataclass(frozen=True)
class LabelResult:
    before: Score
    after: Score
    measures: dict[str, Estimate]
    """All those of a validation, or none with too few patients."""
    calibration_p: float
    discrimination_p: float

    @property
    def miscalibrated(self) -> bool:
        return self.calibration_p <= FALSE_ALARMS

    @property
    def weakened(self) -> bool:
        return self.discrimination_p <= FALSE_ALARMS


@dataclass(frozen=True)
class Period:
    name: str
    patients: int
    summaries: tuple[dict[str, Estimate], ...]
    """For each predictor."""
    scores: tuple[Score, ...]
    """For each label, or none where too few outcomes are known."""


@dataclass(frozen=True, eq=False)
class Monitoring:
    model: Model
    patients: int
    predictors: tuple[PredictorResult, ...]
    labels: tuple[LabelResult, ...]
    """None of them without outcomes."""
    periods: tuple[Period, ...]
    """The cohort comes first."""
    labelled: Cohort | None
    own_cohort: bool
    """The table holds the model's own patients, and no others."""
    synthetic: bool
    findings: tuple[Finding, ...]

    @property
    def slipped(self) -> bool:
        return any(each.miscalibrated or each.weakened for each in self.labels)

    @property
    def drifted(self) -> bool | None:
        """None if nothing was found, but some predictor could not be compared."""
        each = [result.drifted for result in self.predictors]
        return True if self.slipped or any(each) else None if None in each else False

    def flagged(self) -> Model:
        """The model with this alarm on it.

        A quiet result leaves an earlier flag: it may rest on few patients.
        """
        if not self.drifted or self.own_cohort or self.synthetic > self.model.synthetic:
            return self.model
        drifted = tuple(each.predictor.name for each in self.predictors if each.drifted)
        outgrown = tuple(each.predictor.name for each in self.predictors if each.outgrown)
        flag = Flag(date.today(), self.patients, drifted, outgrown, self.slipped)
        return self.model if flag == self.model.flag else replace(self.model, flag=flag)


def monitor(
    model: Model,
    table: Table,
    include: tuple[str, ...] = (),
    date_column: str | None = None,
    source: CaseSource | None = None,
    progress: Progress = SILENT,
) -> Monitoring:
    """`date_column` is by default the recipe's, where the table has it."""
    later, findings = read_later(model, table, include, source, progress.part(0, 0.5))
    later, own_cohort, mixed = _without_members(model, later, findings)
    if not date_column and model.recipe.date_column and model.recipe.date_column in table:
        date_column = model.recipe.date_column
    years = calendar_years(later.table, date_column) if date_column else None
    labelled = None if mixed else _labelled(model, later, date_column, findings)
    share = PERFORMANCE_SHARE * (labelled is not None)
    predictors = _predictor_results(model, later, 1 - share, progress.part(0.5, 0.65))
    labels = _label_results(model, labelled, share) if labelled else ()
    patients = int(later.patients.max()) + 1
    findings += _remarks(predictors, patients, later)
    before = tuple(performance.validated(model.validation, at) for at in range(len(model.fits)))
    periods = [
        Period("Cohort", model.cohort.patient_count, _summaries(model, _cohort_samples(model)), before)
    ]
    if years is None or np.isnan(years).all():
        after = tuple(each.after for each in labels)
        periods.append(Period("Later", patients, _summaries(model, _later_samples(later)), after))
    else:
        if undated := int(np.isnan(years).sum()):
            findings.append(info(table.name, f"The charts leave out {counted(undated, 'row')} with no date."))
        for name, rows in progress.part(0.75, 1).over(split_by_date(years).items(), "following it over time"):
            periods.append(_period(model, name, later.rows(rows), date_column, bool(labels)))
    synthetic = model.synthetic or table.synthetic
    if synthetic:
        findings.append(warning("Monitor", "The data are synthetic, and say nothing of real patients."))
    return Monitoring(
        model, patients, predictors, labels, tuple(periods), labelled, own_cohort, synthetic, tuple(findings)
    )


def _without_members(model: Model, later: Later, findings: list[Finding]) -> tuple[Later, bool, bool]:
    """Also whether only the cohort's patients are there, and whether those left out may bias outcomes."""
    members, name = cohort_members(model, later), later.table.name
    if not members.any():
        return later, False, False
    unused = sum(step.left_out for step in model.flow if not step.reason.startswith("Not "))
    strays, others = unused * members.sum() / len(model.cohort), (~members).sum()
    if others - strays < FEWEST_PATIENTS:
        cause = (
            "Its patients are those whom the model learned from, so they flatter it and cannot show drift."
        )
        findings.append(warning(name, cause, "Give a table of later patients."))
        return later, True, False
    cause = f"{counted(int(members.sum()), 'row')} left out, as the model's own patients."
    if mixed := bool(strays > MOST_STRAYS * others):
        cause += (
            f" About {strays:.0f} more may be those whom training left out, so outcomes are not compared."
        )
    findings.append(warning(name, cause, ONLY_LATER))
    return later.rows(~members), False, mixed


def _labelled(model: Model, later: Later, date_column: str | None, findings: list[Finding]) -> Cohort | None:
    untested = "Calibration and discrimination are not tested."
    if None in later.unseen:
        findings.append(warning("Performance", f"The model needs every one of its predictors. {untested}"))
        return None
    if lacking := [name for name in model.recipe.outcome.used_columns() if name not in later.table]:
        cause = f"{later.table.name} has no column '{lacking[0]}'. {untested}"
        findings.append(info("Performance", cause, "Add the outcomes once they are known."))
        return None
    try:
        cohort, flow = later.labelled(model, date_column)
    except InputError as problem:
        findings.append(
            warning("Performance", f"{untested} {problem.finding.subject}: {problem.finding.cause}")
        )
        return None
    findings += [
        info("Performance", f"{step.reason}: {counted(step.left_out, 'row')}.") for step in flow.steps[1:]
    ]
    if cohort.patient_count < FEWEST_PATIENTS:
        cause = (
            f"Only {counted(cohort.patient_count, 'patient')} can be scored against an outcome. {untested}"
        )
        findings.append(warning("Performance", cause))
        return None
    return cohort


def _samples(values: Floats, weights: Floats, patients: np.ndarray) -> list[Sample]:
    return [Sample(column, weights, patients) for column in values.T]


def _cohort_samples(model: Model) -> list[Sample]:
    """The weights put back those who were censored."""
    return _samples(model.cohort.values, model.cohort.weights, model.cohort.patients)


def _later_samples(later: Later) -> list[Sample]:
    return _samples(later.values, np.ones(len(later.values)), later.patients)


def _summaries(model: Model, samples: list[Sample]) -> tuple[dict[str, Estimate], ...]:
    return tuple(map(summary, model.cohort.predictors, samples))


def _predictor_results(
    model: Model, later: Later, share: float, progress: Progress
) -> tuple[PredictorResult, ...]:
    predictors = model.cohort.predictors
    parts = list(zip(predictors, _cohort_samples(model), _later_samples(later), later.unseen, strict=True))
    shifts = [
        None if unseen is None else compare(predictor, earlier, own, unseen)
        for predictor, earlier, own, unseen in progress.over(parts, "comparing predictors")
    ]
    adjusted = iter(holm([shift.p_value for shift in shifts if shift]))
    return tuple(
        PredictorResult(predictor, sigma.value, shift, min(next(adjusted) / share, 1.0) if shift else None)
        for predictor, sigma, shift in zip(predictors, model.sigmas, shifts, strict=True)
    )


def _label_results(model: Model, labelled: Cohort, share: float) -> tuple[LabelResult, ...]:
    resampled = model.recipe.validation.kind in ("cross-validation", "bootstrap")
    found, p_values = [], []
    for label, (head, risks) in enumerate(zip(labelled.heads(), model.risks(labelled.values).T, strict=True)):
        before, after = performance.validated(model.validation, label), performance.score(head, risks)
        found.append(
            (
                before,
                after,
                summarise(performance.scored_once(head, risks))[0] if after.discrimination else {},
            )
        )
        p_values += [
            performance.calibration_p(head, risks, model.validation, label, model.cohort, resampled),
            performance.discrimination_p(before, after),
        ]
    adjusted = np.minimum(np.array(holm(p_values)) / share, 1).reshape(-1, 2).tolist()
    return tuple(LabelResult(*each, *pair) for each, pair in zip(found, adjusted, strict=True))


def _remarks(results: tuple[PredictorResult, ...], patients: int, later: Later) -> list[Finding]:
    findings = []
    for result, unseen in zip(results, later.unseen, strict=True):
        if result.shift and result.shift.recoding:
            cause = f"Its coding seems to have changed. {result.shift.recoding}"
            findings.append(warning(result.predictor.name, cause, "Record it as the cohort did, or retrain."))
        elif unseen:
            findings.append(unseen_finding(result.predictor, unseen))
    if patients < FEW_PATIENTS:
        findings.append(info("Monitor", f"With {patients} patients, only a large change can be noticed."))
    return findings


def _period(model: Model, name: str, later: Later, date_column: str | None, scored: bool) -> Period:
    """Each period has censoring weights of its own, since the latest are followed least."""
    cohort = _labelled(model, later, date_column, []) if scored else None
    scores = tuple(map(performance.score, cohort.heads(), model.risks(cohort.values).T)) if cohort else ()
    return Period(name, int(later.patients.max()) + 1, _summaries(model, _later_samples(later)), scores)
