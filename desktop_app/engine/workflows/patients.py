"""A new patient's values, gathered from a case, a table and what was typed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from desktop_app.engine.cohort.column import Cell, text_of
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, error, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.spatial.names import map_of
from desktop_app.engine.spelling import key
from desktop_app.engine.study.model import Model

FRACTION_TOLERANCE = 0.02


@dataclass(frozen=True)
class Patient:
    id: str
    values: Mapping[str, Cell] = field(default_factory=dict)
    """By the model's predictor names."""
    case: Measured | None = None

    def given(self, typed: Mapping[str, str], model: Model) -> "Patient":
        """What the user typed of the model's inputs stands in place of the table's values."""
        return replace(
            self,
            values={**self.values, **{name: typed[name].strip() for name in model.inputs if name in typed}},
        )


def table_patients(model: Model, table: Table, id_column: str | None = None) -> list[Patient]:
    """One for each row, with the predictors that the table has."""
    columns: dict[str, list[Cell]] = {}
    categorical = {predictor.name for predictor in model.cohort.predictors if predictor.levels}
    headers = by_key(model.recipe.columns)
    for name in model.inputs:
        if header := next((each for each in (name, headers.get(key(name), name)) if each in table), None):
            column = table.column(header)
            columns[name] = list(column.cells) if name in categorical else column.values()
    ids = table.ids(id_column or table.id_column(model.recipe.id))
    return [
        Patient(id_, {name: cells[row] for name, cells in columns.items()}) for row, id_ in enumerate(ids)
    ]


def values_by_patient(rows: Iterable[Patient]) -> dict[str, dict[str, Cell]]:
    """By the key of the id. A value on which a patient's rows disagree is left out."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[key(row.id)].append(row.values)
    return {
        patient: {name: cell for name, cell in first.items() if all(row[name] == cell for row in rest)}
        for patient, (first, *rest) in grouped.items()
    }


def code_patient(model: Model, patient: Patient) -> tuple[Floats, list[Finding]]:
    """The coded values, and the findings. An error among them refuses the patient."""
    findings = [*patient.case.findings, *_check_fractions(model, patient.case)] if patient.case else []
    findings += _check_eligibility(model, patient)
    coded = np.full(len(model.cohort.predictors), np.nan)
    for place, predictor in enumerate(model.cohort.predictors):
        try:
            coded[place], caveat = predictor.code(_value(predictor, patient, findings))
            findings += filter(None, [caveat])
        except InputError as problem:
            findings.append(problem.finding)
    return coded, _once_for_each_map(findings)


def _once_for_each_map(findings: list[Finding]) -> list[Finding]:
    """Of the findings about a map's cells, the first of each severity stands for the rest."""
    kept: dict[object, Finding] = {}
    for each in findings:
        block = map_of(each.subject)
        kept.setdefault((block, each.severity) if block else each, each)
    return list(kept.values())


def _value(predictor: Predictor, patient: Patient, findings: list[Finding]) -> Cell | None:
    """DICOM comes first wherever it gives a value."""
    name, given = predictor.name, patient.values.get(predictor.name)
    reading = patient.case.readings.get(name) if patient.case else None
    if reading is None:
        return given
    if reading.value is None:
        reason = reading.findings[0]
        if given in (None, ""):
            raise InputError(name, reason.cause, reason.remedy)
        findings.append(warning(name, f"{reason.cause} The value that was given is used."))
        return given
    findings += reading.findings
    if given not in (None, ""):
        findings.append(
            info(name, f"{reading.value:.4g} from DICOM is used, and not the {given} that was given.")
        )
    if predictor.source == "table":
        cause = "It is computed from DICOM here, but the model learned it from a table."
        findings.append(warning(name, cause, "Check that the contouring, the unit and the DVH method agree."))
    return reading.value


def _check_fractions(model: Model, case: Measured) -> list[Finding]:
    if not model.fraction_range_gy:
        return []
    low, high = model.fraction_range_gy
    span = " to ".join(dict.fromkeys(f"{end:.3g}" for end in (low, high)))
    learned = f"the model's cohort had {span} Gy per fraction."
    if case.fraction_gy is None:
        return [
            warning(
                "Fractionation", f"It is not known, and {learned}", "Give the fractions and prescription."
            )
        ]
    if low * (1 - FRACTION_TOLERANCE) <= case.fraction_gy <= high * (1 + FRACTION_TOLERANCE):
        return []
    return [error("Fractionation", f"The plan has {case.fraction_gy:.3g} Gy per fraction, but {learned}")]


def _known(patient: Patient) -> dict[str, Cell]:
    readings = patient.case.readings.items() if patient.case else ()
    measured = {name: each.value for name, each in readings if each.value is not None}
    return by_key({**patient.values, **measured})


def eligibility(model: Model, patient: Patient) -> list[tuple[str, bool | None]]:
    """For each criterion, the input that it is about and whether it holds. None if that is not known."""
    values, names = _known(patient), {key(name): name for name in model.inputs}
    return [(names[key(c.column)], c.rule.holds(values.get(key(c.column), ""))) for c in model.criteria]


def _check_eligibility(model: Model, patient: Patient) -> list[Finding]:
    findings = []
    for criterion, (name, holds) in zip(model.criteria, eligibility(model, patient), strict=True):
        if not holds:
            own = (
                "That is not known of this patient."
                if holds is None
                else f"This patient has {text_of(_known(patient)[key(name)])}."
            )
            findings.append(error(name, f"The model is meant for patients with {criterion}. {own}"))
    return findings


def unanswered(model: Model, patient: Patient, findings: Iterable[Finding]) -> tuple[str, ...]:
    """The inputs that were refused and can be typed."""
    refused = {each.subject for each in findings if each.severity is Severity.ERROR}
    readings = patient.case.readings if patient.case else {}
    return tuple(n for n in model.inputs if n in refused and (n not in readings or readings[n].value is None))
