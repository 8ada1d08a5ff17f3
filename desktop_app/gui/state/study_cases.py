"""The open study's patients: importing them, choosing their courses, and what needs the user."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.engine.dicom.case import Case, Catalogue
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.findings import Finding, Severity, info, warning
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import counted
from desktop_app.engine.study.course_rule import Rule
from desktop_app.engine.study.database import Study
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.modelling import ModellingState
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.study_file import StudyFile
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.workflows.studies.review import Review

IMPORT, COURSES, CASES, REVIEW, VISIT, RELINK = (
    f"study {job}" for job in ("import", "courses", "cases", "review", "visit", "relink")
)


@dataclass(frozen=True)
class Listed:
    cases: list[Case] = field(default_factory=list)
    choices: dict[str, Choices] = field(default_factory=dict)
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)


def list_cases(study: Study) -> Listed:
    from desktop_app.engine.study.name_map import aliases_of, read_map
    from desktop_app.engine.study.patients import read_cases

    with study.reading() as db:
        listed = Listed(aliases=aliases_of(read_map(db)))
        for patient in read_cases(db):
            listed.cases.extend(patient.cases)
            listed.choices.update(patient.choices)
    return listed


class StudyCasesState:
    def __init__(
        self, file: StudyFile, findings: Findings, patient: PatientState, modelling: ModellingState
    ) -> None:
        self._file, self._jobs, self._findings = file, file.jobs, findings
        self._patient, self._modelling = patient, modelling
        self.listed: Value[Listed] = Value(Listed())
        self.review: Value[Review | None] = Value(None)
        self.visiting: Value[list[Path]] = Value([])
        """Folders whose cases are on show beside the study's, without being part of it."""
        self._visitors: list[Case] = []
        self._importing: list[Path] = []
        self._own: set[str] = set()
        patient.chosen.watch(self._store_choice)

    def forget(self) -> None:
        self._jobs.drop(IMPORT, COURSES, CASES, REVIEW, VISIT, RELINK)
        self._visitors, self._importing = [], []
        self.visiting.set([])
        self.review.set(None)
        self.show(Listed())

    def show(self, listed: Listed, first: Case | None = None) -> None:
        self._own = {case.key for case in listed.cases}
        self._visitors = [case for case in self._visitors if case.key not in self._own]
        if not self._visitors:
            self.visiting.set([])
            self._findings.post(VISIT, ())
        choices = {**{case.key: self._patient.choices_for(case) for case in self._visitors}, **listed.choices}
        cases, shown = (*self._visitors, *listed.cases), self._patient.catalogue.value
        same = (
            shown is not None
            and {case.key: case for case in shown.cases} == {case.key: case for case in cases}
            and all(self._patient.choices_for(case) == choices.get(case.key, AS_FILED) for case in cases)
        )
        self.listed.set(listed)
        if first or not same:
            self._patient.adopt(Catalogue(cases, ()), choices, first)

    def reload(self) -> None:
        """After any change to the study."""
        if study := self._file.current.value:

            def read(_: Progress) -> Listed:
                self._file.wait()
                return list_cases(study)

            self._jobs.submit(CASES, "Listing the study's cases", read, self.show)
            self._file.queue("Reading the log", lambda _: None)
            self.check()

    def check(self) -> None:
        study, opened = self._file.current.value, self._modelling.table.value
        if study is None:
            return

        def work(progress: Progress) -> "Review":
            from desktop_app.engine.workflows.studies import review

            self._file.wait()
            return review.review(study, opened.table if opened else None, progress)

        def checked(found: "Review") -> None:
            self.review.set(found)
            self._findings.post(REVIEW, [*found.summary(study.path.name), *found.general])

        self._jobs.submit(REVIEW, "Checking the study", work, checked)

    def _run(self, job: str, title: str, work: Callable[[Study, Progress], Sequence[Finding]]) -> None:
        """A long change. What it saved is shown, however it ends."""
        study = self._file.current.value
        if study is None:
            return

        def ended(findings: Sequence[Finding]) -> None:
            self._findings.post(job, findings)
            self.reload()

        def settle(_: Progress) -> None:
            with study.importing:
                pass

        def stopped(finding: Finding) -> None:
            if finding.severity is Severity.ERROR:
                self._jobs.failure.emit(finding)
            self._jobs.submit(CASES, "Saving what was done", settle, lambda _: self.reload())

        self._jobs.submit(job, title, lambda progress: work(study, progress), ended, stopped)

    def import_paths(self, paths: Sequence[Path] = ()) -> None:
        """With no paths, resume and look for changes. What was chosen for cases on show is kept."""
        earlier = self._importing if IMPORT in self._jobs.running else []
        given = self._importing = [*earlier, *paths] if paths else []
        carried = [(case, self._patient.choices_for(case)) for case in self._visitors]

        def work(study: Study, progress: Progress) -> list[Finding]:
            from desktop_app.engine.workflows.studies.choosing import choose
            from desktop_app.engine.workflows.studies.importing import finish_pending, import_folders

            done = import_folders(study, given, progress)
            if [case for case, choices in carried if choices != AS_FILED and choose(study, case, choices)]:
                finish_pending(study, progress.part(1, 1))
            return [*done.findings(), info(study.path.name, str(done))]

        self._run(IMPORT, "Importing", work)

    def welcome(self, cases: Sequence[Case], folders: Sequence[Path], first: Case | None = None) -> None:
        """Show cases that are not in the study."""
        self._visitors = list(cases)
        self.visiting.set(list(folders))
        self.show(self.listed.value, first)

    def visit(self, folders: Sequence[Path]) -> None:
        def work(progress: Progress) -> Catalogue:
            from desktop_app.engine.dicom.catalogue import scan

            return scan(folders, progress)

        def scanned(catalogue: Catalogue) -> None:
            if not catalogue.cases:
                self._jobs.failure.emit(catalogue.findings[-1])
                return
            self.welcome(
                catalogue.cases, folders, next((c for c in catalogue.cases if c.doses), catalogue.cases[0])
            )
            cause = f"{counted(len(self._visitors), 'case')} on show, and not in the study or its cohort."
            note = info(folders[0].name, cause, "Study ▸ Import the open DICOM adds them.")
            self._findings.post(VISIT, [*catalogue.findings, *([note] if self._visitors else [])])

        self._jobs.submit(VISIT, "Opening DICOM", work, scanned)

    def _change(self, title: str, work: Callable[[Study], object]) -> None:
        """Save a change, and then compute the curves that it makes necessary."""

        def compute(study: Study, progress: Progress) -> list[Finding]:
            from desktop_app.engine.workflows.studies.importing import finish_pending

            finish_pending(study, progress)
            return []

        self._jobs.drop(CASES)
        self._file.queue(title, work, lambda _: self._run(COURSES, "Computing courses", compute), self.reload)

    def _store_choice(self, chosen: tuple[Case, Choices] | None) -> None:
        if chosen is None or chosen[0].key not in self._own:
            return
        if not self._file.writable:
            cause = "The study is open for reading only, so this choice is shown, but not kept or trained on."
            self._findings.post(COURSES, [warning(chosen[0].title, cause)])
            return

        def work(study: Study) -> None:
            from desktop_app.engine.workflows.studies.choosing import choose

            choose(study, *chosen)

        self._change("Saving the choice", work)

    def set_rule(self, rule: Rule, prescription_column: str | None) -> None:
        def work(study: Study) -> None:
            from desktop_app.engine.workflows.studies import choosing

            choosing.set_rule(study, rule)
            if prescription_column is not None:
                choosing.set_prescription_column(study, prescription_column)

        self._change("Saving the rule", work)

    def remove(self, ids: Collection[str]) -> None:
        def work(study: Study) -> None:
            from desktop_app.engine.workflows.studies.choosing import remove_patients

            remove_patients(study, ids)

        self._file.queue("Removing patients", work, lambda _: self.reload())

    def map_names(self, changes: Mapping[str, str]) -> None:
        def work(study: Study) -> None:
            from desktop_app.engine.study.name_map import confirm

            confirm(study, changes)

        self._file.queue("Saving the name map", work, lambda _: self.reload())

    def relink(self, old: str, new: Path) -> None:
        def work(study: Study, progress: Progress) -> list[Finding]:
            from desktop_app.engine.study.linked_files import relink

            return [info(str(new), f"Relinked {counted(relink(study, old, new, progress), 'file')}.")]

        self._run(RELINK, "Relinking", work)
