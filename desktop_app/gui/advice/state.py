"""The published models, their results for the case on show, and what was typed for each patient."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from desktop_app.engine.dosimetry.setup_error import SETUP_MM
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.app import State
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.advice.shelf import Shelf
    from desktop_app.engine.cohort.column import Cell
    from desktop_app.engine.workflows.exposure import Naming
    from desktop_app.engine.workflows.published import CaseRisks

SHELF, RISKS = "published shelf", "published risks"


class AdviceState:
    def __init__(self, state: State) -> None:
        self.app = state
        self.shelf: Value[Shelf | None] = Value(None)
        self.risks: Value[CaseRisks | str] = Value("")
        """The results, or why there are none."""
        self.setup_mm = SETUP_MM
        self.historical = False
        self._typed: dict[object, dict[str, str]] = defaultdict(dict)
        self._picked: dict[str, dict[str, str]] = defaultdict(dict)
        state.patient.catalogue.watch(self._forget)
        for value in (state.patient.dvhs, state.patient.status, state.modelling.table, state.cases_changed):
            value.watch(lambda _: self.refresh(clear=True))

    def _forget(self, _: object) -> None:
        self._typed.clear()
        self._picked.clear()

    @property
    def typed(self) -> dict[str, str]:
        """For the patient on show. Cases with no id are told apart by their own keys."""
        patient = self.app.patient
        case = patient.selected.value
        return self._typed[patient.patient_id.value or (case and case.key)]

    @property
    def picked(self) -> dict[str, str]:
        """The structure of the case on show that the user gave for each name in a model."""
        case = self.app.patient.selected.value
        return self._picked[case.key if case else ""]

    def naming(self) -> "Naming":
        from desktop_app.engine.workflows.exposure import Naming

        return Naming(self.app.case_source().aliases(), dict(self.picked))

    def values(self) -> Callable[[Iterable[str]], dict[str, "Cell"]]:
        """For a job: this patient's named values in the open table, and over them what was typed."""
        opened, patient_id, typed = (
            self.app.modelling.table.value,
            self.app.patient.patient_id.value,
            dict(self.typed),
        )
        id_column = opened.id_column(self.app.modelling.model.value) if opened else None

        def read(names: Iterable[str]) -> dict[str, "Cell"]:
            from desktop_app.engine.workflows.published import row_values

            return {
                **(row_values(opened.table, patient_id or "", names, id_column) if opened else {}),
                **typed,
            }

        return read

    def read_shelf(self) -> None:
        def read(_: Progress) -> "Shelf":
            from desktop_app.engine.advice.shelf import open_shelf

            return open_shelf()

        def done(shelf: "Shelf") -> None:
            self.app.findings.post(SHELF, shelf.findings)
            self.shelf.set(shelf)
            self.refresh(clear=True)

        self.app.jobs.submit(SHELF, "Reading the published models", read, done, self._failed)

    def refresh(self, clear: bool = False) -> None:
        """Without `clear`, the same case's last results stay on show until the new ones come."""
        patient, shelf = self.app.patient, self.shelf.value
        loaded, dvhs = patient.contents.value, patient.dvhs.value
        self.app.jobs.drop(RISKS)
        if loaded is None or dvhs is None:
            self.risks.set(patient.status.value)
            return
        if clear:
            self.risks.set("Applying the published models…")
        if shelf is None:
            self.read_shelf()
            return
        models, naming, values, setup_mm = (
            shelf.offered(self.historical),
            self.naming(),
            self.values(),
            self.setup_mm,
        )
        plans = patient.plans_of(loaded.case)

        def work(progress: Progress) -> "CaseRisks | str":
            from desktop_app.engine.workflows.exposure import no_dose
            from desktop_app.engine.workflows.published import case_risks

            if loaded.dose is None:
                return str(no_dose(loaded))
            given = values(name for model in models for name in model.questions)
            return case_risks(models, loaded, dvhs, naming, given, setup_mm, plans, progress)

        self.app.jobs.submit(RISKS, "Applying the published models", work, self.risks.set, self._failed)

    def _failed(self, finding: Finding) -> None:
        self.risks.set(f"{finding} Choose Published models in the Advice menu to try again.")
