"""The patients of a table, a DICOM folder or a study, ready for a model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from desktop_app.engine.cohort.measured import Measured, spellings
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import STUDY_SUFFIX, TABLE_SUFFIXES
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import Chosen, Wanted, filed_cases, one_of_several
from desktop_app.engine.workflows.patients import Patient, table_patients, values_by_patient


def read_patients(
    model: Model,
    source: Path,
    typed: Mapping[str, str],
    clinical: Path | None = None,
    id_column: str | None = None,
    progress: Progress = SILENT,
) -> tuple[list[Patient], list[Finding]]:
    """`typed` fills in what the files lack. `clinical` is a table to join to DICOM cases."""
    is_table = source.is_file() and source.suffix.lower() in TABLE_SUFFIXES
    if is_table and clinical:
        raise InputError(clinical.name, "A second table can only be joined to a DICOM folder.")
    patients: list[Patient] = []
    findings: list[Finding] = []
    if path := source if is_table else clinical:
        table = read_table(path, model.recipe.reading.for_another_file(), progress.part(0, 0.2))
        patients, findings = table_patients(model, table, id_column), list(table.findings)
    if source.suffix.lower() == STUDY_SUFFIX:
        patients, found = _study_patients(model, source, patients, id_column, progress.part(0.2, 1))
        findings += found
    elif not is_table:
        known = values_by_patient(patients)
        cases, found = filed_cases([source], progress.part(0.2, 0.4))
        dosed = {case.patient_id for case, _ in cases if case.doses}
        cases = [each for each in cases if each[0].doses or each[0].patient_id not in dosed]
        measured = measure_plans(model, cases, cases, {}, progress.part(0.4, 1))
        patients = [Patient(case.patient, known.get(key(case.patient), {}), case) for case in measured]
        findings += found
    for name, text in typed.items():
        lacking = [patient.values.get(name, "") == "" for patient in patients]
        if (count := len({each.id for each, lacks in zip(patients, lacking, strict=True) if lacks})) > 1:
            findings.append(warning(name, f"The one value {text} is used for {count:,} patients."))
        if not all(lacking):
            findings.append(warning(name, f"Where the table has a value, it is used and {text} is not."))
        patients = [
            replace(patient, values={**patient.values, name: text}) if lacks else patient
            for patient, lacks in zip(patients, lacking, strict=True)
        ]
    return patients, findings


def wanted_by(model: Model, mapped: Mapping[str, Iterable[str]]) -> Wanted:
    """Under the model's own aliases, and those of a study's name map."""
    aliases = model.recipe.aliases
    both = {name: [*spellings(name, aliases), *spellings(name, mapped)] for name in (*aliases, *mapped)}
    return Wanted.among(model.inputs, both)


def measure_plans(
    model: Model,
    cases: Sequence[Chosen],
    known: Iterable[Chosen],
    mapped: Mapping[str, Iterable[str]],
    progress: Progress,
) -> list[Measured]:
    """The model's dose predictors.

    `known` holds the patients' other plans, and `mapped` a study's name map.
    """
    wanted, plans = wanted_by(model, mapped), defaultdict(list)
    for chosen in known if wanted.metrics else ():
        plans[chosen[0].patient_id].append(chosen)
    return [
        replace(measured, findings=(*one_of_several(chosen, plans[chosen[0].patient_id]), *measured.findings))
        for chosen, measured in zip(cases, wanted.measure(cases, progress), strict=True)
    ]


def _study_patients(
    model: Model, path: Path, rows: list[Patient], id_column: str | None, progress: Progress
) -> tuple[list[Patient], list[Finding]]:
    """Those of the given rows, or else of its table, or else its cases. Doses come from the stored curves."""
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.study.outcomes import fetch_table
    from desktop_app.engine.workflows.studies.stored_cases import StudyCases

    cases = StudyCases(open_study(path))
    if not rows:
        stored = fetch_table(cases.study)
        rows = (
            table_patients(model, stored.table, id_column) if stored else list(map(Patient, cases.patients()))
        )
    wanted = Wanted.among(model.inputs, model.recipe.aliases)
    measured, findings = cases.measure(wanted, [row.id for row in rows if wanted.metrics], progress)
    return [replace(row, case=measured.get(key(row.id))) for row in rows], findings
