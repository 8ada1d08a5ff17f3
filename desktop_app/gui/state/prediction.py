"""The prediction for the patient on show. It is cleared the moment that anything it rests on changes."""

from dataclasses import replace
from typing import TYPE_CHECKING

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import key, listed
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.modelling import ModellingState
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.cohort.column import Cell
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.patients import Patient
    from desktop_app.engine.workflows.predict import Forecaster, Prediction

VALUES, PREDICTION, WORLDS = "patient values", "prediction", "worlds"


class PredictionState:
    def __init__(self, jobs: JobRunner, patient: PatientState, modelling: ModellingState) -> None:
        self._jobs, self._patient, self._modelling = jobs, patient, modelling
        self.known: Value[Patient | None] = Value(None)
        """What the table and the case say of the patient."""
        self.result: Value[Prediction | str] = Value("")
        """The prediction, or why there is none yet."""
        self._forecaster: Forecaster | None = None
        self._typed: dict[str | None, dict[str, str]] = {}
        self._inputs: object = None
        modelling.model.watch(self._use)
        patient.catalogue.watch(lambda _: self._typed.clear())
        for value in (modelling.table, patient.patient_id, patient.selected, patient.choices):
            value.watch(lambda _: self._gather())

    def _own_typed(self) -> dict[str, str]:
        return self._typed.setdefault(self._patient.patient_id.value, {})

    def type(self, name: str, text: str) -> None:
        self._own_typed()[name] = text
        if self.known.value:
            self._predict()
        elif VALUES not in self._jobs.running:
            self._inputs = None
            self._gather()

    def value_of(self, name: str) -> tuple["Cell", str]:
        """A predictor's value for the patient on show, and where it comes from."""
        known = self.known.value
        reading = known.case.readings.get(name) if known and known.case else None
        if reading and reading.value is not None:
            return reading.value, "DICOM"
        if name in self._own_typed():
            return self._own_typed()[name], "typed"
        value = known.values.get(name, "") if known else ""
        return value, "table" * (value != "")

    def _use(self, model: "Model | None") -> None:
        self._jobs.drop(WORLDS)
        if model:
            from desktop_app.engine.workflows.predict import Forecaster

            self._forecaster = Forecaster(model)
            self._jobs.submit(WORLDS, "Preparing the drift test", self._forecaster.worlds, lambda _: None)
        self._gather()

    def _gather(self) -> None:
        model, opened = self._modelling.model.value, self._modelling.table.value
        patient_id, case = self._patient.patient_id.value, self._patient.selected.value
        choices = self._patient.choices_for(case) if case else None
        inputs = (model, opened, patient_id, case, choices)
        if model is None or inputs == self._inputs:
            return
        self._inputs = inputs
        self._jobs.drop(PREDICTION)
        self.result.set("Reading the patient's values…")
        self.known.set(None)

        def gather(progress: Progress) -> "Patient":
            from desktop_app.engine.workflows.case_values import Wanted
            from desktop_app.engine.workflows.patients import Patient, table_patients, values_by_patient

            rows = (
                table_patients(model, opened.table.about(patient_id, model.recipe.id))
                if opened and patient_id
                else []
            )
            wanted = Wanted.among(model.inputs, model.recipe.aliases)
            measured = wanted.measure([(case, choices)], progress)[0] if case and choices else None
            return Patient(patient_id or "", values_by_patient(rows).get(key(patient_id or ""), {}), measured)

        self._jobs.submit(VALUES, "Reading the patient's values", gather, self._gathered, self._failed)

    def _gathered(self, patient: "Patient") -> None:
        self.known.set(patient)
        self._predict()

    def _predict(self) -> None:
        forecaster, known = self._forecaster, self.known.value
        assert forecaster and known
        patient = replace(
            known, values={**known.values, **{n: t.strip() for n, t in self._own_typed().items()}}
        )
        names = forecaster.model.inputs
        blank = [name for name in names if self.value_of(name)[0] == ""]
        self.result.set("Testing against drift…")

        def done(prediction: "Prediction") -> None:
            refusals = {found.subject for found in prediction.findings if found.severity is Severity.ERROR}
            measured = known.case.readings if known.case else {}
            if refusals and refusals <= set(blank) - set(measured):
                self.result.set(
                    f"Fill in {listed(name for name in names if name in refusals)} to see the risk."
                )
            else:
                self.result.set(prediction)

        self._jobs.submit(
            PREDICTION,
            "Predicting",
            lambda progress: forecaster.predict([patient], progress)[0],
            done,
            self._failed,
        )

    def _failed(self, finding: Finding) -> None:
        self.result.set(f"{finding} Change a value or the patient to try again.")
