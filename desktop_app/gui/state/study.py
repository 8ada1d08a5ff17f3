"""The open study."""

from typing import TYPE_CHECKING

from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.library import LibraryState
from desktop_app.gui.state.modelling import ModellingState, OpenTable
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.study_file import StudyFile

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model


class StudyState(StudyFile):
    def __init__(
        self, jobs: JobRunner, findings: Findings, patient: PatientState, modelling: ModellingState
    ) -> None:
        super().__init__(jobs)
        self.library = LibraryState(self, modelling)
        self.entry = self.library.entry

    def add_model(self, model: "Model", note: str) -> None:
        self.library.add_version(model, note)

    def holds(self, opened: OpenTable) -> bool:
        return False
