"""The state of a study's patients, and everything about them that needs the user."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from desktop_app.engine.cohort.numbers import natural
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study import documents
from desktop_app.engine.study.course_rule import Rule
from desktop_app.engine.study.curves import read_facts
from desktop_app.engine.study.database import Database, Study
from desktop_app.engine.study.encoding import decode_findings
from desktop_app.engine.study.linked_files import FOLDER_PROBLEMS, check_files, is_within, read_folders
from desktop_app.engine.study.name_map import LocalName, doubts, local_names, read_map
from desktop_app.engine.study.patients import StoredPatient, read_patients, read_rule
from desktop_app.engine.workflows.studies import flags

READY, CHECK, UNDECIDED, FAILED, WAITING, CHANGED, NO_DOSE = (
    "ready", "check", "choose plans", "failed", "waiting", "changed", "no dose",
)  # fmt: skip
NEEDS = {
    FAILED: "failed",
    CHANGED: "with changed files",
    UNDECIDED: "with plans to choose",
    WAITING: "not yet imported",
    NO_DOSE: "with no dose",
    CHECK: "to check",
}


@dataclass(frozen=True)
class PatientReview:
    stored: StoredPatient
    status: str
    findings: tuple[Finding, ...]
    """Errors and warnings, the worst first."""


@dataclass(frozen=True)
class Review:
    patients: list[PatientReview]
    problems: list[Finding]
    """About files and folders that belong to no patient."""
    flags: list[Finding]
    """Sides, outliers and totals. They are among the patients' findings too."""
    general: list[Finding]
    names: list[LocalName]
    folders: list[str]
    lost_folders: list[str]
    rule: Rule
    prescription_column: str

    def count(self, *statuses: str) -> int:
        return sum(one.status in statuses for one in self.patients)

    def summary(self, subject: str) -> list[Finding]:
        """One finding for all the patients and files that need the user."""
        counts = [f"{self.count(status):,} {words}" for status, words in NEEDS.items() if self.count(status)]
        counts += [f"{counted(len(self.problems), 'file')} not read"] if self.problems else []
        return [warning(subject, f"{', '.join(counts)}.", "The Imports panel lists them.")] if counts else []

    def findings(self) -> list[Finding]:
        return [*self.problems, *(found for one in self.patients for found in one.findings), *self.general]


def _failed_files(db: Database) -> tuple[list[Finding], list[flags.Flag]]:
    """A file that cannot be read names no patient, but its folder may be one patient's."""
    failed = db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL").fetchall()
    problems = [
        found
        for text in (documents.get(db, FOLDER_PROBLEMS) or {}).values()
        for found in decode_findings(text)
    ]
    problems += [found for _, text in failed for found in decode_findings(text)]
    owners = defaultdict(set)
    for path, patient in (
        db.execute("SELECT path, patient FROM files WHERE checksum IS NOT NULL") if failed else ()
    ):
        owners[os.path.dirname(path)].add(patient)  # noqa: PTH120
    beside = []
    for path, _ in failed:
        if len(owner := owners[os.path.dirname(path)]) == 1:  # noqa: PTH120
            cause = "It lies among this patient's files and cannot be read, so the course may lack a plan."
            beside.append((next(iter(owner)), warning(Path(path).name, cause, "Export it again.")))
    return problems, beside


def _status(patient: StoredPatient, changed: bool, flagged: bool) -> str:
    if patient.pending:
        return WAITING
    if changed:
        return CHANGED
    if patient.course:
        return CHECK if flagged else READY
    return FAILED if patient.failed else UNDECIDED if patient.undecided else NO_DOSE


def _unmatched(table: Table, patients: list[StoredPatient]) -> list[Finding]:
    if not table.id_column():
        return [
            warning(table.name, "No column is known to hold the patients' ids.", "Mark one in the preview.")
        ]
    in_table = {key(id_): id_ for id_ in table.ids(table.id_column())}
    in_study = {one.key: one.id for one in patients}
    found = []
    for here, there, lack in ((in_table, in_study, "DICOM in the study"), (in_study, in_table, "row in it")):
        if alone := [id_ for patient, id_ in here.items() if patient not in there]:
            cause = f"There is no {lack} for {counted(len(alone), 'patient')}: {listed(alone)}."
            found.append(warning(table.name, cause, "Check the ids and their leading zeros."))
    return found


def review(study: Study, table: Table | None = None, progress: Progress = SILENT) -> Review:
    check = check_files(study, progress=progress)
    with study.reading() as db:
        patients, mapping = sorted(read_patients(db), key=lambda one: natural(one.id)), read_map(db)
        named, names = flags.cohort_names(read_facts(db), mapping), local_names(db)
        (problems, flagged), folders, rule = _failed_files(db), read_folders(db), read_rule(db)
        column = (
            flags.prescription_column(table, documents.get(db, flags.PRESCRIPTION_DOCUMENT)) if table else ""
        )
    ids, general = {one.key: one.id for one in patients}, doubts(mapping)
    peak_gy = median([one.course.peak_gy for one in patients if one.course] or [0.0])
    flagged += [*flags.side_flags(named, ids), *flags.outlier_flags(named, ids, peak_gy)]
    if table and patients:
        try:
            general += _unmatched(table, patients)
            flagged += flags.prescription_flags(patients, table, column) if column else ()
        except InputError as problem:
            general.append(warning(problem.finding.subject, problem.finding.cause, problem.finding.remedy))
    lost = [folder for folder in folders if not Path(folder).exists()]
    cause = "It is not there now. The stored DVHs still work, but the cases cannot be shown."
    general += [warning(folder, cause, "If it has moved, relink it.") for folder in lost]
    own = defaultdict(list)
    for patient, finding in flagged:
        own[patient].append(finding)
    reviewed = []
    for one in patients:
        subject = f"Patient {one.id}"
        found = [*(each for each in one.findings if each.severity is not Severity.INFO), *own[one.key]]
        if one.key in check.changed:
            cause = f"{check.changed[one.key]} has changed since the import, so the stored DVHs are not used."
            found.insert(0, warning(subject, cause, "Import again."))
        elif one.key in check.missing and not any(is_within(check.missing[one.key], each) for each in lost):
            cause = f"{check.missing[one.key]} is gone. The stored DVHs still work."
            found.append(warning(subject, cause, "If it has moved, import its new folder."))
        status = _status(one, one.key in check.changed, bool(found))
        if status == UNDECIDED:
            cause = f"{one.plans} plans could be the course, so none is used."
            found.insert(0, warning(subject, cause, "Choose the plans, by hand or by a rule."))
        found.sort(key=lambda each: each.severity is not Severity.ERROR)
        reviewed.append(PatientReview(one, status, tuple(found)))
    return Review(
        reviewed, problems, [found for _, found in flagged], general, names, folders, lost, rule, column
    )
