"""The open study: opening, making and closing it, and its table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.study import documents, log
from desktop_app.engine.study.database import Study, create_study, open_study
from desktop_app.engine.study.library_entry import IN_USE, Entry, entries
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.library import LibraryState
from desktop_app.gui.state.modelling import ModellingState, OpenTable
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.study_cases import Listed, StudyCasesState, list_cases
from desktop_app.gui.state.study_file import StudyFile
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model

OPEN, TABLE = "open study", "study table"


@dataclass(frozen=True)
class _Opened:
    study: Study
    refusal: Finding | None
    """Why it cannot be changed."""
    listed: Listed
    table: OpenTable | None
    outdated: list[Finding]
    documents: dict[str, Any]
    log: list[log.LogEntry]
    entries: list[Entry]


def _load(path: Path, new: bool) -> _Opened:
    from desktop_app.engine.study.outcomes import fetch_table

    study, refusal = create_study(path) if new else open_study(path), None
    try:
        if not new:
            study.hold()
    except InputError as problem:
        found = problem.finding
        refusal = warning(found.subject, f"{found.cause} It is open for reading only.", found.remedy)
    stored = fetch_table(study)
    table, outdated = (OpenTable(stored.path, stored.table), stored.outdated()) if stored else (None, [])
    rest = documents.fetch_all(study), log.read_log(study), entries(study)
    return _Opened(study, refusal, list_cases(study), table, outdated, *rest)


class StudyState(StudyFile):
    def __init__(
        self, jobs: JobRunner, findings: Findings, patient: PatientState, modelling: ModellingState
    ) -> None:
        super().__init__(jobs)
        self._findings, self._patient, self._modelling = findings, patient, modelling
        self.library = LibraryState(self, modelling)
        self.entry = self.library.entry
        self.cases = StudyCasesState(self, findings, patient, modelling)
        self.aliases: Value[dict[str, tuple[str, ...]]] = Value({})
        self.table: Value[OpenTable | None] = Value(None)
        """The study's own. Another may be open, such as one of new patients."""
        self.cases.listed.watch(self._note_aliases)
        modelling.table.watch(self._table_opened)

    def _note_aliases(self, listed: Listed) -> None:
        if listed.aliases != self.aliases.value:
            self.aliases.set(listed.aliases)

    def add_model(self, model: "Model", note: str) -> None:
        self.library.add_version(model, note)

    def holds(self, opened: OpenTable) -> bool:
        return opened is self.table.value

    def open(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """If it cannot be opened, what is open stays open."""
        current = self.current.value
        if current and current.writable and current.path == path.resolve():
            self._modelling.table.set(self.table.value or self._modelling.table.value)
            self.cases.reload()
            then()
            return

        def opened(found: _Opened) -> None:
            self.close()
            self._show(found)
            then()

        def work(_: object) -> _Opened:
            self.wait()
            return _load(path, False)

        self.jobs.submit(OPEN, f"Opening {path.name}", work, opened)

    def create(self, path: Path, folders: Sequence[Path]) -> None:
        """With no study open, the open folders, their choices and the open table go into the new one."""

        def made(found: _Opened) -> None:
            catalogue = None if self.current.value else self._patient.catalogue.value
            self.close()
            if catalogue:
                self.cases.welcome(catalogue.cases, folders)
            self._show(found)
            self.keep_table()
            if catalogue:
                self.cases.import_paths(folders)

        self.jobs.submit(OPEN, f"Making {path.name}", lambda _: _load(path, True), made)

    def _show(self, found: _Opened) -> None:
        self.log.set(found.log)
        self.current.set(found.study)
        self.documents.set(found.documents)
        self.cases.show(found.listed)
        if found.table:
            self.table.set(found.table)
            self._modelling.table.set(found.table)
        self.library.show(found.entries, found.documents.get(IN_USE))
        self.cases.check()
        self._findings.post(TABLE, found.outdated)
        if found.refusal:
            self._findings.post(OPEN, [found.refusal])
            self.jobs.failure.emit(found.refusal)

    def close(self, keep_model: bool = False) -> None:
        if self.current.value is None:
            return
        self.release()
        self.current.set(None)
        self.jobs.drop(OPEN, TABLE)
        self.cases.forget()
        self.library.forget(keep_model)
        if self._modelling.table.value is self.table.value:
            self._modelling.table.set(None)
        self.table.set(None)
        self.documents.set({})
        self.log.set([])

    def _table_opened(self, opened: OpenTable | None) -> None:
        """The first table, and new answers about it, are kept. Another never replaces it unasked."""
        own = self.table.value
        if self.current.value is None or opened is None:
            return
        if opened is own:
            self._findings.post(TABLE, ())
        elif self.writable and (own is None or own.path == opened.path):
            self.keep_table()
        else:
            remedy = "Study ▸ Keep the open table makes it so." * self.writable
            self._findings.post(
                TABLE, [info(opened.path.name, "It is open, but is not the study's table.", remedy)]
            )
        self.cases.check()

    def keep_table(self) -> None:
        opened = self._modelling.table.value
        if opened is None:
            return

        def work(study: Study) -> None:
            from desktop_app.engine.study.outcomes import store_table

            store_table(study, opened.path, opened.table)

        def kept(_: None) -> None:
            self.table.set(opened)
            self._findings.post(TABLE, ())

        self.queue("Saving the table", work, kept)
