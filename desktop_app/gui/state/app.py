"""The one state object that every panel observes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.files import MODEL_SUFFIX, STUDY_SUFFIX, TABLE_SUFFIXES
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.modelling import ModellingState, OpenTable
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.prediction import PredictionState
from desktop_app.gui.state.study import StudyState
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.workflows.case_values import CaseSource
    from desktop_app.engine.workflows.demo.study import DemoFiles


class State:
    def __init__(self) -> None:
        self.findings = Findings()
        self.jobs = JobRunner(self.findings)
        self.patient = PatientState(self.jobs, self.findings)
        self.modelling = ModellingState(self.jobs, self.findings)
        self.study = StudyState(self.jobs, self.findings, self.patient, self.modelling)
        self.cases_changed: Value[object] = Value(object())
        """Set whenever `case_source` could give something else."""
        for value in (self.patient.catalogue, self.patient.chosen, self.study.cases.listed):
            value.watch(lambda _: self.cases_changed.set(object()))
        self.prediction = PredictionState(self.jobs, self.patient, self.modelling, self.study)
        self.folders: list[Path] = []

    def record(self, kind: str, summary: str, inputs: Mapping[str, object] | None = None) -> None:
        """Add an entry to the open study's log, if one is open."""
        self.study.record(kind, summary, inputs)

    def cases(self) -> list[tuple[Case, Choices]]:
        """Every open case, with what the user has chosen for it."""
        catalogue = self.patient.catalogue.value
        return [(case, self.patient.choices_for(case)) for case in catalogue.cases] if catalogue else []

    def case_source(self) -> "CaseSource":
        """Where dose predictors come from now. It can be handed to a job."""
        from desktop_app.engine.workflows.case_values import FiledCases
        from desktop_app.engine.workflows.studies.stored_cases import StudyCases

        if study := self.study.current.value:
            return StudyCases(study)
        return FiledCases(self.cases(), self.folders)

    def place_of(self, opened: OpenTable) -> dict[str, object]:
        """How a recipe refers to this table and the open cases."""
        table = {} if self.study.holds(opened) else {"table": str(opened.path)}
        return {**self.case_source().recipe_keys(), **table}

    def open(self, paths: Sequence[Path]) -> None:
        """Studies, tables and models are known by their names. The rest is searched for DICOM."""
        if studies := [path for path in paths if path.suffix.lower() == STUDY_SUFFIX]:
            self.study.open(studies[0], lambda: self.open([path for path in paths if path not in studies]))
            return
        folders = []
        for path in paths:
            suffix = path.suffix.lower() * path.is_file()
            if suffix == MODEL_SUFFIX:
                self.modelling.open_model(path)
            elif suffix in TABLE_SUFFIXES:
                self.modelling.open_table(path)
            else:
                folders.append(path.absolute())
        if folders and self.study.current.value:
            self.study.cases.visit(folders)
        elif folders:
            self.patient.open(folders, then=lambda: setattr(self, "folders", folders))

    def open_demo(self) -> None:
        def prepare(progress: Progress) -> "DemoFiles":
            from desktop_app.engine.workflows.demo.study import prepare_demo

            return prepare_demo(progress)

        self.jobs.submit(
            "demo",
            "Making the synthetic study",
            prepare,
            lambda demo: self.open([demo.study]),
        )
